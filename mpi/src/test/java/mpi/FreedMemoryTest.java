package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FreedMemoryTest {
  private static final int LENGTH = 200_000;

  /** Over tcp, native memory would go in place, where no transport can mark it as damaged. */
  @Test
  void aWaitingEagerSendFailsOnBothSidesAndLaterMessagesArrive() {
    MpiJob.run(
        2,
        Map.of("btl", "self,tcp", "btl_tcp_if_include", "lo", "mpi_flow_window", "1g"),
        () -> {
          Comm world = MPI.COMM_WORLD;
          byte[] data = new byte[LENGTH];
          if (world.getRank() == 1) {
            world.sSend(data, 0, MPI.BYTE, 0, 0);
            MPI.btl().bootstrap().allGather(new byte[0]);
            while (world.probe(0, MPI.ANY_TAG).getTag() == 0) {
              world.recv(data, LENGTH, MPI.BYTE, 0, 0);
            }
            raises(MPI.ERR_BUFFER, () -> world.recv(data, LENGTH, MPI.BYTE, 0, 1));
            world.recv(data, 1, MPI.BYTE, 0, 2);
            assertThat(data[0]).isEqualTo((byte) 7);
            return;
          }
          world.recv(data, 0, MPI.BYTE, 1, 0);
          while (world.iSend(data, LENGTH, MPI.BYTE, 1, 0).test()) {
            // The peer reads nothing yet, so the socket fills.
          }
          for (int i = 0; i < 40; i++) {
            world.iSend(data, LENGTH, MPI.BYTE, 1, 0).free();
          }
          Request doomed;
          try (Arena arena = Arena.ofConfined()) {
            doomed = world.iSend(arena.allocate(LENGTH), LENGTH, MPI.BYTE, 1, 1);
          }
          MPI.btl().bootstrap().allGather(new byte[0]);
          raises(MPI.ERR_BUFFER, doomed::waitFor);
          world.send(new byte[] {7}, 1, MPI.BYTE, 1, 2);
        });
  }
}
