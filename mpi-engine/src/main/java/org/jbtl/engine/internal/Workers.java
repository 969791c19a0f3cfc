package org.jbtl.engine.internal;

import java.util.Arrays;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.comm.Disconnection;
import org.jbtl.engine.internal.p2p.SendBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One rank's workers, and what they share. The first has the job's own transports, and each
 * connection to other jobs has one with its own. Thread-safe.
 */
public final class Workers {
  private final Btl btl;
  private final boolean threaded;
  private final PeerTable peers;
  private final ContextIds contextIds = new ContextIds();
  private final SendBuffer sendBuffer = new SendBuffer();
  private final ProgressThread progressThread;
  private final Worker first;
  private volatile Worker[] all;
  private final Set<Disconnection> disconnections = ConcurrentHashMap.newKeySet();
  private volatile boolean retiredAfterRecovery;
  private final Queue<Worker> retired = new ConcurrentLinkedQueue<>();
  private volatile boolean reopenable = true;

  /**
   * Takes over {@code btl}, and starts the progress thread. Only a threaded rank opens more
   * workers.
   */
  @SuppressWarnings({"this-escape", "NullAway"}) // the parts use nothing that is set after them
  public Workers(Btl btl, boolean threaded) {
    this.btl = btl;
    this.threaded = threaded;
    peers = PeerTable.ofJob(btl);
    progressThread = new ProgressThread(this);
    first = new Worker(this, peers, 0, btl.modules(), progressThread);
    all = new Worker[] {first};
    progressThread.start();
  }

  public Btl btl() {
    return btl;
  }

  public PeerTable peers() {
    return peers;
  }

  public ContextIds contextIds() {
    return contextIds;
  }

  public SendBuffer sendBuffer() {
    return sendBuffer;
  }

  public Worker first() {
    return first;
  }

  /** Returns the endings of the connections that are open, as a set that may be changed. */
  public Set<Disconnection> disconnections() {
    return disconnections;
  }

  /** Returns whether the program has dealt with a failure. */
  public boolean hasRecovered() {
    return retiredAfterRecovery
        || Arrays.stream(all).anyMatch(worker -> worker.contexts().hasRecovered());
  }

  /** Returns the open workers, in an array that the caller must not change. */
  public Worker[] all() {
    return all;
  }

  /**
   * Returns whether this rank would move a new communicator of this worker to another, which
   * connects all its members.
   */
  public boolean mayMoveFrom(Worker worker) {
    return threaded
        && reopenable
        && limit() > 1
        && worker.peers().equals(peers)
        && !btl.job().isLazy();
  }

  /** Returns the most workers that this rank chooses among. */
  public int limit() {
    return btl.job().parameters().get(MpiParameters.WORKERS);
  }

  /** Returns the worker with this index, or null if it is not open. */
  public @Nullable Worker find(int index) {
    for (Worker worker : all) {
      if (worker.index() == index && worker.peers().equals(peers)) {
        return worker;
      }
    }
    return null;
  }

  /**
   * Returns the worker with this index, which is opened if need be; or null if the transports
   * refuse.
   */
  public synchronized @Nullable Worker open(int index) {
    Worker worker = find(index);
    if (worker != null) {
      return worker;
    }
    try {
      worker = new Worker(this, peers, index, btl.reopen(), progressThread);
    } catch (UnavailableException e) {
      Log.debug("all threads share one worker: " + e.getMessage());
      reopenable = false;
      return null;
    }
    return add(worker);
  }

  /** Opens a worker for the transports of a connection, which it takes over. */
  public Worker openFor(Btl connection, ProcessGroup members) {
    return add(
        new Worker(
            this, new PeerTable(connection, members), 0, connection.modules(), progressThread));
  }

  /** Has the worker of a connection closed soon, by the progress thread. */
  public void retire(Worker worker) {
    if (worker.contexts().hasRecovered()) {
      retiredAfterRecovery = true;
    }
    retired.add(worker);
    progressThread.wake();
  }

  void closeRetired() {
    for (Worker worker = retired.poll(); worker != null; worker = retired.poll()) {
      remove(worker);
      try {
        worker.close();
      } catch (RuntimeException e) {
        Log.warn("cannot close a connection to another job: " + e);
      }
    }
  }

  private synchronized void remove(Worker worker) {
    all = Arrays.stream(all).filter(other -> !other.equals(worker)).toArray(Worker[]::new);
  }

  private synchronized Worker add(Worker worker) {
    Worker[] more = Arrays.copyOf(all, all.length + 1);
    more[all.length] = worker;
    all = more;
    progressThread.wake();
    return worker;
  }

  /** Adds a lane from a worker, whose lock the caller holds, to the same worker of a process. */
  public void connect(Worker worker, long process, BtlModule module, byte[] address)
      throws UnavailableException {
    peers.addLane(process, worker.index(), module.addPeer(peers.describe(process), address));
  }

  /** From now on peers may leave: only an operation that names one fails when it does. */
  public void beginFinalizing() {
    for (Worker worker : all) {
      worker.enter();
      worker.layer().beginFinalizing();
      worker.leave();
    }
  }

  /** Prints the counters if they were asked for, and closes the transports. */
  public void close() {
    progressThread.stop();
    if (btl.job().parameters().get(MpiParameters.PRINT_COUNTERS)) {
      CounterReport.print(this);
    }
    try {
      for (Worker worker : all) {
        if (!worker.equals(first)) {
          worker.close();
        }
      }
    } finally {
      first.close();
    }
  }

  /**
   * A thread that waits on one worker keeps its others moving, since a peer may be waiting for
   * them.
   */
  int progressOthers(Worker waitingOn) {
    int work = 0;
    for (Worker worker : all) {
      work += worker.equals(waitingOn) ? 0 : worker.progressIfOwn();
    }
    return work;
  }
}
