package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Messages between the inline and the eager limit, from pool memory. */
class SendBurstTest {
  private static final int INTS = 6000;
  private static final int SENDS = 12;

  @Test
  void onlyTheLaterOfABurstOfNonblockingSendsAreFetchedByTheReceiver() {
    MpiJob.run(
        2,
        MpiJob.over("xpmem"),
        () -> {
          Comm world = MPI.COMM_WORLD;
          IntBuffer[] data = new IntBuffer[SENDS];
          Arrays.setAll(data, _ -> MPI.newIntBuffer(INTS));
          if (world.getRank() == 0) {
            Request[] sends = new Request[SENDS];
            for (int i = 0; i < SENDS; i++) {
              world.send(data[i].put(INTS - 1, -i), INTS, MPI.INT, 1, 0);
            }
            world.barrier();
            for (int i = 0; i < SENDS; i++) {
              sends[i] = world.iSend(data[i].put(INTS - 1, i), INTS, MPI.INT, 1, 0);
            }
            Request.waitAll(sends);
            return;
          }
          world.barrier();
          assertThat(fetchesToReceive(data, -1)).isZero();
          assertThat(fetchesToReceive(data, 1)).isBetween(1L, SENDS - 4L);
        });
  }

  private static long fetchesToReceive(IntBuffer[] data, int sign) throws MPIException {
    long before = fetches();
    for (int i = 0; i < SENDS; i++) {
      MPI.COMM_WORLD.recv(data[i], INTS, MPI.INT, 0, 0);
      assertThat(data[i].get(INTS - 1)).isEqualTo(sign * i);
    }
    return fetches() - before;
  }

  private static long fetches() throws MPIException {
    return MPI.btl().endpoint(0).counters().get("mpi_rendezvous_get");
  }
}
