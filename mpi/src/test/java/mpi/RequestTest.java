package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(RankProcesses.TAG)
class RequestTest {
  @Test
  void eachFormCompletesWhatIsOverAndNothingElse() {
    MpiJob.run(
        1,
        () -> {
          Request[] requests = new Request[10];
          for (int tag = 0; tag < requests.length; tag++) {
            requests[tag] = MPI.COMM_SELF.iRecv(MPI.newIntBuffer(1), 1, MPI.INT, 0, tag);
          }
          assertThat(Request.testAny(requests)).isEqualTo(MPI.UNDEFINED);
          assertThat(Request.testAnyStatus(requests)).isNull();
          assertThat(Request.testSome(requests)).isEmpty();
          assertThat(requests[0].getStatus()).isNull();

          assertThat(Request.waitAny(after(requests, 3))).isEqualTo(3);
          assertThat(Request.testAny(after(requests, 1))).isEqualTo(1);
          assertThat(Request.waitAnyStatus(after(requests, 9)).getTag()).isEqualTo(9);
          assertThat(Request.waitSome(after(requests, 0, 4))).containsExactly(0, 4);
          assertThat(Request.testSome(after(requests, 2))).containsExactly(2);
          assertThat(Request.waitSomeStatus(after(requests, 5))[0].getIndex()).isEqualTo(5);
          assertThat(Request.testSomeStatus(after(requests, 6))[0].getTag()).isEqualTo(6);

          assertThat(Request.testAll(after(requests, 7))).isFalse();
          assertThat(Request.testAllStatus(requests)).isNull();
          assertThat(requests[7].getStatus().getTag()).isEqualTo(7);
          assertThat(requests[7].isNull()).isFalse();
          Status[] statuses = Request.testAllStatus(after(requests, 8));
          assertThat(Arrays.stream(statuses).map(Status::getTag))
              .containsExactly(-1, -1, -1, -1, -1, -1, -1, 7, 8, -1);

          assertThat(requests).allMatch(Request::isNull);
          assertThat(Request.testAll(requests)).isTrue();
          assertThat(Request.waitAny(requests)).isEqualTo(MPI.UNDEFINED);
          assertThat(Request.testAnyStatus(requests).getIndex()).isEqualTo(MPI.UNDEFINED);
          assertThat(Request.waitSome(requests)).isNull();
          assertThat(Request.testSome(requests)).isNull();
          assertThat(Request.waitAllStatus(requests))
              .hasSize(10)
              .allMatch(s -> s.getError() == MPI.SUCCESS);
        });
  }

  @Test
  void oneFailureAmongSeveralCompletesThemAll() {
    MpiJob.run(
        1,
        () -> {
          Request[] requests = {
            MPI.COMM_SELF.iRecv(new int[1], 0, MPI.INT, 0, 0),
            MPI.COMM_SELF.iRecv(new int[1], 1, MPI.INT, 0, 1)
          };
          assertThat(after(requests, 0, 1)[0].getStatus().getError()).isEqualTo(MPI.ERR_TRUNCATE);
          assertThat(raises(MPI.ERR_IN_STATUS, () -> Request.waitAll(requests)))
              .contains("request 0", "MPI_ERR_TRUNCATE");
          assertThat(requests).allMatch(Request::isNull);
        });
  }

  @Test
  void aStatusCanBeRewritten() {
    MpiJob.run(
        1,
        () -> {
          Status status = MPI.REQUEST_NULL.waitStatus();
          status.setElements(MPI.INT, 3);
          assertThat(status.getElements(MPI.INT)).isEqualTo(3);
          assertThat(status.getCount(MPI.LONG)).isEqualTo(MPI.UNDEFINED);
          status.setElementsX(MPI.BYTE, new Count(1L << 40));
          assertThat(status.getElementsX(MPI.LONG).getCount()).isEqualTo(1L << 37);
          status.setCancelled(true);
          assertThat(status.isCancelled()).isTrue();
        });
  }

  /** Delivers a message with each tag, and returns the requests. */
  private static Request[] after(Request[] requests, int... tags) throws MPIException {
    for (int tag : tags) {
      MPI.COMM_SELF.sSend(new int[1], 1, MPI.INT, 0, tag);
    }
    return requests;
  }
}
