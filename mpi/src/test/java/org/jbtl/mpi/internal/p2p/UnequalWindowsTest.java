package org.jbtl.mpi.internal.p2p;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jbtl.btl.Btl;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.datatype.TypeMap;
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
          try (Engine engine = new Engine(Btl.open(bootstrap, parameters), false)) {
            Channel channel = new Channel(engine, 0, rank, new int[] {0, 1});
            for (int i = 0; i < ROUNDS; i++) {
              Operation send =
                  PointToPoint.send(
                      channel, SendMode.STANDARD, new byte[LENGTH], LENGTH, TypeMap.BYTES, peer, 0);
              engine.await(
                  PointToPoint.receive(channel, new byte[LENGTH], LENGTH, TypeMap.BYTES, peer, 0));
              engine.await(send);
            }
            bootstrap.allGather(new byte[0]);
            assertThat(engine.btl().endpoint(peer).counters().snapshot())
                .isNotEmpty()
                .doesNotContainKey("mpi_rendezvous");
          }
        });
  }
}
