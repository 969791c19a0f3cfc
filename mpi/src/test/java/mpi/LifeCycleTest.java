package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.Buffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

class LifeCycleTest {
  @Test
  void stateIsKnownAtAnyTimeAndInitMayComeFromAnyThread() {
    MpiJob.runBare(
        2,
        Map.of(),
        () -> {
          assertThat(MPI.isInitialized()).isFalse();
          assertThat(MPI.getVersion().getVersion()).isEqualTo(3);
          assertThat(MPI.getVersion().getSubVersion()).isEqualTo(1);
          assertThat(MPI.getLibVersion()).startsWith("jbtl");
          assertThatThrownBy(MPI.COMM_WORLD::getRank).hasMessage("MPI is not initialized");
          String[] args = {"a"};
          FutureTask<String[]> init = new FutureTask<>(() -> MPI.Init(args));
          Thread.ofVirtual().start(init);
          assertThat(init.get()).isSameAs(args);
          assertThat(MPI.isThreadMain()).isFalse();
          assertThat(MPI.queryThread()).isEqualTo(MPI.THREAD_SINGLE);
          assertThat(MPI.INFO_ENV.get("maxprocs")).isEqualTo("2");
          assertThat(MPI.getProcessorName()).isEqualTo(MPI.INFO_ENV.get("host"));
          assertThatThrownBy(() -> MPI.Init(args)).hasMessage("MPI is already initialized");
          double before = MPI.wtime();
          Thread.sleep(20);
          assertThat(MPI.wtime() - before).isGreaterThan(0.015).isGreaterThan(MPI.wtick());
          MPI.pControl(1, null);
          assertThat(MPI.isFinalized()).isFalse();
          MPI.Finalize();
          assertThat(MPI.isInitialized() && MPI.isFinalized()).isTrue();
          assertThatThrownBy(MPI::Finalize).hasMessage("MPI is already finalized");
        });
  }

  @Test
  void anErrorEndsTheJobByDefault() {
    assertThatThrownBy(
            () ->
                MpiJob.runBare(
                    1,
                    Map.of(),
                    () -> {
                      MPI.Init(new String[0]);
                      MPI.COMM_WORLD.send(null, 0, MPI.INT, 99, 0);
                    }))
        .isInstanceOfSatisfying(
            InProcessJob.Aborted.class, e -> assertThat(e.status()).isEqualTo(MPI.ERR_RANK))
        .hasMessageContaining("no rank 99");
  }

  @Test
  void abortEndsTheJobWithItsCode() {
    assertThatThrownBy(() -> MpiJob.run(1, () -> MPI.COMM_SELF.abort(42)))
        .isInstanceOfSatisfying(
            InProcessJob.Aborted.class, e -> assertThat(e.status()).isEqualTo(42));
  }

  @Test
  void theTransportsCanBeReadWhileMpiRuns() {
    assertThatThrownBy(MPI::btl).hasMessage("MPI is not initialized");
    MpiJob.run(2, () -> assertThat(MPI.btl().rank()).isEqualTo(MPI.COMM_WORLD.getRank()));
  }

  @Test
  void anExceptionKeepsItsCauseAndCode() {
    Exception cause = new IllegalStateException("why");
    assertThat(new MPIException(cause)).hasCause(cause).returns(0, MPIException::getErrorCode);
    MpiJob.run(
        1,
        () ->
            assertThatThrownBy(() -> MPI.COMM_SELF.probe(0, -7))
                .isInstanceOfSatisfying(
                    MPIException.class, e -> assertThat(e.getErrorCode()).isEqualTo(MPI.ERR_TAG)));
  }

  @Test
  void makingAnInstanceOfMpiStartsNothing() throws MPIException {
    assertThat(new MPI()).isNotNull();
    assertThat(MPI.isInitialized()).isFalse();
  }

  @Test
  void aMisspeltParameterStopsInit() {
    MpiJob.runBare(
        1,
        Map.of("mpi_flow_windw", "1m"),
        () ->
            assertThatThrownBy(() -> MPI.Init(new String[0]))
                .isInstanceOf(MPIException.class)
                .hasMessageContaining("did you mean mpi_flow_window"));
  }

  @Test
  void newBuffersAreZeroedAndSlicesShareTheirMemory() {
    assertThat(MPI.newByteBuffer(8).order()).isEqualTo(ByteOrder.nativeOrder());
    assertThat(MPI.slice(new byte[8], 1).order()).isEqualTo(ByteOrder.nativeOrder());
    assertThat(MPI.newLongBuffer(3).get(2)).isZero();
    assertThatThrownBy(() -> MPI.newLongBuffer(1 << 29)).hasMessageContaining("MemorySegment");
    List<Buffer> slices =
        List.of(
            MPI.slice(MPI.newByteBuffer(4).put(3, (byte) 1), 3),
            MPI.slice(MPI.newCharBuffer(4).put(3, (char) 1), 3),
            MPI.slice(MPI.newShortBuffer(4).put(3, (short) 1), 3),
            MPI.slice(MPI.newIntBuffer(4).put(3, 1), 3),
            MPI.slice(MPI.newLongBuffer(4).put(3, 1), 3),
            MPI.slice(MPI.newFloatBuffer(4).put(3, Float.MIN_VALUE), 3),
            MPI.slice(MPI.newDoubleBuffer(4).put(3, Double.MIN_VALUE), 3),
            MPI.slice(new byte[] {0, 1}, 1),
            MPI.slice(new char[] {0, 1}, 1),
            MPI.slice(new short[] {0, 1}, 1),
            MPI.slice(new int[] {0, 1}, 1),
            MPI.slice(new long[] {0, 1}, 1),
            MPI.slice(new float[] {0, Float.MIN_VALUE}, 1),
            MPI.slice(new double[] {0, Double.MIN_VALUE}, 1));
    assertThat(slices).allMatch(slice -> slice.capacity() == 1 && Span.of(slice).getByte(0) == 1);
  }

  @Test
  void infoEnvDescribesTheLaunch() {
    MpiJob.runBare(
        2,
        Map.of(),
        () -> {
          MPI.InitThread(new String[] {"a", "b"}, MPI.THREAD_FUNNELED);
          Map<String, String> entries = new HashMap<>();
          for (int i = 0; i < MPI.INFO_ENV.size(); i++) {
            entries.put(MPI.INFO_ENV.getKey(i), MPI.INFO_ENV.get(MPI.INFO_ENV.getKey(i)));
          }
          assertThat(entries)
              .containsKeys("command", "arch")
              .containsAllEntriesOf(
                  Map.of(
                      "argv",
                      "a b",
                      "maxprocs",
                      "2",
                      "soft",
                      "2",
                      "host",
                      MPI.getProcessorName(),
                      "wdir",
                      System.getProperty("user.dir"),
                      "thread_level",
                      "MPI_THREAD_FUNNELED",
                      "ompi_np",
                      "2",
                      "ompi_num_apps",
                      "1",
                      "ompi_first_rank",
                      "0"));
          MPI.Finalize();
        });
  }
}
