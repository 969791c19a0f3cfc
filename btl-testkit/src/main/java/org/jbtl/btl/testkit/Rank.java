package org.jbtl.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** What one rank has at hand while it runs one case. */
final class Rank {
  /** The kinds of memory that a program may pass. */
  enum Memory {
    BYTES,
    LONGS,
    DIRECT,
    MODULE;

    static Memory pick(int index) {
      return values()[index % values().length];
    }
  }

  private static final int WAIT_SECONDS = 60;
  private static final int SPINS = 100;
  private static final long NAP_NANOS = 20_000;

  final CaseSetup order;
  final Btl btl;
  final Endpoint peer;
  final BtlModule module;
  final Limits limits;

  /** Gives the same numbers on every rank, so that each knows what the others do. */
  final SplittableRandom random;

  private final Control control;
  private final Session session;
  private final Arena arena = Arena.ofConfined();
  private final List<Registration> registrations = new ArrayList<>();
  private boolean expectsLoss;

  Rank(Control control, Session session, CaseSetup order) {
    this.control = control;
    this.session = session;
    this.order = order;
    btl = session.open(order);
    peer = btl.endpoint((order.rank() + 1) % order.size());
    module = peer.module();
    limits = module.limits();
    random = new SplittableRandom(order.seed() * 31 + order.caseName().hashCode());
    assertEquals(order.component(), module.name(), "the transport that reaches the peer");
  }

  int me() {
    return order.rank();
  }

  int other() {
    return peer.peer().rank();
  }

  /** Joins a new job, once this one is finished. */
  Rank rejoin() {
    return new Rank(control, session, order);
  }

  /** Lets waits go on when the peer's endpoint fails. */
  void expectLoss() {
    expectsLoss = true;
  }

  /** Makes progress until {@code done} is true. It allocates nothing. */
  void await(String what, BooleanSupplier done) {
    long deadline =
        System.nanoTime() + TimeUnit.SECONDS.toNanos((long) WAIT_SECONDS + order.stopSeconds());
    int idlePolls = 0;
    while (!done.getAsBoolean()) {
      BtlException failure = peer.failure();
      if (failure != null && !expectsLoss) {
        throw new AssertionError("the peer was lost while waiting for " + what, failure);
      }
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("gave up waiting for " + what);
      }
      idlePolls = btl.progress() > 0 ? 0 : idlePolls + 1;
      if (idlePolls > SPINS) {
        control.checkNotDismissed();
        // On a busy machine a sleeper gets its processor back much sooner than one who yields.
        LockSupport.parkNanos(NAP_NANOS);
      }
    }
  }

  /** Retries what back-pressure refuses. */
  <T> T obtain(String what, Supplier<@Nullable T> attempt) {
    List<T> result = new ArrayList<>(1);
    await(
        what,
        () -> {
          T value = attempt.get();
          return value != null && result.add(value);
        });
    return result.getFirst();
  }

  /** Returns what each rank contributes, making progress meanwhile. */
  List<byte[]> gather(byte[] mine) {
    control.beginGather(mine);
    await("the other ranks", control::hasNews);
    return control.endGather();
  }

  void barrier() {
    gather(new byte[0]);
  }

  /** Waits for the others without making progress, and returns what the peer contributed. */
  long quietExchange(long mine) {
    control.beginGather(ByteBuffer.allocate(Long.BYTES).putLong(mine).array());
    return ByteBuffer.wrap(control.endGather().get(other())).getLong();
  }

  /** Joins the others' {@link #gather} without making progress: with one byte, or with none. */
  void gatherQuietly(boolean mine) {
    control.beginGather(new byte[mine ? 1 : 0]);
    control.endGather();
  }

  void quietBarrier() {
    quietExchange(0);
  }

  /** Returns zeroed memory that lives until the case ends. */
  Span allocate(Memory kind, int size) {
    Object memory =
        switch (kind) {
          case BYTES -> new byte[size];
          case LONGS -> new long[Math.ceilDiv(size, Long.BYTES)];
          case DIRECT -> ByteBuffer.allocateDirect(size);
          case MODULE -> module.allocateMemory(size, arena);
        };
    return Bytes.slice(Span.of(memory), 0, size);
  }

  Span allocate(Memory kind, byte[] contents) {
    Span span = allocate(kind, contents.length);
    Span.copy(Span.of(contents), 0, span, 0, contents.length);
    return span;
  }

  /** Registers memory until the case ends, at the latest. */
  Registration register(Span memory, Access access) {
    registrations.add(module.register(memory, access));
    return registrations.getLast();
  }

  /** Returns each rank's key, as it is after a journey in a message. */
  List<RemoteKey> gatherKeys(Registration mine) {
    byte[] bytes = new byte[RemoteKey.BYTES];
    mine.key().writeTo(Span.of(bytes), 0);
    return gather(bytes).stream().map(key -> new RemoteKey().readFrom(Span.of(key), 0)).toList();
  }

  RemoteKey peerKey(Registration mine) {
    return gatherKeys(mine).get(other());
  }

  /** Returns a count of the peer's endpoint and its module together. */
  long count(String name) {
    return peer.counters().get(name) + module.counters().get(name);
  }

  /** Returns a length that needs several messages and is worth a native transfer. */
  int longLength() {
    return order.tiny() ? 13_003 : Math.max(150_001, 2 * limits.pipelineFragment() + 3);
  }

  /** Returns a length from 0 to {@code max} whose magnitude is random. */
  int randomLength(int max) {
    return Math.min(max, (int) Math.pow(max + 1.0, random.nextDouble()) - 1);
  }

  /** Closes the job now; a case that does so has no barrier after it. */
  void leave() {
    expectLoss();
    session.close();
  }

  void finish(boolean keepJob) {
    if (!arena.scope().isAlive()) {
      return;
    }
    if (!expectsLoss) {
      barrier();
      registrations.forEach(Registration::close);
      quietBarrier(); // nobody is making progress when the first one leaves
    }
    if (!keepJob) {
      session.close();
    }
    arena.close();
  }
}
