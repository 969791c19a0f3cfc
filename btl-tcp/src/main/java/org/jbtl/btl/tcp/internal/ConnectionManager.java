package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.Job;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/**
 * The thread that does everything off the data path: it accepts and makes connections, watches
 * sentinels, and sends what the driving thread committed but could not write. So a first message
 * leaves, and a stranger is dropped, while the program computes. It runs no handler and touches no
 * memory of the program's.
 *
 * <p>The thread holds this object's lock except while it sleeps.
 */
final class ConnectionManager implements Runnable {
  /** Reacts to a socket's readiness, on the connection manager's thread. */
  interface Watcher {
    void ready();
  }

  private static final long TICK_MILLIS = 100;

  /** A longer gap means that this process was stopped, which must not count against a peer. */
  private static final long LONGEST_STEP_NANOS = 300_000_000;

  final Credentials credentials;
  final Sockets sockets;
  final long timeoutMillis;
  private final TcpModule module;
  private final Acceptor acceptor;
  private final Selector selector;
  private final Map<Integer, Connection> byRank = new HashMap<>();

  /** The connections that have been used, by either side; the others need no tick. */
  private final List<Connection> used = new ArrayList<>();

  private final Thread thread;
  private long runningNanos;
  private long lastReading = System.nanoTime();
  private long nextTickAt;
  private @Nullable String breakdown;
  private volatile boolean closed;

  ConnectionManager(Job job, Listeners listeners, TcpModule module) throws IOException {
    this.module = module;
    credentials = new Credentials(job.id(), job.self().rank(), job.secret());
    sockets = new Sockets(job.parameters());
    timeoutMillis = 1000L * job.parameters().get(TcpParameters.PEER_TIMEOUT);
    acceptor = new Acceptor(this, listeners, job);

    selector = Selector.open();
    thread = Uninterruptible.start("jbtl-tcp", this);
  }

  /** Makes an idle connection, or returns false if the rank has one. */
  synchronized boolean add(int rank, List<Route> routes, Connection.Owner owner) {
    if (acceptor.hasProvenCallers()) {
      selector.wakeup();
    }
    return byRank.putIfAbsent(rank, new Connection(this, rank, routes, owner)) == null;
  }

  synchronized void connect(int rank) {
    Connection connection = connection(rank);
    if (connection != null && breakdown != null) {
      connection.lose(breakdown);
    } else if (connection != null) {
      connection.want();
      selector.wakeup();
    }
  }

  /** Ends a connection. Its owner hears nothing more. */
  synchronized void remove(int rank) {
    Connection connection = byRank.remove(rank);
    if (connection != null && used.remove(connection)) {
      connection.close();
      selector.wakeup(); // a registered socket is released only by its selector
    }
  }

  long rejected() {
    return acceptor.rejected();
  }

  /** Asks for a caller's rank to be added, and returns whether it may yet be. */
  boolean introduce(int rank) {
    if (module.job().isLazy()) {
      module.announceStranger(rank);
    }
    return module.job().isLazy();
  }

  /** Ends the thread and closes the listeners. Every connection has been removed. */
  void close() {
    closed = true;
    selector.wakeup();
    Uninterruptible.awaitEnd(thread);
    Sockets.close(selector);
  }

  @Override
  public void run() {
    try {
      credentials.mac();
      while (!closed) {
        turn();

        selector.select(TICK_MILLIS);
      }
    } catch (IOException | RuntimeException | Error e) {
      breakDown("the connection thread has failed: " + e);
    } finally {
      synchronized (this) {
        acceptor.close();
      }
    }
  }

  /** Returns the milliseconds for which this process has been seen to run. */
  long now() {
    return runningNanos / 1_000_000;
  }

  /** Returns a rank's connection, which is ticked from now on. */
  @Nullable Connection connection(int rank) {
    Connection connection = byRank.get(rank);
    if (connection != null && !connection.used) {
      connection.used = true;
      used.add(connection);
    }
    return connection;
  }

  void watch(SelectableChannel channel, int operations, Watcher watcher) {
    try {
      channel.register(selector, operations, watcher);
    } catch (ClosedChannelException e) {
      throw new UncheckedIOException(e);
    }
  }

  void unwatch(SelectableChannel channel) {
    channel.keyFor(selector).cancel();
  }

  private synchronized void turn() {
    long reading = System.nanoTime();
    runningNanos += Math.min(reading - lastReading, LONGEST_STEP_NANOS);
    lastReading = reading;
    if (!selector.selectedKeys().isEmpty()) {
      for (SelectionKey key : selector.selectedKeys()) {
        if (key.isValid()) {
          ((Watcher) key.attachment()).ready();
        }
      }
      selector.selectedKeys().clear();
    }
    acceptor.answerProvenCallers();
    if (now() >= nextTickAt) {
      nextTickAt = now() + TICK_MILLIS / 2;
      acceptor.tick();
      for (int i = 0; i < used.size(); i++) {
        used.get(i).tick();
      }
    }
  }

  private synchronized void breakDown(String why) {
    breakdown = why;
    for (Connection connection : byRank.values()) {
      if (connection != null) {
        connection.lose(why);
      }
    }
  }
}
