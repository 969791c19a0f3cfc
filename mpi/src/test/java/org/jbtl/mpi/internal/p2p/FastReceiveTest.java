package org.jbtl.mpi.internal.p2p;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.junit.jupiter.api.Test;

class FastReceiveTest {
  @Test
  void survivesTheLossOfAnotherRank() {
    InProcessJob.run(
        3,
        Duration.ofSeconds(60),
        bootstrap -> {
          int rank = bootstrap.rank();
          try (Engine engine =
              new Engine(
                  Btl.open(bootstrap, Parameters.defaults().with("btl", "self,xpmem")), false)) {
            Channel channel = new Channel(engine, 0, rank, new int[] {0, 1, 2});
            if (rank == 1) {
              engine.await(
                  PointToPoint.send(channel, SendMode.STANDARD, null, 0, TypeMap.BYTES, 0, 0));
            } else if (rank == 0) {
              engine.await(PointToPoint.receive(channel, null, 0, TypeMap.BYTES, 1, 0));
              engine.btl().endpoint(2).fail(BtlException.Reason.PEER_LOST, "cut off", null);
              engine.progress();
              assertThat(channel.loss()).isNotNull();
            }
            bootstrap.allGather(new byte[0]);
            if (rank == 1) {
              engine.await(
                  PointToPoint.send(
                      channel, SendMode.STANDARD, new byte[8], 8, TypeMap.BYTES, 0, 0));
            }
            bootstrap.allGather(new byte[0]);
            if (rank == 0) {
              assertThat(Shortcut.receive(channel, new byte[8], 8, TypeMap.BYTES, 1, 0))
                  .isEqualTo(8);
            }
            bootstrap.allGather(new byte[0]);
          }
        });
  }
}
