package org.jbtl.btl.testkit;

import static org.jbtl.btl.testkit.Case.Needs.ANY_JOB;
import static org.jbtl.btl.testkit.Case.Needs.ANY_JOB_EVERYWHERE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.Layout;
import org.jbtl.btl.Limits;
import org.jbtl.btl.PlacingHandler;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.btl.testkit.Traffic.Way;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Sending and receiving. */
final class MessageCases {
  private static final int TAG = 7;
  private static final long MOST_BUFFERED_BYTES = 1L << 29;

  private MessageCases() {}

  static List<Case> all() {
    return List.of(
        new Case("messages of boundary sizes arrive intact", ANY_JOB, MessageCases::boundaries),
        new Case(
            "messages of random sizes arrive intact",
            ANY_JOB_EVERYWHERE,
            MessageCases::randomSizes),
        new Case(
            "messages keep their order however they are sent",
            ANY_JOB_EVERYWHERE,
            MessageCases::order),
        new Case("strided data is packed and unpacked", ANY_JOB, MessageCases::strided),
        new Case("a placing handler gets every body", ANY_JOB, MessageCases::placing),
        new Case(
            "exhaustion is back-pressure, and passes",
            ANY_JOB_EVERYWHERE,
            MessageCases::exhaustion),
        new Case("a message is taken or delivered, never both", ANY_JOB, MessageCases::peeking),
        new Case("a handler may send", ANY_JOB_EVERYWHERE, MessageCases::sendFromHandler),
        new Case("a handler or completion may throw", ANY_JOB, MessageCases::throwing),
        new Case("misuse is refused and sends nothing", ANY_JOB, MessageCases::misuse),
        new Case("a steady ping-pong allocates nothing", ANY_JOB, MessageCases::steadyState));
  }

  private static void boundaries(Rank rank) {
    Limits limits = rank.limits;
    int[] lengths =
        IntStream.of(
                0,
                8,
                16,
                48,
                56,
                64,
                4096,
                limits.inline(),
                limits.eager(),
                limits.pipelineFragment(),
                limits.maxSend())
            .flatMap(edge -> IntStream.of(edge - 1, edge, edge + 1))
            .filter(length -> length >= 0 && length <= limits.maxSend())
            .distinct()
            .toArray();
    int ways = Way.values().length;
    int count = lengths.length * ways;
    Traffic traffic = new Traffic(rank, number -> lengths[number / ways]);
    for (int i = 0; i < count; i++) {
      traffic.send(Way.pick(i), Memory.pick(i));
    }
    traffic.drain(count);
  }

  private static void randomSizes(Rank rank) {
    int[] lengths = new int[160];
    for (int i = 0; i < lengths.length; i++) {
      lengths[i] = rank.randomLength(rank.limits.maxSend());
    }
    long sentBefore = rank.count("bytes_sent");
    long receivedBefore = rank.count("bytes_received");
    Traffic traffic = new Traffic(rank, number -> lengths[number]);
    for (int i = 0; i < lengths.length; i++) {
      traffic.send(Way.pick(i), Memory.pick(i));
    }
    traffic.drain(lengths.length);
    long total = IntStream.of(lengths).asLongStream().sum();
    assertEquals(total, rank.count("bytes_sent") - sentBefore, "bytes_sent");
    assertEquals(total, rank.count("bytes_received") - receivedBefore, "bytes_received");
  }

  private static void order(Rank rank) {
    int count = rank.order.tiny() ? 600 : 3000;
    Traffic traffic = new Traffic(rank, number -> 4 + number * 7 % 200);
    for (int i = 0; i < count; i++) {
      traffic.send(Way.pick(rank.random.nextInt(100)), Memory.BYTES);
    }
    traffic.drain(count);
  }

  private static void strided(Rank rank) {
    int blocks = rank.limits.maxSend() / 2;
    Layout layout = Layout.strided(blocks, 5, 8);
    Span source = rank.allocate(Memory.LONGS, Bytes.pattern(rank.me(), 0, 8 * blocks));
    Span target = rank.allocate(Memory.DIRECT, 8 * blocks);
    Convertor in = new Convertor().prepare(target, 0, layout, 1, 0);
    rank.module.onMessage(TAG, (from, message) -> in.unpack(message, 4, message.size() - 4));
    rank.barrier();
    Outcomes outcomes = new Outcomes(rank);
    Convertor out = new Convertor().prepare(source, 0, layout, 1, 0);
    while (out.remaining() > 0) {
      Fragment piece =
          rank.obtain("a fragment", () -> rank.module.prepareSource(out, 4, Long.MAX_VALUE));
      rank.peer.send(TAG, piece, outcomes.next());
    }
    rank.await("the pieces", () -> in.remaining() == 0);
    outcomes.awaitSuccess();
    byte[] expected = Bytes.pattern(rank.other(), 0, 8 * blocks);
    for (int i = 0; i < expected.length; i++) {
      expected[i] = i % 8 < 5 ? expected[i] : 0;
    }
    Bytes.assertHolds(expected, target, "the unpacked data");
  }

