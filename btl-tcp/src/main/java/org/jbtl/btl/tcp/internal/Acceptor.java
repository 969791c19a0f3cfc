package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jbtl.btl.Job;
import org.jbtl.btl.internal.Log;

/**
 * Accepts callers, and bounds how many may stay unproven and for how long. Guarded by the
 * connection manager's lock.
 */
final class Acceptor implements ConnectionManager.Watcher {
  private static final int ROOM_FOR_STRANGERS = 256;
  private static final int ACCEPTS_PER_TURN = 16;

  private final ConnectionManager manager;
  private final Listeners listeners;
  private final SequencedSet<PendingConnection> pendingConnections = new LinkedHashSet<>();

  /** Those of them that wait only for their rank to be added. */
  private final List<PendingConnection> proven = new ArrayList<>();

  private final int capacity;
  private final long patienceMillis;
  private boolean paused = true;
  private boolean warned;
  private volatile long rejected;

  Acceptor(ConnectionManager manager, Listeners listeners, Job job) {
    this.manager = manager;
    this.listeners = listeners;
    this.capacity = ROOM_FOR_STRANGERS + 2 * job.peers().size();
    this.patienceMillis = 1000L * job.parameters().get(TcpParameters.AUTH_TIMEOUT);
  }

  /** Returns how many callers were dropped unproven. Any thread may ask. */
  long rejected() {
    return rejected;
  }

  @Override
  public void ready() {
    try {
      for (ServerSocketChannel listener : listeners.channels()) {
        for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
          SocketChannel caller = listener.accept();
          if (caller == null) {
            break;
          }
          receive(caller);
        }
      }
    } catch (IOException e) {
      // Out of descriptors, most likely. Callers wait in the kernel's queue until the next tick.
      pause(true);
      if (!warned) {
        warned = true;
        Log.warn("tcp cannot accept a connection: " + e.getMessage() + "; see 'ulimit -n'");
      }
    }
  }

  void tick() {
    if (paused) {
      pause(false);
    }
    while (!pendingConnections.isEmpty()
        && manager.now() - pendingConnections.getFirst().arrivedAt > patienceMillis) {
      turnAway(pendingConnections.getFirst(), "it stayed silent");
    }
  }

  void forget(PendingConnection pending) {

    pendingConnections.remove(pending);
    proven.remove(pending);
  }

  void hold(PendingConnection pending) {
    proven.add(pending);
  }

  boolean hasProvenCallers() {
    return !proven.isEmpty();
  }

  void answerProvenCallers() {
    for (int i = proven.size() - 1; i >= 0; i--) {
      proven.get(i).answerIfAdded();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // written under the connection manager's lock
  void turnAway(PendingConnection pending, String why) {
    Log.debug("tcp drops " + pending.channel + ": " + why);
    rejected++;
    forget(pending);
    Sockets.close(pending.channel);
  }

  void close() {
    for (PendingConnection pending : pendingConnections) {
      Sockets.close(pending.channel);
    }
    pendingConnections.clear();
    listeners.close();
  }

  private void receive(SocketChannel caller) {
    if (pendingConnections.size() == capacity) {
      turnAway(pendingConnections.getFirst(), "too many callers are waiting");
    }
    PendingConnection pending = new PendingConnection(manager, this, caller);
    pendingConnections.add(pending);
    try {
      pending.greet();
    } catch (IOException e) {
      turnAway(pending, String.valueOf(e.getMessage()));
    }
  }

  private void pause(boolean wanted) {
    paused = wanted;
    for (ServerSocketChannel listener : listeners.channels()) {
      manager.watch(listener, wanted ? 0 : SelectionKey.OP_ACCEPT, this);
    }
  }
}
