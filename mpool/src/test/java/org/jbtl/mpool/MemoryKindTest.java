package org.jbtl.mpool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryKindTest {
  private static final int SIZE = 50_000;

  @Test
  void deviceMemoryWorksOnARealGpu() {
    MemoryKind cuda = MemoryKind.cuda();
    assumeTrue(cuda.unavailabilityCause().isEmpty(), () -> cuda.unavailabilityCause().get());
    checkDeviceMemory();
    cuda.cleanUp();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-DCUDA_12", "-DBEFORE_CUDA_12"})
  void deviceMemoryWorksOnAModelOfTheDriver(String age, @TempDir Path directory) throws Exception {
    assumeTrue(
        Files.isExecutable(Path.of("/usr/bin/gcc")) || "true".equals(System.getenv("CI")),
        "gcc is not installed");
    String model = directory.resolve("libcuda.so.1").toString();
    Programs.run(
        List.of("gcc", "-shared", "-fPIC", "-Wall", age, "-o", model, "src/test/c/cuda_model.c"));
    String output = Programs.java(OnTheModel.class, "-Dmodel=" + model, "-verbose:class");
    assertThat(output.indexOf("com.sun.jna.Native "))
        .as("JNA loads only after the driver")
        .isGreaterThan(output.indexOf("loading the driver"));
    assertThat(output).contains("loading the driver");
  }

  /** What must hold on the model and on hardware alike. */
  static void checkDeviceMemory() {
    MemoryKind cuda = MemoryKind.cuda();
    Random random = new Random(3);
    try (Arena arena = Arena.ofShared()) {
      MemorySegment segment = cuda.allocate(SIZE, arena);
      Span device = Span.of(segment);
      assertThat(Bytes.of(device)).containsOnly(0);
      for (Object view : List.of(segment.asSlice(9), segment.asByteBuffer().asIntBuffer())) {
        assertThat(MemoryKind.of(Span.of(view))).isSameAs(cuda);
        assertThat(Span.of(view).isNative()).isFalse();
      }
      assertThat(cuda.deviceAt(segment.address())).isZero();
      assertThat(MemoryKind.at(arena.allocate(8).address())).isSameAs(MemoryKind.host());
      assertThat(device.putLong(3, 77).getLong(3)).isEqualTo(77);
      assertThatExceptionOfType(UnsupportedOperationException.class).isThrownBy(device::segment);
      List<Object> others =
          List.of(new long[SIZE / 8], ByteBuffer.allocateDirect(SIZE), cuda.allocate(SIZE, arena));
      for (Object other : others) {
        SpanTest.checkCopies(random, device, Span.of(other));
        SpanTest.checkCopies(random, Span.of(other), device);
      }
      SpanTest.checkCopies(random, device, device);
    }
    IntStream.range(0, 4).parallel().forEach(i -> IoVectorsTest.checkEveryOffset(cuda));
  }

  static final class OnTheModel {
    public static void main(String[] args) {
      assertThat(Span.of(ByteBuffer.allocateDirect(8)).isNative()).isTrue();
      assertThat(Span.of(Arena.ofAuto().allocate(8)).isNative()).isTrue();
      System.out.println("loading the driver");
      System.load(System.getProperty("model"));
      assertThat(Span.of(Arena.ofAuto().allocate(8)).isNative()).isTrue();
      assertThat(call("cuda_model_inits")).as("detection does not start the driver").isZero();

      checkDeviceMemory();
      assertThat(call("cuda_model_inits")).isOne();
      assertThat(call("cuda_model_unsynchronized")).isZero();
      checkFailures();
      assertThat(call("cuda_model_allocations")).isZero();
      assertThat(call("cuda_model_contexts_pushed")).isZero();

      long pooled = call("cuda_model_allocate_from_pool", 8L);
      Span contextless = Span.of(MemorySegment.ofAddress(pooled).reinterpret(8));
      assertThat(contextless.putLong(0, 5).getLong(0)).isEqualTo(5);
      MemoryKind.cuda().cleanUp();
      assertThat(call("cuda_model_retains")).isZero();
      assertThat(contextless.getLong(0)).as("it starts again").isEqualTo(5);
    }

    private static void checkFailures() {
      try (Arena arena = Arena.ofConfined()) {
        assertThatIllegalStateException()
            .isThrownBy(() -> MemoryKind.cuda().allocate(1L << 40, arena))
            .withMessage("cuMemAlloc failed: CUDA_ERROR_OUT_OF_MEMORY (2)");
        Span device = Span.of(MemoryKind.cuda().allocate(8, arena));
        call("cuda_model_fail_after", 1L);
        assertThatExceptionOfType(IoVectors.PartialCopyException.class)
            .isThrownBy(() -> IoVectors.gather(List.of(device, device), 0, Span.of(new long[2])))
            .withMessageContaining(
                "after 8 bytes: cuMemcpyDtoH failed: CUDA_ERROR_ILLEGAL_ADDRESS");
      }
    }

    private static long call(String function, Object... arguments) {
      NativeLibrary model = NativeLibrary.getInstance(System.getProperty("model"));
      return model.getFunction(function).invokeLong(arguments);
    }
  }
}