  /** Offers a place for two bodies in three, and accepts whichever way the transport takes. */
  private static final class Placer implements PlacingHandler {
    final List<Span> bodies = new ArrayList<>();
    int arrived;

    @Override
    public int headerLength() {
      return Long.BYTES;
    }

    @Override
    public @Nullable Span place(Endpoint from, Span header, int bodyLength) {
      assertEquals(arrived, header.getLong(0), "the message to be placed");
      assertEquals(bodies.get(arrived).size(), bodyLength, "the length of the body");
      return arrived % 3 == 2 ? null : bodies.get(arrived);
    }

    @Override
    public void onPlaced(Endpoint from, Span header, int bodyLength) {
      assertEquals(arrived++, header.getLong(0), "the message that was placed");
    }

    @Override
    public void onMessage(Endpoint from, Span message) {
      assertEquals(arrived, message.getLong(0), "the message that was delivered");
      Span.copy(message, Long.BYTES, bodies.get(arrived++), 0, message.size() - Long.BYTES);
    }
  }

  private static void placing(Rank rank) {
    Placer placer = new Placer();
    int most = rank.limits.maxSend() - Long.BYTES;
    for (int i = 0; i < 16; i++) {
      placer.bodies.add(rank.allocate(Memory.DIRECT, i % 2 == 0 ? most : rank.randomLength(most)));
    }
    rank.module.onMessage(TAG, placer);
    rank.barrier();
    Outcomes outcomes = new Outcomes(rank);
    for (int i = 0; i < placer.bodies.size(); i++) {
      byte[] contents = Bytes.pattern(rank.me(), i, (int) placer.bodies.get(i).size());
      Fragment fragment = rank.obtain("a fragment", () -> rank.module.allocate(Long.BYTES));
      fragment.data().putLong(0, i);
      fragment.body().wrap(rank.allocate(Memory.DIRECT, contents));
      rank.peer.send(TAG, fragment, outcomes.next());
    }
    rank.await("the bodies", () -> placer.arrived == placer.bodies.size());
    outcomes.awaitSuccess();
    for (int i = 0; i < placer.bodies.size(); i++) {
      Span body = placer.bodies.get(i);
      Bytes.assertHolds(Bytes.pattern(rank.other(), i, (int) body.size()), body, "body " + i);
    }
  }

  private static void exhaustion(Rank rank) {
    int length = Math.min(rank.limits.inline(), 8192);
    for (int round = 0; round < 2; round++) {
      Traffic traffic = new Traffic(rank, number -> length);
      rank.quietBarrier();
      long stalls = rank.count("stalls");
      while (traffic.trySend(Way.CLAIM)) {
        assertTrue(
            (long) traffic.sent() * length < MOST_BUFFERED_BYTES,
            "a peer that takes nothing causes no back-pressure");
      }
      assertTrue(rank.count("stalls") > stalls, "the stall is counted");
      int queued = 0;
      while (queued < 20 && traffic.trySend(Way.FRAGMENT)) {
        queued++;
      }
      assertTrue(queued > 0, "send queues what the transport cannot take");
      if (rank.order.tiny()) {
        assertNull(rank.module.allocate(1), "the free lists have a limit");
      }
      int expected = (int) rank.quietExchange(traffic.sent());
      traffic.send(Way.INLINE, Memory.BYTES);
      traffic.drain(expected + 1);
      rank.barrier();
    }
  }

  private static void peeking(Rank rank) {
    int rounds = 60;
    Traffic traffic = new Traffic(rank, number -> number * 13 % 100);
    traffic.send(Way.INLINE, Memory.BYTES);
    boolean canPeek = rank.module.has(Capability.PEEK);
    assertTrue(canPeek || !traffic.takePeeked(), "a peek without the capability sees nothing");
    traffic.drain(1);
    rank.barrier();
    for (int round = 1; canPeek && round < rounds; round++) {
      rank.quietBarrier();
      assertTrue(traffic.trySend(Way.CLAIM), "room to send");
      rank.quietBarrier();
      if (round % 3 == 0) {
        assertTrue(rank.peer.peek() >= 0, "a message that has been sent is seen");
        traffic.drain(round + 1);
      } else {
        long before = rank.count("messages_received");
        assertTrue(traffic.takePeeked(), "a message that has been sent is seen");
        assertEquals(before + 1, rank.count("messages_received"), "messages_received");
      }
      assertThrows(IllegalStateException.class, rank.peer::take);
    }
  }

