package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jbtl.btl.Job;
import org.jbtl.btl.internal.Log;

/**
 * Accepts callers, and bounds how many may stay unproven and for how long. Guarded by the steward's
 * lock.
 */
final class Reception implements Steward.Watcher {
  private static final int ROOM_FOR_STRANGERS = 256;
  private static final int ACCEPTS_PER_TURN = 16;

  private final Steward steward;
  private final Listeners listeners;
  private final SequencedSet<Visit> visits = new LinkedHashSet<>();
  private final int capacity;
  private final long patienceMillis;
  private boolean paused = true;
  private boolean warned;
  private volatile long turnedAway;

  Reception(Steward steward, Listeners listeners, Job job) {
    this.steward = steward;
    this.listeners = listeners;
    this.capacity = ROOM_FOR_STRANGERS + 2 * job.peers().size();
    this.patienceMillis = 1000L * job.parameters().get(TcpParameters.AUTH_TIMEOUT);
  }

  /** Returns how many callers were dropped unproven. Any thread may ask. */
  long turnedAway() {
    return turnedAway;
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
    while (!visits.isEmpty() && steward.now() - visits.getFirst().arrivedAt > patienceMillis) {
      turnAway(visits.getFirst(), "it stayed silent");
    }
  }

  void forget(Visit visit) {
    visits.remove(visit);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // written under the steward's lock
  void turnAway(Visit visit, String why) {
    Log.debug("tcp drops " + visit.channel + ": " + why);
    turnedAway++;
    visits.remove(visit);
    Sockets.close(visit.channel);
  }

  void close() {
    for (Visit visit : visits) {
      Sockets.close(visit.channel);
    }
    visits.clear();
    listeners.close();
  }

  private void receive(SocketChannel caller) {
    if (visits.size() == capacity) {
      turnAway(visits.getFirst(), "too many callers are waiting");
    }
    Visit visit = new Visit(steward, this, caller);
    visits.add(visit);
    try {
      visit.greet();
    } catch (IOException e) {
      turnAway(visit, String.valueOf(e.getMessage()));
    }
  }

  private void pause(boolean wanted) {
    paused = wanted;
    for (ServerSocketChannel listener : listeners.channels()) {
      steward.watch(listener, wanted ? 0 : SelectionKey.OP_ACCEPT, this);
    }
  }
}
