package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PendingDuplicateTest {
  @Test
  void aMessageOnItIsAnMpiErrorUntilItsRequestIsDone() {
    MpiJob.run(
        2,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int rank = world.getRank();
          int[] data = {rank};
          if (rank == 0) {
            world.recv(data, 0, MPI.INT, 1, 0); // so that rank 1's duplicate cannot be ready
          }
          Comm twin = world.iDup();
          if (rank == 1) {
            assertThat(raises(MPI.ERR_COMM, () -> twin.send(data, 1, MPI.INT, 0, 0)))
                .contains("iDup");
            raises(MPI.ERR_COMM, () -> twin.iRecv(data, 1L, MPI.INT, 0, 0));
            raises(MPI.ERR_COMM, () -> new Message().imProbe(0, 0, twin));
            world.send(data, 0, MPI.INT, 0, 0);
          }
          twin.getRequest().waitFor();
          twin.sendRecvReplace(data, 1, MPI.INT, 1 - rank, 0, 1 - rank, 0);
          assertThat(data).containsExactly(1 - rank);
        });
  }
}
