package mpi;

import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(RankProcesses.TAG)
class CancelTest {
  private static final int LONG = 100_000;

  /** The receive wins each race, so the cancel arrives when the send's slot has a new occupant. */
  @EveryTransport
  void aLateCancelSparesTheNextSend(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          int[] word = new int[1];
          for (int round = 0; round < 300; round++) {
            if (COMM_WORLD.getRank() == 0) {
              COMM_WORLD.recv(word, 0, MPI.INT, 1, 9);
              Request first = COMM_WORLD.isSend(new int[] {1}, 1, MPI.INT, 1, 1);
              first.cancel();
              assertThat(first.waitStatus().isCancelled()).isFalse();
              Request second = COMM_WORLD.isSend(new int[] {round}, 1, MPI.INT, 1, 2);
              COMM_WORLD.send(word, 0, MPI.INT, 1, 3);
              assertThat(second.waitStatus().isCancelled()).isFalse();
            } else {
              Request first = COMM_WORLD.iRecv(word, 1, MPI.INT, 0, 1);
              COMM_WORLD.send(null, 0, MPI.INT, 0, 9);
              first.waitFor();
              COMM_WORLD.recv(null, 0, MPI.INT, 0, 3);
              COMM_WORLD.recv(word, 1, MPI.INT, 0, 2);
              assertThat(word).containsExactly(round);
            }
          }
        });
  }

  /** The cancel waits behind a full ring while its send is matched and its slot reused. */
  @Test
  void aQueuedCancelSparesTheNextSend() {
    MpiJob.run(
        1,
        MpiJob.over("self", "btl_self_free_list_max", "4", "btl_self_free_list_num", "1"),
        () -> {
          for (int filler = 0; filler < 12; filler++) {
            Request receive = COMM_WORLD.iRecv(new int[1], 1, MPI.INT, 0, 1);
            Request first = COMM_WORLD.isSend(new int[1], 1, MPI.INT, 0, 1);
            for (int i = 0; i < filler; i++) {
              COMM_WORLD.iSend(new int[1], 1, MPI.INT, 0, 5).free();
            }
            first.cancel();
            if (first.waitStatus().isCancelled()) {
              receive.cancel();
            }
            Request second = COMM_WORLD.iSend(new int[LONG], LONG, MPI.INT, 0, 2);
            for (int i = 0; i < filler; i++) {
              COMM_WORLD.recv(new int[1], 1, MPI.INT, 0, 5);
            }
            receive.waitFor();
            COMM_WORLD.recv(new int[LONG], LONG, MPI.INT, 0, 2);
            assertThat(second.waitStatus().isCancelled()).isFalse();
          }
        });
  }

  /** A quadratic cancel would miss the job's deadline by far. */
  @Test
  void manySendsAreCancelledInAnyOrder() {
    MpiJob.run(
        2,
        () -> {
          if (COMM_WORLD.getRank() == 0) {
            Request[] sends = new Request[200_000];
            int[] word = new int[1];
            for (int i = 0; i < sends.length; i++) {
              sends[i] = COMM_WORLD.isSend(word, 1, MPI.INT, 1, 0);
            }
            for (int i = sends.length - 1; i > 0; i--) {
              sends[i].cancel();
            }
            for (int i = 1; i < sends.length; i++) {
              assertThat(sends[i].waitStatus().isCancelled()).isTrue();
            }
            COMM_WORLD.barrier();
            sends[0].waitFor();
          } else {
            COMM_WORLD.barrier();
            COMM_WORLD.recv(new int[1], 1, MPI.INT, 0, 0);
            assertThat(COMM_WORLD.iProbe(0, 0)).isNull();
          }
        });
  }
}
