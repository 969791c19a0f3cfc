package org.jbtl.engine.internal.p2p;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jbtl.engine.internal.Operation;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.junit.jupiter.api.Test;

class UnequalWindowsTest {
  private static final int LENGTH = 2000;
  private static final int ROUNDS = 600;

  @Test
  void sendsStayEagerWhileEveryMessageIsReceived() {
    InProcessJob.run(
        2,
        Duration.ofSeconds(60),
        bootstrap -> {
          int rank = bootstrap.rank();
          int peer = 1 - rank;
          Parameters parameters =
              Parameters.defaults()
                  .with("btl", "self,xpmem")
                  .with("mpi_flow_window", rank == 0 ? "256k" : "8m");
          try (BareWorker bare = new BareWorker(bootstrap, parameters)) {
            for (int i = 0; i < ROUNDS; i++) {
              Operation send = bare.send(LENGTH, peer);
              bare.receive(LENGTH, peer);
              bare.worker.await(send);
            }
            bootstrap.allGather(new byte[0]);
            assertThat(bare.btl.endpoint(peer).counters().snapshot())
                .isNotEmpty()
                .doesNotContainKey("mpi_rendezvous");
          }
        });
  }
}
