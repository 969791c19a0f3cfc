package org.jbtl.system.cluster;

import java.nio.file.Path;
import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.btl.testkit.Subject;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract for tcp between hosts, where only sockets tell of a peer's fate, and links break.
 */
class TwoHostContractTest extends BtlContract {
  private static Cluster cluster;

  @BeforeAll
  static void buildCluster(@TempDir Path directory) throws Exception {
    cluster = new Cluster(directory);
  }

  @AfterAll
  static void dismantle() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Override
  protected Subject subject() {
    return Subject.named("tcp")
        .parameter("btl_tcp_if_include", "data0")
        .parameter("btl_tcp_peer_timeout", "4")
        .allocatesPer("gathered_writes", 48) // inside the JDK
        .pairsOnly()
        .commandPrefix(0, cluster.prefixFor(0))
        .commandPrefix(1, cluster.prefixFor(1))
        .cutLinkWith(Prerequisites.program("ip") + " link set data0 down");
  }
}