  private static void sendFromHandler(Rank rank) {
    int chains = 8;
    int hops = 24;
    int[] seen = {0};
    ArrayDeque<long[]> refused = new ArrayDeque<>();
    Outcomes outcomes = new Outcomes(rank);
    rank.module.onMessage(
        TAG,
        (from, message) -> {
          seen[0]++;
          long left = message.getLong(0);
          long[] reply = {left - 1, ~(left - 1)};
          Fragment fragment = left % 2 == 1 ? rank.module.allocate(0) : null;
          if (fragment != null) {
            fragment.body().wrap(reply);
            from.send(TAG, fragment, outcomes.next());
          } else if (left > 0 && !from.sendInline(TAG, Span.of(reply))) {
            refused.add(reply);
          }
          assertEquals(~left, message.getLong(8), "the message, after sending from its handler");
        });
    rank.barrier();
    for (int i = 0; i < chains; i++) {
      refused.add(new long[] {hops - 1, ~(hops - 1)});
    }
    rank.await(
        "the replies",
        () -> {
          while (!refused.isEmpty() && rank.peer.sendInline(TAG, Span.of(refused.getFirst()))) {
            refused.removeFirst();
          }
          return seen[0] == chains * hops && refused.isEmpty();
        });
    outcomes.awaitSuccess();
  }

  private static final class Deliberate extends RuntimeException {}

  private static void throwing(Rank rank) {
    int count = 12;
    int[] next = {0};
    int[] completed = {0};
    int[] thrown = {0};
    rank.module.onMessage(
        TAG,
        (from, message) -> {
          assertEquals(next[0]++, message.getInt(0), "each message is delivered once, in order");
          if (next[0] % 3 != 0) {
            throw new Deliberate();
          }
        });
    rank.quietBarrier();
    int[] sent = {0};
    BooleanSupplier done =
        () -> {
          Fragment fragment = sent[0] < count ? rank.module.allocate(Integer.BYTES) : null;
          if (fragment != null) {
            fragment.data().putInt(0, sent[0]++);
            rank.peer.send(
                TAG,
                fragment,
                failure -> {
                  assertNull(failure);
                  if (completed[0]++ % 2 == 0) {
                    throw new Deliberate();
                  }
                });
          }
          return next[0] == count && completed[0] == count;
        };
    while (!done.getAsBoolean()) {
      try {
        rank.await("messages and completions", done);
      } catch (Deliberate e) {
        thrown[0]++;
      }
    }
    assertEquals(count * 2 / 3 + count / 2, thrown[0], "exceptions that progress passed on");
    Traffic.assertWorks(rank);
  }

  private static void misuse(Rank rank) {
    Endpoint peer = rank.peer;
    int tooLong = rank.limits.maxSend() + 1;
    boolean[] reentered = {false};
    rank.module.onMessage(
        TAG,
        (from, message) -> {
          assertFalse(reentered[0], "a message that was abandoned has arrived");
          assertEquals(1, message.size(), "a message that was abandoned has arrived");
          assertThrows(IllegalStateException.class, rank.module::progress);
          reentered[0] = true;
        });
    rank.barrier();
    assertThrows(IllegalArgumentException.class, () -> peer.claim(Endpoint.MAX_TAG + 1, 0));
    assertThrows(IllegalArgumentException.class, () -> peer.claim(-1, 0));
    assertThrows(IllegalArgumentException.class, () -> peer.claim(TAG, tooLong));
    assertThrows(IllegalArgumentException.class, () -> rank.module.allocate(tooLong));
    assertThrows(IllegalStateException.class, peer::commit);
    for (int i = 0; i < 40; i++) {
      int length = Math.max(2, rank.randomLength(rank.limits.maxSend()));
      Bytes.fill(rank.obtain("room", () -> peer.claim(TAG, length)), -1);
      assertThrows(IllegalStateException.class, () -> peer.claim(TAG, 1));
      peer.abandon();
    }
    rank.await("room", () -> peer.sendInline(TAG, Span.of(new byte[1])));
    rank.await("the one message", () -> reentered[0]);
    Traffic.assertWorks(rank);
  }

  private static void steadyState(Rank rank) {
    Span word = Span.of(new long[1]);
    long[] counts = new long[2];
    rank.module.onMessage(TAG, (from, message) -> counts[1]++);
    BooleanSupplier sent = () -> rank.peer.sendInline(TAG, word);
    BooleanSupplier answered = () -> counts[1] >= counts[0];
    Allocation.assertSettlesAtNone(
        rank,
        0,
        () -> {
          rank.await("room", sent);
          counts[0]++;
          rank.await("the peer's message", answered);
        });
  }
}
