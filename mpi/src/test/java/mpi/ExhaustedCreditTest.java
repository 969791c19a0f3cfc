package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Calls that the standard makes local must stay so when flow control holds messages back. */
class ExhaustedCreditTest {
  private static final Map<String, String> SMALL_WINDOW = Map.of("mpi_flow_window", "256k");

  @Test
  void postDoesNotWaitForStart() {
    MpiJob.run(
        1,
        SMALL_WINDOW,
        () -> {
          Comm self = MPI.COMM_SELF;
          IntBuffer memory = MPI.newIntBuffer(1);
          Win win = new Win(memory, 1, 1, MPI.INFO_NULL, self);
          Request[] flood = new Request[2000];
          for (int i = 0; i < flood.length; i++) {
            flood[i] = self.iSend(new int[0], 0, MPI.INT, 0, 0);
          }
          assertThat(Request.testAll(flood)).isFalse();
          win.post(self.getGroup(), 0);
          win.start(self.getGroup(), 0);
          win.put(new int[] {7}, 1, MPI.INT, 0, 0, 1, MPI.INT);
          win.complete();
          win.waitFor();
          assertThat(memory.get(0)).isEqualTo(7);
          for (Request send : flood) {
            self.recv(new int[0], 0, MPI.INT, 0, 0);
            send.waitFor();
          }
          win.free();
        });
  }

  @Test
  void bufferedSendsQueueUpInOrder() {
    MpiJob.run(
        1,
        SMALL_WINDOW,
        () -> {
          int messages = 20_000;
          int[] data = {0};
          MPI.attachBuffer(new byte[messages * Integer.BYTES]);
          for (int round = 0; round < 2; round++) {
            for (int i = 0; i < messages; i++) {
              data[0] = i;
              MPI.COMM_SELF.bSend(data, 1, MPI.INT, 0, 0);
            }
            for (int i = 0; i < messages; i++) {
              MPI.COMM_SELF.recv(data, 1, MPI.INT, 0, 0);
              assertThat(data[0]).isEqualTo(i);
            }
          }
          MPI.detachBuffer();
        });
  }
}
