package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jbtl.mpool.internal.Entropy;
import org.jspecify.annotations.Nullable;

/**
 * Connects to one peer, and then watches that its host is there. Guarded by the connection
 * manager's lock.
 *
 * <p>A link is two connections along the same path. The kernel sends keep-alive probes only on a
 * connection with nothing in flight, and lets one with unacknowledged data hang for a quarter of an
 * hour. So the first, the sentinel, never carries data: the peer's kernel answers its probes
 * whatever the process is doing, and their failure means that the host or the path is gone.
 *
 * <p>If both ranks have said hello at once, the lower rank's call stands. Whatever else goes wrong
 * before the data connection is accepted leads back to {@code IDLE}, and from there to a new call.
 */
final class Connection implements ConnectionManager.Watcher {
  /** Hears from the connection manager's thread. */
  interface Owner {
    /** Takes over the data connection. */
    void onConnected(SocketChannel data);

    /** Learns that the peer cannot be reached, or no longer. */
    void onLost(String why);

    /** Gets a chance to send what the driving thread has left behind. */
    void onTick();
  }

  private enum State {
    IDLE,
    /** Calling the peer's addresses for a sentinel. */
    DIALING,
    /** Our sentinel was accepted, and our call for data is under way. */
    PAIRING,
    /** The peer's sentinel was accepted, and its call for data is awaited. */
    ADMITTED,
    UP,
    DOWN
  }

  /** The head start of each address over the next. */
  private static final long STAGGER_MILLIS = 500;

  private static final long RETRY_MILLIS = 100;
  private static final int MAX_HANG_UPS = 50;
  private static final long NEVER = Long.MAX_VALUE;

  final int rank;

  /** Whether either side has asked for it, and it is therefore ticked. */
  boolean used;

  private final ConnectionManager manager;
  private final List<Route> routes;
  private final Owner owner;
  private final List<Connector> calls = new ArrayList<>(0);
  private final List<String> failures = new ArrayList<>(0);
  private State state = State.IDLE;
  private boolean wanted;
  private int routesTried;
  private int hangUps;
  private long nextCallAt;
  private long giveUpAt = NEVER;
  private long answerDueAt = NEVER;
  private @Nullable Connector chosen;
  private @Nullable SocketChannel sentinel;
  private byte[] ticket = {};

  Connection(ConnectionManager manager, int rank, List<Route> routes, Owner owner) {
    this.manager = manager;
    this.rank = rank;
    this.routes = routes;
    this.owner = owner;
  }

  /** Starts connecting, unless that is done or under way. */
  void want() {
    wanted = true;
    if (state == State.IDLE) {
      dial();
    }
  }

  void tick() {
    long now = manager.now();
    if (state == State.UP) {
      owner.onTick();
    } else if (now > answerDueAt) {
      // The peer stopped in mid-handshake, or the path was cut. A new call tells which.
      startOver();
      giveUpAt = wanted ? now + manager.timeoutMillis / 3 : NEVER;
    } else if (state == State.IDLE && wanted && now >= nextCallAt) {
      dial();
    } else if (state == State.DIALING) {
      keepDialing(now);
    }
  }

  /** Says hello on the best call that was greeted, once better ones have had their chance. */
  void chooseCall() {
    for (int i = 0; chosen == null && i < calls.size(); i++) {
      Connector call = calls.get(i);
      if (call.isGreeted() && (i == 0 || manager.now() - call.greetedAt() > STAGGER_MILLIS)) {
        chosen = call;
        awaitAnswer();
        try {
          call.sayHello();
        } catch (IOException e) {
          onCallFailed(call, e);
          return;
        }
      }
    }
  }

  void onAnswer(Connector call, boolean accepted) {
    if (!accepted) {
      startOver();
      return;
    }
    calls.remove(call);
    hangUp();
    if (state == State.PAIRING) {
      comeUp(call.channel);
      return;
    }
    state = State.PAIRING;
    keepSentinel(call.channel);
    try {
      calls.add(new Connector(manager, this, call.route, Wire.DATA, call.nonce));
    } catch (IOException e) {
      onHangUp(call.route, e);
    }
  }

  void onCallFailed(Connector call, IOException cause) {
    if (state == State.PAIRING || (call.isGreeted() && !(cause instanceof ProtocolException))) {
      onHangUp(call.route, cause);
      return;
    }
    calls.remove(call);
    Sockets.close(call.channel);
    failures.add(call.route + ": " + cause.getMessage());
    if (call.equals(chosen)) {
      chosen = null;
      answerDueAt = NEVER;
    }
    nextCallAt = 0;
    keepDialing(manager.now());
  }

