package org.jbtl.engine.internal.p2p;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jbtl.btl.BtlException;
import org.jbtl.engine.Engines;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.launch.InProcessJob;
import org.junit.jupiter.api.Test;

class FastReceiveTest {
  @Test
  void survivesTheLossOfAnotherRank() {
    InProcessJob.run(
        3,
        Duration.ofSeconds(60),
        bootstrap -> {
          int rank = bootstrap.rank();
          try (BareWorker bare = new BareWorker(bootstrap, Engines.over("xpmem"))) {
            if (rank == 1) {
              bare.worker.await(bare.send(0, 0));
            } else if (rank == 0) {
              bare.receive(0, 1);
              bare.btl.endpoint(2).fail(BtlException.Reason.PEER_LOST, "cut off", null);
              bare.worker.progress();
              assertThat(bare.channel.loss()).isNotNull();
            }
            bootstrap.allGather(new byte[0]);
            if (rank == 1) {
              bare.worker.await(bare.send(8, 0));
            }
            bootstrap.allGather(new byte[0]);
            if (rank == 0) {
              long taken =
                  PointToPoint.receiveNext(bare.channel, new byte[8], 0, 8, TypeMap.BYTES, 1, 0);
              assertThat(PointToPoint.lengthOf(taken)).isEqualTo(8);
            }
            bootstrap.allGather(new byte[0]);
          }
        });
  }
}
