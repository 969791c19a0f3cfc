package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.jbtl.btl.BtlException;
import org.junit.jupiter.api.Test;

/** The loss of one rank leaves no lasting damage among the others. */
class AfterLossTest {
  @Test
  void failedBufferedSendsGiveTheirSpaceBack() {
    MpiJob.runBare(
        1,
        Map.of(),
        () -> {
          MPI.Init(null);
          COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
          byte[] data = new byte[1 << 20];
          MPI.attachBuffer(new byte[data.length]);
          COMM_WORLD.bSend(data, data.length, MPI.BYTE, 0, 0);
          MPI.btl().endpoint(0).fail(BtlException.Reason.PEER_LOST, "cut off", null);
          raises(MPI.ERR_PROC_ABORTED, () -> COMM_WORLD.recv(data, 1, MPI.BYTE, 0, 1));
          for (int i = 0; i < 3; i++) {
            raises(MPI.ERR_PROC_ABORTED, () -> COMM_WORLD.bSend(data, data.length, MPI.BYTE, 0, 0));
          }
          assertThat(raises(MPI.ERR_PROC_ABORTED, MPI::detachBuffer))
              .contains("a buffered send failed");
          MPI.Finalize();
        });
  }
}