  /** Returns whether a proven caller's connection is wanted. */
  boolean accepts(byte role, byte[] nonce) {
    if (role == Wire.DATA) {
      return state == State.ADMITTED && Arrays.equals(nonce, ticket);
    }
    return switch (state) {
      case IDLE, ADMITTED -> true;
      case DIALING -> chosen == null || rank < manager.credentials.rank;
      case PAIRING, UP, DOWN -> false;
    };
  }

  /** Takes a connection that {@link #accepts} wanted, once the caller has been told so. */
  void admit(SocketChannel channel, byte role, byte[] nonce) {
    if (role == Wire.DATA) {
      comeUp(channel);
      return;
    }
    startOver();
    state = State.ADMITTED;
    ticket = nonce;
    keepSentinel(channel);
    awaitAnswer();
  }

  /** Reads the sentinel, which is ready only when it has ended. */
  @Override
  public void ready() {
    try {
      if (Objects.requireNonNull(sentinel).read(ByteBuffer.allocate(1)) >= 0) {
        return;
      }
    } catch (IOException e) {
      if (state != State.ADMITTED) {
        lose(
            "its host has stopped answering ("
                + e.getMessage()
                + "; "
                + TcpParameters.PEER_TIMEOUT
                + " is "
                + manager.timeoutMillis / 1000
                + " s)");
        return;
      }
    }
    // The peer closed it. The data connection tells the rest, after all that was sent on it.
    dropSentinel();
    if (state == State.ADMITTED) {
      startOver();
    } else if (state == State.PAIRING) {
      awaitAnswer();
    }
  }

  void lose(String why) {
    if (state != State.DOWN) {
      close();
      owner.onLost(why);
    }
  }

  void close() {
    startOver();
    state = State.DOWN;
  }

  private void dial() {
    state = State.DIALING;
    routesTried = 0;
    nextCallAt = 0;
    failures.clear();
    if (giveUpAt == NEVER) {
      giveUpAt = manager.now() + manager.timeoutMillis - STAGGER_MILLIS;
    }
    keepDialing(manager.now());
  }

  private void keepDialing(long now) {
    chooseCall();
    if (state != State.DIALING || chosen != null) {
      return;
    }
    while (routesTried < routes.size() && now >= nextCallAt) {
      Route route = routes.get(routesTried++);
      try {
        calls.add(
            new Connector(manager, this, route, Wire.SENTINEL, Entropy.bytes(Wire.NONCE_BYTES)));
        nextCallAt = now + STAGGER_MILLIS;
      } catch (IOException | UnsupportedOperationException e) {
        failures.add(route + ": " + e.getMessage());
      }
    }
    if (routesTried == routes.size()
        && (calls.isEmpty() || (now > Math.max(giveUpAt, nextCallAt) && !isAnyCallConnected()))) {
      for (Connector call : calls) {
        failures.add(call.route + ": no answer within " + TcpParameters.PEER_TIMEOUT);
      }
      lose("cannot connect: " + String.join("; ", failures));
    }
  }

  /** A call that a kernel has taken may wait for the process for ever: keep-alive watches it. */
  private boolean isAnyCallConnected() {
    for (Connector call : calls) {
      if (call.channel.isConnected()) {
        return true;
      }
    }
    return false;
  }

  /** A listener hangs up on a caller that is slow to prove itself, so that alone is no failure. */
  private void onHangUp(Route route, IOException cause) {
    if (++hangUps < MAX_HANG_UPS) {
      startOver();
    } else {
      lose("cannot connect: " + route + " keeps dropping the handshake: " + cause.getMessage());
    }
  }

  private void awaitAnswer() {
    answerDueAt = manager.now() + manager.timeoutMillis / 2;
  }

  private void keepSentinel(SocketChannel channel) {
    sentinel = channel;
    manager.watch(channel, SelectionKey.OP_READ, this);
  }

  private void comeUp(SocketChannel data) {
    state = State.UP;
    answerDueAt = NEVER;
    manager.unwatch(data);
    owner.onConnected(data);
  }

  private void startOver() {
    hangUp();
    dropSentinel();
    state = State.IDLE;
    giveUpAt = NEVER;
    nextCallAt = manager.now() + RETRY_MILLIS;
  }

  private void hangUp() {
    for (Connector call : calls) {
      Sockets.close(call.channel);
    }
    calls.clear();
    chosen = null;
    answerDueAt = NEVER;
  }

  private void dropSentinel() {
    Sockets.close(sentinel);
    sentinel = null;
  }
}
