package org.jbtl.cli.check;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A checked exchange, put, get and atomic between the two ranks of a {@link Btl}, in both
 * directions.
 */
final class PairCheck {
  private static final int DATA = 1;
  private static final int CONTROL = 2;
  private static final int BYTES = 1 << 20;
  private static final int ADDITIONS = 20;
  private static final long TIMED_NANOS = 300_000_000;
  private static final int SAMPLES = 1001;
  private static final long PATIENCE_SECONDS = 60;

  private final Btl btl;
  private final Endpoint peer;
  private final ArrayDeque<byte[]> received = new ArrayDeque<>();
  private final Completion onDone = this::complete;
  private long lastHop;
  private int unfinished;

  PairCheck(Btl btl) {
    this.btl = btl;
    peer = btl.endpoint(1 - btl.rank());
    btl.onMessage(DATA, (_, message) -> lastHop = message.getLong(0));
    btl.onMessage(
        CONTROL, (_, message) -> received.add(message.segment().toArray(ValueLayout.JAVA_BYTE)));
  }

  Finding run(int rank, int partner) {
    for (int length = 0; length < peer.module().limits().maxSend(); length = 2 * length + 1) {
      require(
          Arrays.equals(exchange(pattern(btl.rank(), length)), pattern(1 - btl.rank(), length)),
          "a message of " + length + " bytes");
    }
    double micros = timeHops();
    double megabytes =
        Math.max(
            checkMemory(Arena.ofAuto().allocate(BYTES, Long.BYTES)),
            checkMemory(peer.module().allocateMemory(BYTES, Arena.ofAuto())));
    return new Finding(
        peer.module().name(),
        rank,
        partner,
        Finding.Outcome.PASSED,
        peer.device(),
        mechanism(),
        micros,
        megabytes,
        "");
  }

  /**
   * Returns the median of the last hops. Rank 0 counts upwards, and ends with a negative number.
   */
  private double timeHops() {
    Span word = Span.of(new long[1]);
    long start = System.nanoTime();
    long[] trips = new long[SAMPLES];
    int count = 0;
    for (long last = 0; last >= 0; count++) {
      long previous = last;
      long sent = System.nanoTime();
      if (btl.rank() == 0) {
        send(DATA, word.putLong(0, sent - start > 2 * TIMED_NANOS ? -1 : last + 1));
      }
      await(() -> lastHop != previous);
      last = lastHop;
      trips[count % SAMPLES] = System.nanoTime() - sent;
      require(last == previous + 1 || last == -1, "the order of messages");
      if (btl.rank() == 1) {
        send(DATA, word.putLong(0, last));
      }
    }
    Arrays.sort(trips, 0, Math.min(count, SAMPLES));
    double micros = trips[Math.min(count, SAMPLES) / 2] / 2e3;
    lastHop = 0;
    var _ = exchange(new byte[0]);
    return micros;
  }

  /** Returns the megabytes a second of rank 0's puts into such memory. */
  private double checkMemory(MemorySegment window) {
    try (Registration registration = peer.module().register(Span.of(window), Access.READ_WRITE)) {
      byte[] ownKey = new byte[RemoteKey.BYTES];
      registration.key().writeTo(Span.of(ownKey), 0);
      RemoteKey key = new RemoteKey().readFrom(Span.of(exchange(ownKey)), 0).trust();
      checkAtomics(key);
      MemorySegment source =
          Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, pattern(btl.rank(), BYTES));
      MemorySegment back = Arena.ofAuto().allocate(BYTES);
      finish(() -> peer.put(Span.of(source), key, 0, onDone));
      finish(() -> peer.get(Span.of(back), key, 0, onDone));
      require(back.mismatch(source) < 0, "a get");
      var _ = exchange(new byte[0]);
      require(window.mismatch(MemorySegment.ofArray(pattern(1 - btl.rank(), BYTES))) < 0, "a put");
      long start = System.nanoTime();
      long puts = 0;
      for (; btl.rank() == 0 && System.nanoTime() - start < TIMED_NANOS; puts++) {
        finish(() -> peer.put(Span.of(source), key, 0, onDone));
      }
      double megabytes = 1e3 * puts * BYTES / (System.nanoTime() - start);
      var _ = exchange(new byte[0]);
      return megabytes;
    }
  }

  private void checkAtomics(RemoteKey key) {
    Span fetched = Span.of(new long[1]);
    for (int i = 0; i < ADDITIONS; i++) {
      finish(
          () -> {
            Transfer transfer = peer.newTransfer();
            if (transfer != null) {
              transfer
                  .addLocal(fetched)
                  .addRemote(key, 0, Long.BYTES)
                  .atomic(AtomicOperation.FETCH_ADD, 3, 0, onDone);
            }
            return transfer != null;
          });
      require(fetched.getLong(0) == 3L * i, "a fetch-and-add");
    }
  }

  private String mechanism() {
    List<String> operations =
        Stream.of("put", "get", "atomic")
            .filter(name -> peer.counters().get("native_" + name) > 0)
            .toList();
    List<String> copies =
        Stream.of("mapped", "xpmem", "cma")
            .filter(name -> peer.counters().get(name + "_bytes") > 0)
            .toList();
    return operations.isEmpty()
        ? "messages"
        : "native "
            + String.join(", ", operations)
            + (copies.isEmpty() ? "" : " (" + String.join(", ", copies) + ")");
  }

  private byte[] exchange(byte[] mine) {
    send(CONTROL, Span.of(mine));
    await(() -> !received.isEmpty());
    return received.removeFirst();
  }

  private void send(int tag, Span message) {
    await(() -> peer.sendInline(tag, message));
  }

  private void finish(BooleanSupplier start) {
    unfinished++;
    await(start);
    await(() -> unfinished == 0);
  }

  private void complete(@Nullable BtlException failure) {
    unfinished--;
    if (failure != null) {
      throw failure;
    }
  }

  private void await(BooleanSupplier done) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    btl.await(
        () -> {
          if (System.nanoTime() - deadline > 0) {
            throw new IllegalStateException("nothing came for " + PATIENCE_SECONDS + " s");
          }
          return done.getAsBoolean();
        });
  }

  private static void require(boolean holds, String what) {
    if (!holds) {
      throw new IllegalStateException("wrong data in " + what);
    }
  }

  private static byte[] pattern(int rank, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(2L * length + rank).nextBytes(bytes);
    return bytes;
  }
}
