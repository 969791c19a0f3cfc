package org.jbtl.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.IntUnaryOperator;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.mpool.Span;

/** A numbered stream of messages each way, of which every byte, tag and position is checked. */
final class Traffic {
  /** The ways to send. */
  enum Way {
    CLAIM,
    CLAIM_COMMIT_LATER,
    INLINE,
    FRAGMENT,
    FRAGMENT_WITH_BODY;

    static Way pick(int index) {
      return values()[index % values().length];
    }
  }

  private static final int[] TAGS = {0, 1, Endpoint.MAX_TAG};

  final Outcomes outcomes;
  private final Rank rank;
  private final IntUnaryOperator lengthOf;
  private int sent;
  private int received;

  /** Sets the handlers and waits until the peer has done so. */
  Traffic(Rank rank, IntUnaryOperator lengthOf) {
    this.rank = rank;
    this.lengthOf = lengthOf;
    this.outcomes = new Outcomes(rank);
    for (int tag : TAGS) {
      rank.module.onMessage(tag, (from, message) -> check(tag, from, message));
    }
    rank.barrier();
  }

  /** Checks that messages still flow both ways. */
  static void assertWorks(Rank rank) {
    Traffic traffic = new Traffic(rank, number -> 100);
    traffic.send(Way.INLINE, Memory.BYTES);
    traffic.drain(1);
    rank.barrier();
  }

  int sent() {
    return sent;
  }

  int received() {
    return received;
  }

  void send(Way way, Memory kind) {
    Span source = nextSource(kind);
    rank.await("room to send", () -> trySend(way, source));
  }

  boolean trySend(Way way) {
    return trySend(way, nextSource(Memory.BYTES));
  }

  void drain(int expected) {
    rank.await("messages", () -> received >= expected);
    outcomes.awaitSuccess();
    assertEquals(expected, received, "messages received");
  }

  /** Takes the next message without progress, and returns whether one was to be seen. */
  boolean takePeeked() {
    int tag = rank.peer.peek();
    if (tag == Endpoint.NOTHING) {
      return false;
    }
    assertEquals(tag, rank.peer.peek(), "the tag at a second look");
    check(tag, rank.peer, rank.peer.peeked());
    rank.peer.take();
    return true;
  }

  private Span nextSource(Memory kind) {
    return rank.allocate(kind, Bytes.pattern(rank.me(), sent, lengthOf.applyAsInt(sent)));
  }

  /** The source is overwritten as soon as the contract gives it back. */
  private boolean trySend(Way way, Span source) {
    int tag = TAGS[sent % TAGS.length];
    boolean accepted =
        switch (way) {
          case CLAIM, CLAIM_COMMIT_LATER -> claim(tag, source, way == Way.CLAIM);
          case INLINE -> rank.peer.sendInline(tag, source);
          case FRAGMENT -> sendFragment(tag, source, (int) source.size());
          case FRAGMENT_WITH_BODY ->
              sendFragment(tag, source, (int) Math.min(source.size(), sent % 20));
        };
    if (accepted) {
      sent++;
      if (way != Way.FRAGMENT_WITH_BODY) {
        Bytes.fill(source, -1);
      }
    }
    return accepted;
  }

  private boolean claim(int tag, Span source, boolean now) {
    Span room = rank.peer.claim(tag, (int) source.size());
    if (room == null) {
      return false;
    }
    assertTrue(room.isNative(), "claimed room is native memory");
    assertEquals(source.size(), room.size(), "the length of claimed room");
    Span.copy(source, 0, room, 0, source.size());
    if (now) {
      rank.peer.commit();
    } else {
      rank.peer.commitLater();
    }
    return true;
  }

  private boolean sendFragment(int tag, Span source, int head) {
    Convertor body = new Convertor().prepare(source, head, source.size() - head);
    Fragment fragment = rank.module.prepareSource(body, head, Long.MAX_VALUE);
    if (fragment == null) {
      return false;
    }
    Span.copy(source, 0, fragment.data(), 0, head);
    int before = outcomes.pending();
    rank.peer.send(tag, fragment, outcomes.next(() -> Bytes.fill(source, -1)));
    assertEquals(before + 1, outcomes.pending(), "a completion ran inside send");
    return true;
  }

  private void check(int tag, Endpoint from, Span message) {
    int number = received++;
    assertEquals(rank.peer, from, "the sender");
    assertEquals(TAGS[number % TAGS.length], tag, "the tag of message " + number);
    assertTrue(message.isNative(), "a message is delivered in native memory");
    byte[] expected = Bytes.pattern(rank.other(), number, lengthOf.applyAsInt(number));
    Bytes.assertHolds(expected, message, "message " + number);
  }
}
