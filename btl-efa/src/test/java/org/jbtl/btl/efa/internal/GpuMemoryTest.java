package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.btl.efa.internal.Provider.STRICT;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.launch.LocalJob;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.MemoryKind;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** FI_HMEM, on the strict wrapper and the model of the CUDA driver. */
class GpuMemoryTest {
  @Test
  void gpuMemoryMovesInPlaceOnlyWhereTheProviderOffersIt(@TempDir Path directory) throws Exception {
    STRICT.parameters(); // skips if it cannot be built
    String model = "-I" + Path.of(System.getProperty("jbtl.root"), "mpool/src/test/c");
    Path cuda = Prerequisites.sharedLibrary(getClass(), "cuda.c", directory, model);
    String strict = StrictFabric.library().toString();
    try (LocalJob job = ChildJvm.start(Program.class, cuda.toString(), strict)) {
      assertThat(job.await(Duration.ofMinutes(2))).as(job.output()).isZero();
      assertThat(job.output())
          .contains(
              "not offered: 0 native, 0 regions",
              "offered: 2 native, 3 regions",
              "declined: 0 native",
              "from another library: 2 native, 3 regions",
              "without GPUDirect: 0 native, 1 regions");
    }
  }

  static final class Program {
    private static final int SIZE = (1 << 18) - 300; // not whole pages

    private Program() {}

    public static void main(String[] libraries) throws Exception {
      System.load(libraries[0]);
      StrictFabric.use(Path.of(libraries[1]));
      Pointer shadow = NativeLibrary.getInstance(libraries[0]).getFunction("cuda_model_shadow");
      StrictFabric.set("gpu_shadow", Pointer.nativeValue(shadow));
      StrictFabric.set(
          "gpu_contexts",
          Pointer.nativeValue(
              NativeLibrary.getInstance(libraries[0]).getFunction("cuda_model_contexts_pushed")));
      StrictFabric.set("fatal", 1);
      System.out.println("not offered: " + roundTrip(1, UnaryOperator.identity()));
      StrictFabric.set("hmem", 1);
      System.out.println("offered: " + roundTrip(1, UnaryOperator.identity()));
      System.out.println(
          "from another library: "
              + roundTrip(
                  3, memory -> MemorySegment.ofAddress(memory.address()).reinterpret(SIZE)));
      StrictFabric.set("gpu_declined", 1);
      System.out.println("declined: " + roundTrip(1, UnaryOperator.identity()));
      StrictFabric.set("gpu_direct", 0);
      System.out.println("without GPUDirect: " + roundTrip(1, UnaryOperator.identity()));
    }

    private static String roundTrip(int times, UnaryOperator<MemorySegment> wrap) throws Exception {
      StrictFabric.set("gpu_regions", 0);
      try (Arena arena = Arena.ofConfined();
          Pair pair = new Pair(STRICT, "hmem=on")) {
        Span source = Span.of(wrap.apply(MemoryKind.cuda().allocate(SIZE, arena)));
        Span window = Span.of(wrap.apply(MemoryKind.cuda().allocate(SIZE, arena)));
        Span back = Span.of(wrap.apply(MemoryKind.cuda().allocate(SIZE, arena)));
        Span expected = Pair.randomMemory(SIZE, 1);
        Span.copy(expected, 0, source, 0, SIZE);
        RemoteKey key = pair.far.register(window, Access.READ_WRITE).key();
        for (int i = 0; i < times; i++) {
          pair.succeed(done -> pair.toFar.put(source, key, 0, done));
          pair.succeed(done -> pair.toFar.get(back, key, 0, done));
        }
        assertThat(Pair.bytesOf(back)).isEqualTo(Pair.bytesOf(expected));
        return (pair.count("native_put") + pair.count("native_get")) / times
            + " native, "
            + StrictFabric.get("gpu_regions")
            + " regions";
      }
    }
  }
}
