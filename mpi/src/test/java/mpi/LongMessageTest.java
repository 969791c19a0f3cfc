package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** The ways in which long messages cross a host. */
class LongMessageTest {
  @Test
  void oneCopyAndTwoAreBothTriedAndGiveTheSameData() {
    int count = 1 << 18;
    MpiJob.run(
        2,
        MpiJob.over("xpmem"),
        () -> {
          Comm world = MPI.COMM_WORLD;
          int peer = 1 - world.getRank();
          IntBuffer out = MPI.newIntBuffer(count);
          IntBuffer in = MPI.newIntBuffer(count);
          for (int round = 0; round < 300; round++) {
            for (int i = 0; i < count; i += 1000) {
              out.put(i, round + i);
            }
            world.sendRecv(out, count, MPI.INT, peer, 0, in, count, MPI.INT, peer, 0);
            for (int i = 0; i < count; i += 1000) {
              assertThat(in.get(i)).isEqualTo(round + i);
            }
          }
          assertThat(counter(peer, "mpi_rendezvous_get")).isGreaterThanOrEqualTo(64);
          assertThat(counter(peer, "mpi_rendezvous_copy")).isPositive();
          assertThat(counter(peer, "mpi_rendezvous_put")).isZero();
        });
  }

  @Test
  void aSenderMayRunAheadByManyPieces() {
    int count = 10_000;
    int messages = 12;
    MpiJob.run(
        2,
        MpiJob.over("xpmem"),
        () -> {
          Comm world = MPI.COMM_WORLD;
          Datatype everyOther = Datatype.createVector(count, 1, 2, MPI.INT);
          everyOther.commit();
          int[] data = new int[2 * count];
          if (world.getRank() == 0) {
            for (int i = 0; i < messages; i++) {
              Arrays.fill(data, i);
              world.send(data, 1, everyOther, 1, i);
            }
            return;
          }
          for (int i = 0; i < messages; i += 2) {
            world.recv(data, count, MPI.INT, 0, i);
            assertThat(Arrays.copyOf(data, count)).containsOnly(i);
          }
          for (int i = 1; i < messages; i += 2) {
            assertThat(world.recv(data, count, MPI.INT, 0, MPI.ANY_TAG).getTag()).isEqualTo(i);
            assertThat(Arrays.copyOf(data, count)).containsOnly(i);
          }
        });
  }

  private static long counter(int peer, String name) throws MPIException {
    return MPI.btl().endpoint(peer).counters().get(name);
  }
}
