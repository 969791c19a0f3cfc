package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.mpool.MemoryKind;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CUDA buffers in messages and collectives. The host faults if it touches one. */
class DeviceBufferTest {
  private static final int[] COUNTS = {1, 1000, 100_001};

  @Test
  void onARealGpu() {
    MemoryKind cuda = MemoryKind.cuda();
    Prerequisites.requireHardware(
        cuda.unavailabilityCause().isEmpty(), cuda.unavailabilityCause().orElse(""));
    runJobs();
  }

  /** A process keeps the first driver that it loads, so the model gets its own. */
  @Test
  void onAModelOfTheDriver(@TempDir Path directory) throws Exception {
    Path sources = Path.of(System.getProperty("jbtl.root"), "mpool/src/test/c");
    Path model = Prerequisites.sharedLibrary(getClass(), "cuda.c", directory, "-I" + sources);
    Path log = directory.resolve("output");
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "--class-path=" + System.getProperty("java.class.path"),
                getClass().getName(),
                model.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      boolean passed = jvm.waitFor(170, TimeUnit.SECONDS) && jvm.exitValue() == 0;
      assertThat(passed).as(Files.readString(log)).isTrue();
    } finally {
      jvm.destroyForcibly();
    }
  }

  public static void main(String[] args) {
    System.load(args[0]);
    runJobs();
  }

  private static void runJobs() {
    MpiJob.run(2, DeviceBufferTest::program);
    MpiJob.run(2, Map.of("btl", "self,tcp", "btl_tcp_if_include", "lo"), DeviceBufferTest::program);
  }

  private static void program() throws MPIException {
    for (int count : COUNTS) {
      try (Arena arena = Arena.ofConfined()) {
        IntBuffer device = onDevice(count, arena);
        Object[] others = {
          onDevice(count, arena),
          new int[count],
          MPI.newIntBuffer(count),
          ByteBuffer.allocateDirect(4 * count).order(ByteOrder.nativeOrder())
        };
        for (Object other : others) {
          exchange(MPI.COMM_WORLD, device, other, count);
          exchange(MPI.COMM_WORLD, other, device, count);
          exchange(MPI.COMM_SELF, device, other, count);
        }
        sendEveryOther(device, onDevice(count, arena), Math.min(count, 1000) / 2);
        reduceAndBroadcast(device, onDevice(count, arena), count);
      }
    }
  }

  private static void exchange(Comm comm, Object from, Object to, int count) throws MPIException {
    int peer = comm.getSize() - 1 - comm.getRank();
    fill(from, series(count, comm.getRank(), 1));
    fill(to, new int[count]);
    comm.sendRecv(from, count, MPI.INT, peer, 0, to, count, MPI.INT, peer, 0);
    assertThat(read(to, count)).isEqualTo(series(count, peer, 1));
  }

  private static void sendEveryOther(IntBuffer from, IntBuffer to, int count) throws MPIException {
    int peer = 1 - MPI.COMM_WORLD.getRank();
    Datatype strided = Datatype.createVector(count, 1, 2, MPI.INT);
    strided.commit();
    fill(from, series(from.capacity(), 5, 1));
    MPI.COMM_WORLD.sendRecv(from, 1, strided, peer, 0, to, count, MPI.INT, peer, 0);
    assertThat(read(to, count)).isEqualTo(series(count, 5, 2));
    strided.free();
  }

  private static void reduceAndBroadcast(IntBuffer in, IntBuffer out, int count)
      throws MPIException {
    int rank = MPI.COMM_WORLD.getRank();
    fill(in, series(count, rank, 1));
    MPI.COMM_WORLD.allReduce(in, out, count, MPI.INT, MPI.SUM);
    assertThat(read(out, count)).isEqualTo(series(count, 1, 2));
    MPI.COMM_WORLD.bcast(in, count, MPI.INT, 1);
    assertThat(read(in, count)).isEqualTo(series(count, 1, 1));
    MPI.COMM_WORLD.allReduce(in, count, MPI.INT, MPI.SUM);
    assertThat(read(in, count)).isEqualTo(series(count, 2, 2));
  }

  private static IntBuffer onDevice(int count, Arena arena) {
    ByteBuffer bytes = MemoryKind.cuda().allocate(4L * count, arena).asByteBuffer();
    return bytes.order(ByteOrder.nativeOrder()).asIntBuffer();
  }

  private static int[] series(int count, int first, int step) {
    return IntStream.range(0, count).map(i -> first + step * i).toArray();
  }

  private static void fill(Object memory, int[] values) {
    Span.copy(Span.of(values), 0, Span.of(memory), 0, 4L * values.length);
  }

  private static int[] read(Object memory, int count) {
    int[] values = new int[count];
    Span.copy(Span.of(memory), 0, Span.of(values), 0, 4L * count);
    return values;
  }
}
