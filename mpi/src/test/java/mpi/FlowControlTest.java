package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class FlowControlTest {
  private static final int MESSAGES = 20_000;

  @EveryTransport
  void ranksMaySendEverythingBeforeTheyReceive(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport, "mpi_flow_window", "256k"),
        () -> {
          int peer = 1 - COMM_WORLD.getRank();
          int[] data = new int[64];
          for (data[0] = 0; data[0] < MESSAGES; data[0]++) {
            COMM_WORLD.send(data, data.length, MPI.INT, peer, 0);
          }
          for (int i = 0; i < MESSAGES; i++) {
            COMM_WORLD.recv(data, data.length, MPI.INT, peer, 0);
            assertThat(data[0]).isEqualTo(i);
          }
        });
  }

  @Test
  void nonblockingSendsNeedNoMemoryAtTheReceiver() {
    MpiJob.run(
        2,
        Map.of("mpi_flow_window", "256k", "mpi_flow_limit", "1"),
        () -> {
          int[] data = new int[64];
          if (COMM_WORLD.getRank() == 0) {
            Request[] sends = new Request[MESSAGES];
            for (int i = 0; i < MESSAGES; i++) {
              sends[i] = COMM_WORLD.iSend(new int[] {i}, 1, MPI.INT, 1, 0);
            }
            COMM_WORLD.send(data, 0, MPI.INT, 1, 1);
            Request.waitAll(sends);
            return;
          }
          COMM_WORLD.recv(data, 0, MPI.INT, 0, 1);
          for (int i = 0; i < MESSAGES; i++) {
            COMM_WORLD.recv(data, 1, MPI.INT, 0, 0);
            assertThat(data[0]).isEqualTo(i);
          }
        });
  }

  @Test
  void aSendBeyondAllMemorySaysSoAndLosesNothing() {
    MpiJob.run(
        2,
        Map.of("mpi_flow_window", "256k", "mpi_flow_limit", "1m", "mpi_flow_timeout", "0.2"),
        () -> {
          int[] sent = {0};
          if (COMM_WORLD.getRank() == 0) {
            assertThat(
                    raises(
                        MPI.ERR_NO_MEM,
                        () -> {
                          for (; sent[0] < MESSAGES; sent[0]++) {
                            COMM_WORLD.send(sent, 1, MPI.INT, 1, 0);
                          }
                        }))
                .contains("mpi_flow_limit");
          }
          COMM_WORLD.bcast(sent, 1, MPI.INT, 0);
          int[] data = new int[1];
          for (int i = 0; COMM_WORLD.getRank() == 1 && i < sent[0]; i++) {
            COMM_WORLD.recv(data, 1, MPI.INT, 0, 0);
            assertThat(data[0]).isEqualTo(i);
          }
          assertThat(COMM_WORLD.iProbe(0, 0)).isNull();
        });
  }
}
