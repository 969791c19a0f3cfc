package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A collective that one rank gets wrong never spoils a later one. */
class CollectiveFaultTest {
  @EveryTransport
  void aRefusedBroadcastLeavesNothingForTheNext(String transport) {
    MpiJob.run(
        3,
        MpiJob.over(transport),
        () -> {
          int rank = COMM_WORLD.getRank();
          for (int count : new int[] {1, 100_000}) {
            int[] data = new int[count];
            data[0] = rank == 0 ? 111 : 0;
            if (rank == 1) {
              raises(MPI.ERR_BUFFER, () -> COMM_WORLD.bcast(data, count + 1, MPI.INT, 0));
            } else if (succeeds(() -> COMM_WORLD.bcast(data, count, MPI.INT, 0))) {
              assertThat(data[0]).isEqualTo(111);
            }
            assertInStep(COMM_WORLD);
          }
        });
  }

  @Test
  void ranksThatEachThinkTheyAreRootLeaveNothingForTheNext() {
    MpiJob.run(
        2,
        () -> {
          COMM_WORLD.bcast(new int[] {111}, 1, MPI.INT, COMM_WORLD.getRank());
          assertInStep(COMM_WORLD);
        });
  }

  @Test
  void ranksThatEachWaitForTheOtherAreTold() {
    MpiJob.run(
        2,
        () -> {
          assertThat(
                  succeeds(
                      () -> COMM_WORLD.bcast(new int[1], 1, MPI.INT, 1 - COMM_WORLD.getRank())))
              .isFalse();
          assertInStep(COMM_WORLD);
        });
  }

  @Test
  void receivingLessThanTheCountIsAnError() {
    MpiJob.run(
        2,
        () -> {
          if (COMM_WORLD.getRank() == 0) {
            COMM_WORLD.bcast(new int[2], 2, MPI.INT, 0);
          } else {
            assertThat(raises(MPI.ERR_COUNT, () -> COMM_WORLD.bcast(new int[3], 3, MPI.INT, 0)))
                .contains("8 bytes, not 12");
          }
          assertInStep(COMM_WORLD);
        });
  }

  @Test
  void anotherOperationIsAnError() {
    MpiJob.run(
        2,
        () -> {
          Op op = COMM_WORLD.getRank() == 0 ? MPI.SUM : MPI.MAX;
          raises(MPI.ERR_NOT_SAME, () -> COMM_WORLD.allReduce(new int[] {1}, 1, MPI.INT, op));
          assertInStep(COMM_WORLD);
        });
  }

  @Test
  void anIntercommunicatorStaysInStep() {
    MpiJob.run(
        2,
        () -> {
          int rank = COMM_WORLD.getRank();
          Intracomm alone = COMM_WORLD.split(rank, 0);
          Intercomm both = COMM_WORLD.createIntercomm(alone, 0, 1 - rank, 5);
          int[] data = {rank == 0 ? 111 : 0};
          if (rank == 0) {
            both.bcast(data, 1, MPI.INT, MPI.ROOT);
            both.bcast(new int[] {222}, 1, MPI.INT, MPI.ROOT);
          } else {
            raises(MPI.ERR_ROOT, () -> both.bcast(data, 1, MPI.INT, 3));
            both.bcast(data, 1, MPI.INT, 0);
            assertThat(data).containsExactly(222);
          }
        });
  }

  @Test
  void aRefusedFenceDoesNotLetALaterOneThroughEarly() {
    MpiJob.run(
        2,
        () -> {
          int rank = COMM_WORLD.getRank();
          int[] memory = new int[1];
          Win win = new Win(memory, 1, 1, MPI.INFO_NULL, COMM_WORLD);
          win.setErrhandler(MPI.ERRORS_RETURN);
          assertThat(succeeds(() -> win.fence(rank == 0 ? 0 : 1 << 20))).isFalse();
          for (int round = 1; round < 50; round++) {
            win.fence(0);
            win.put(new int[] {round}, 1, MPI.INT, 1 - rank, 0, 1, MPI.INT);
            win.fence(0);
            assertThat(memory).containsExactly(round);
          }
          win.free();
        });
  }

  @Test
  void aFileStaysInStep(@TempDir Path folder) {
    String name = folder.resolve("data").toString();
    MpiJob.run(
        2,
        () -> {
          int rank = COMM_WORLD.getRank();
          File file = new File(COMM_WORLD, name, MPI.MODE_CREATE | MPI.MODE_RDWR);
          assertThat(succeeds(rank == 0 ? file::sync : () -> file.setSize(100))).isFalse();
          file.writeOrdered(new int[] {rank + 1}, 1, MPI.INT);
          int[] all = new int[2];
          file.readAtAll(0, all, 2, MPI.INT);
          assertThat(all).containsExactly(1, 2);
          assertThat(file.getSize()).isEqualTo(8);
          file.close();
        });
  }

  private static void assertInStep(Comm comm) throws MPIException {
    int[] data = {comm.getRank() == 0 ? 222 : 0};
    comm.bcast(data, 1, MPI.INT, 0);
    assertThat(data).containsExactly(222);
    comm.allReduce(data, 1, MPI.INT, MPI.SUM);
    assertThat(data).containsExactly(222 * comm.getSize());
  }

  private static boolean succeeds(MpiJob.Program call) throws Exception {
    try {
      call.run();
      return true;
    } catch (MPIException e) {
      return false;
    }
  }
}
