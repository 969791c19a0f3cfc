package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every way to read and write, on several ranks at once. */
@Tag(RankProcesses.TAG)
class FileAccessTest {
  private static final int NEW = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;

  /** Moves the two ints of {@code data}; only the explicit forms use the offset. */
  private interface Form {
    Status move(File file, long offset, IntBuffer data) throws MPIException;
  }

  @Test
  void everyFormMovesTheRightData(@TempDir Path directory) {
    String name = directory.resolve("data").toString();
    MpiJob.run(
        3,
        () -> {
          explicitForms(name);
          individualForms(name);
          sharedForms(name);
          orderedForms(name);
          randomViewsAgreeWithAnArray(name);
          atomicAccessesDoNotMix(name);
        });
  }

  @Test
  void threadsOfAllRanksShareOnePointer(@TempDir Path directory) {
    String name = directory.resolve("data").toString();
    MpiJob.run(
        2,
        MPI.THREAD_MULTIPLE,
        Map.of(),
        () -> {
          File file = new File(MPI.COMM_WORLD, name, NEW);
          List<Callable<Status>> writes = new ArrayList<>();
          for (int i = MPI.COMM_WORLD.getRank(); i < 200; i += 2) {
            int[] value = {i};
            writes.add(() -> file.writeShared(value, 1, MPI.INT));
          }
          try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            for (Future<Status> write : threads.invokeAll(writes)) {
              assertThat(write.get().getCount(MPI.INT)).isEqualTo(1);
            }
          }
          assertThat(contents(name)).containsExactlyInAnyOrder(IntStream.range(0, 200).toArray());
          file.close();
        });
  }

  private static void explicitForms(String name) throws Exception {
    Form[] writes = {
      (f, at, b) -> f.writeAt(at, b, 2, MPI.INT),
      (f, at, b) -> f.writeAtAll(at, b, 2, MPI.INT),
      (f, at, b) -> f.iWriteAt(at, b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iWriteAt(at, b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iWriteAtAll(at, b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iWriteAtAll(at, b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> {
        f.writeAtAllBegin(at, b, 2, MPI.INT);
        return f.writeAtAllEnd(b);
      }
    };
    Form[] reads = {
      (f, at, b) -> f.readAt(at, b, 2, MPI.INT),
      (f, at, b) -> f.readAtAll(at, b, 2, MPI.INT),
      (f, at, b) -> f.iReadAt(at, b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iReadAt(at, b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iReadAtAll(at, b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iReadAtAll(at, b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> {
        f.readAtAllBegin(at, b, 2, MPI.INT);
        return f.readAtAllEnd(b);
      }
    };
    File file = openInterleaved(name);
    countUpAndBack(file, name, writes, reads, 0, 0);
  }

  private static void individualForms(String name) throws Exception {
    Form[] writes = {
      (f, at, b) -> f.write(b, 2, MPI.INT),
      (f, at, b) -> f.writeAll(b, 2, MPI.INT),
      (f, at, b) -> f.iWrite(b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iWrite(b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iWriteAll(b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iWriteAll(b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> {
        f.writeAllBegin(b, 2, MPI.INT);
        return f.writeAllEnd(b);
      }
    };
    Form[] reads = {
      (f, at, b) -> f.read(b, 2, MPI.INT),
      (f, at, b) -> f.readAll(b, 2, MPI.INT),
      (f, at, b) -> f.iRead(b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iRead(b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iReadAll(b, 2, MPI.INT).waitStatus(),
      (f, at, b) -> f.iReadAll(b.array(), 2, MPI.INT).waitStatus(),
      (f, at, b) -> {
        f.readAllBegin(b, 2, MPI.INT);
        return f.readAllEnd(b);
      }
    };
    countUpAndBack(openInterleaved(name), name, writes, reads, 14, 0);
  }

  private static void sharedForms(String name) throws Exception {
    Form[] writes = {
      inTurn((f, at, b) -> f.writeShared(b, 2, MPI.INT)),
      inTurn((f, at, b) -> f.iWriteShared(b, 2, MPI.INT).waitStatus()),
      inTurn((f, at, b) -> f.iWriteShared(b.array(), 2, MPI.INT).waitStatus())
    };
    Form[] reads = {
      inTurn((f, at, b) -> f.readShared(b, 2, MPI.INT)),
      inTurn((f, at, b) -> f.iReadShared(b, 2, MPI.INT).waitStatus()),
      inTurn((f, at, b) -> f.iReadShared(b.array(), 2, MPI.INT).waitStatus())
    };
    countUpAndBack(openInts(name), name, writes, reads, 0, 18);
  }

  private static void orderedForms(String name) throws Exception {
    Form[] writes = {
      (f, at, b) -> f.writeOrdered(b, 2, MPI.INT),
      (f, at, b) -> {
        f.writeOrderedBegin(b, 2, MPI.INT);
        return f.writeOrderedEnd(b);
      }
    };
    Form[] reads = {
      (f, at, b) -> f.readOrdered(b, 2, MPI.INT),
      (f, at, b) -> {
        f.readOrderedBegin(b, 2, MPI.INT);
        return f.readOrderedEnd(b);
      }
    };
    countUpAndBack(openInts(name), name, writes, reads, 0, 12);
  }

  /** Has the ranks write 0, 1, 2... in pairs and read them back, and checks the two pointers. */
  private static void countUpAndBack(
      File file, String name, Form[] writes, Form[] reads, long position, long sharedPosition)
      throws Exception {
    for (Form[] forms : List.of(writes, reads)) {
      file.seek(0, MPI.SEEK_SET);
      file.seekShared(0, MPI.SEEK_SET);
      for (int round = 0; round < forms.length; round++) {
        int first = 6 * round + 2 * MPI.COMM_WORLD.getRank();
        int[] data = Arrays.equals(forms, writes) ? new int[] {first, first + 1} : new int[2];
        Status status = forms[round].move(file, 2L * round, IntBuffer.wrap(data));
        assertThat(status.getCount(MPI.INT)).isEqualTo(2);
        assertThat(data).containsExactly(first, first + 1);
      }
      assertThat(contents(name)).isEqualTo(IntStream.range(0, 6 * forms.length).toArray());
      assertThat(file.getPosition()).isEqualTo(position);
      assertThat(file.getPositionShared()).isEqualTo(sharedPosition);
    }
    file.close();
  }

  /** Deals the ints of a tile out to the ranks at random, and moves them with gaps in memory. */
  private static void randomViewsAgreeWithAnArray(String name) throws Exception {
    int rank = MPI.COMM_WORLD.getRank();
    Datatype everyOther = Datatype.createResized(MPI.INT, 0, 8);
    everyOther.commit();
    Random random = new Random(5);
    for (int round = 0; round < 12; round++) {
      int block = round % 4 == 0 ? 40_000 : 1 + random.nextInt(3);
      int[] owners = random.ints(1 + random.nextInt(9), 0, 3).toArray();
      int tiles = 1 + random.nextInt(block > 3 ? 4 : 400);
      int[] mine = IntStream.range(0, owners.length).filter(i -> owners[i] == rank).toArray();
      int[] lengths = new int[mine.length];
      Arrays.fill(lengths, 1);
      Datatype blocks =
          Datatype.createIndexed(lengths, mine, Datatype.createContiguous(block, MPI.INT));
      Datatype tile = Datatype.createResized(blocks, 0, 4 * block * owners.length);
      tile.commit();
      int[] all = IntStream.range(0, tiles * owners.length * block).toArray();
      int[] values =
          Arrays.stream(all).filter(i -> owners[i / block % owners.length] == rank).toArray();
      int[] spaced = Arrays.stream(values).flatMap(value -> IntStream.of(value, -1)).toArray();

      File file = new File(MPI.COMM_WORLD, name, NEW);
      file.setView(0, MPI.INT, tile, "native");
      file.writeAll(spaced, values.length, everyOther);
      assertThat(Arrays.mismatch(contents(name), all)).isEqualTo(-1);
      int skip = values.length / 3;
      IntBuffer back = MPI.newIntBuffer(values.length + 9);
      Status status = file.readAt(skip, back, back.capacity(), MPI.INT);
      assertThat(back.limit(status.getCount(MPI.INT)))
          .isEqualTo(IntBuffer.wrap(values, skip, values.length - skip));
      file.close();
    }
  }

  /** Each access takes a system call for each of many runs, so without locks they would mix. */
  private static void atomicAccessesDoNotMix(String name) throws MPIException {
    File file = new File(MPI.COMM_WORLD, name, NEW);
    Datatype sparse = Datatype.createResized(MPI.INT, 0, 8);
    sparse.commit();
    file.setView(0, MPI.INT, sparse, "native");
    assertThat(file.getAtomicity()).isFalse();
    file.setAtomicity(true);
    assertThat(file.getAtomicity()).isTrue();
    int[] data = new int[1000];
    for (int round = 0; round < 20; round++) {
      Arrays.fill(data, 3 * round + MPI.COMM_WORLD.getRank());
      file.writeAt(0, data, data.length, MPI.INT);
      file.readAt(0, data, data.length, MPI.INT);
      assertThat(Arrays.stream(data).distinct()).hasSize(1);
    }
    file.close();
  }

  private static Form inTurn(Form form) {
    return (file, offset, data) -> {
      int rank = MPI.COMM_WORLD.getRank();
      barriers(rank);
      Status status = form.move(file, offset, data);
      barriers(3 - rank);
      return status;
    };
  }

  private static void barriers(int count) throws MPIException {
    for (int i = 0; i < count; i++) {
      MPI.COMM_WORLD.barrier();
    }
  }

  private static File openInts(String name) throws MPIException {
    File file = new File(MPI.COMM_WORLD, name, NEW);
    file.setView(0, MPI.INT, MPI.INT, "native");
    return file;
  }

  private static File openInterleaved(String name) throws MPIException {
    Datatype tile = Datatype.createResized(Datatype.createContiguous(2, MPI.INT), 0, 24);
    tile.commit();
    File file = new File(MPI.COMM_WORLD, name, NEW);
    file.setView(8L * MPI.COMM_WORLD.getRank(), MPI.INT, tile, "native");
    return file;
  }

  private static int[] contents(String name) throws Exception {
    MPI.COMM_WORLD.barrier();
    byte[] bytes = Files.readAllBytes(Path.of(name));
    int[] ints = new int[bytes.length / Integer.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asIntBuffer().get(ints);
    return ints;
  }
}
