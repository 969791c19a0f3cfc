package org.jbtl.btl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.btl.WireModule.direct;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.WireModule.Message;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

/** Corrupts real RMA conversations, so that the damage reaches every state of both sides. */
class RmaFuzzTest {
  private static final int ROUNDS = Integer.getInteger("jbtl.fuzz.rounds", 3000);
  private static final int SIZE = 2048;
  private static final int GUARD = 64;
  private static final long[] EDGES = {
    0,
    1,
    -1,
    4,
    8,
    255,
    256,
    1023,
    1024,
    SIZE - 1,
    SIZE,
    SIZE + 1,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    Long.MAX_VALUE,
    Long.MAX_VALUE - 7,
    Long.MIN_VALUE
  };
  private static final Capability[][] KINDS = {{}, {Capability.GET}, {Capability.SEND_IN_PLACE}};
  private static final List<AtomicOperation> OPERATIONS = List.of(AtomicOperation.values());

  private final Set<Integer> corruptedTags = new HashSet<>();
  private final Set<Reason> outcomes = new HashSet<>();
  private final List<Span> untouchable = new ArrayList<>();
  private SplittableRandom random;

  @Test
  void corruptMessagesNeverCrashHangOrWriteOutOfBounds() {
    Job job =
        WireModule.jobWith(
            "rma_window", "600", "rma_write_by_read_size", "900", "rma_max_pending", "3");
    for (int seed = 0; seed < ROUNDS; seed++) {
      random = new SplittableRandom(seed);
      untouchable.clear();
      try {
        converse(WireModule.pair(job, KINDS[seed % KINDS.length]));
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder(Reason.ACCESS, Reason.PROTOCOL, Reason.CLOSED);
    assertThat(corruptedTags).hasSizeGreaterThanOrEqualTo(12);
  }

  private void converse(WireModule first) {
    List<Result> results = new ArrayList<>();
    for (WireModule side : List.of(first, first.other)) {
      Span readOnly = guarded(SIZE);
      untouchable.add(readOnly);
      RemoteKey open = inMessages(side.other.register(guarded(SIZE), Access.READ_WRITE));
      RemoteKey readable = inMessages(side.other.register(readOnly, Access.READ));
      for (int i = 0; i < 4; i++) {
        start(side.link, random.nextInt(6) == 0 ? readable : open, results);
      }
    }
    for (int step = 0; step < 80; step++) {
      WireModule side = random.nextBoolean() ? first : first.other;
      if (!side.inbox.isEmpty() && random.nextInt(10) == 0) {
        corrupt(side);
      }
      side.progress();
    }
    first.settle();
    first.closeBoth();
    for (Result result : results) {
      assertThat(result.calls).isOne();
      if (result.failure != null) {
        outcomes.add(result.failure.reason());
      }
    }
    for (Span span : untouchable) {
      for (long at = 0; at < span.size(); at += Long.BYTES) {
        if (span.getLong(at) != 0) {
          throw new AssertionError("a write outside what was opened");
        }
      }
    }
  }

  private void start(Endpoint link, RemoteKey key, List<Result> results) {
    Result result = new Result();
    int kind = random.nextInt(6);
    if (kind == 0) {
      if (link.inject(filled(16), key, 8, 1) && link.flush(result)) {
        results.add(result);
      }
      return;
    }
    results.add(result);
    Transfer transfer = link.newTransfer();
    if (kind == 1) {
      transfer.addLocal(guarded(8)).addRemote(key, 16, 8);
      transfer.atomic(OPERATIONS.get(random.nextInt(3)), -1, 0, result);
      return;
    }
    for (int ranges = 1 + random.nextInt(2); ranges > 0; ranges--) {
      int length = random.nextInt(random.nextBoolean() ? 64 : SIZE);
      transfer.addLocal(filled(length)).addRemote(key, random.nextInt(SIZE - length), length);
    }
    if (kind < 4) {
      transfer.withData(1).put(result);
    } else {
      transfer.get(result);
    }
  }

  private void corrupt(WireModule side) {
    Message message = side.inbox.removeFirst();
    corruptedTags.add(message.tag());
    Span bytes = message.bytes();
    int tag = message.tag();
    long head = Math.min(bytes.size(), 200);
    long edge = EDGES[random.nextInt(EDGES.length)];
    switch (head < Long.BYTES ? 0 : random.nextInt(8)) {
      case 0 -> tag = 240 + random.nextInt(15);
      case 1 -> bytes.putLong(random.nextLong(head / 8) * 8, edge);
      case 2 -> bytes.putInt(random.nextLong(head / 4) * 4, (int) edge);
      case 3 -> bytes.putInt(random.nextInt(2) * 4L, random.nextInt(6));
      case 4 -> {
        long at = random.nextLong(head);
        bytes.putByte(at, (byte) (bytes.getByte(at) ^ 1 << random.nextInt(8)));
      }
      case 5 -> {
        bytes = filled(random.nextInt((int) bytes.size() + 64));
        Span.copy(message.bytes(), 0, bytes, 0, Math.min(bytes.size(), message.bytes().size()));
      }
      case 6 -> side.inbox.addLast(message);
      default -> {
        return; // lost
      }
    }
    side.inbox.addFirst(new Message(tag, bytes));
  }

  private static RemoteKey inMessages(Registration registration) {
    RemoteKey key = new RemoteKey().set(registration.key());
    key.detail = 0;
    return key;
  }

  private Span guarded(int size) {
    Span whole = direct(size + 2L * GUARD);
    untouchable.add(new Span().wrap(whole, 0, GUARD));
    untouchable.add(new Span().wrap(whole, GUARD + size, GUARD));
    return new Span().wrap(whole, GUARD, size);
  }

  private Span filled(int size) {
    Span span = guarded(size);
    span.segment().fill((byte) 0x55);
    return span;
  }
}
