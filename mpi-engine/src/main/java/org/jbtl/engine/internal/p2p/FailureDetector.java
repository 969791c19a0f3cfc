package org.jbtl.engine.internal.p2p;

import java.nio.ByteBuffer;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.PeerTable;

/**
 * Has every rank learn of a death on another host, though each watches only the next. A report is
 * only a suspicion: whoever hears it connects to that process, and finds out for itself.
 */
final class FailureDetector implements ControlMessages.Handler {
  private final MessageLayer layer;
  private final PeerTable peers;

  FailureDetector(MessageLayer layer, PeerTable peers) {
    this.layer = layer;
    this.peers = peers;
  }

  void watchNext() {
    ProcessGroup members = peers.members();
    int own = members.rankOf(peers.self());
    long lost = peers.self();
    for (int distance = 1; distance < members.size(); distance++) {
      long process = members.processAt((own + distance) % members.size());
      // The loss of a host would otherwise take one deadline for each of its ranks.
      boolean besideLost = lost != peers.self() && peers.hostOf(process) == peers.hostOf(lost);
      if (layer.isLost(process)) {
        lost = process;
      } else {
        layer.watch(process);
        if (!besideLost) {
          return;
        }
      }
    }
  }

  /** Passes on the first news of a death. */
  void suspect(long process) {
    if (process != peers.self() && !layer.isFinalizing() && peers.suspects().add(process)) {
      layer.watch(process);
      layer
          .control()
          .spread(
              peers.members(),
              peers.self(),
              ControlMessages.Topic.DEATH,
              ByteBuffer.allocate(Long.BYTES).putLong(process).array());
    }
  }

  @Override
  public void onControl(ControlMessages.Topic topic, long process, ByteBuffer body) {
    long reported = body.getLong();
    if (peers.members().rankOf(reported) >= 0) {
      suspect(reported);
    }
  }
}
