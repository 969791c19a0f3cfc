package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.btl.efa.internal.Provider.RXM_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.junit.jupiter.api.Test;

/** Sends bytes of the test's choosing through real libfabric to a module's frame parser. */
class FrameFuzzTest {
  private static final int WINDOW = 8;

  @Test
  void aMessageFromAnotherJobIsDropped() throws Exception {
    try (Pair ours = new Pair(RXM_1);
        Pair theirs = new Pair(RXM_1)) {
      // The other job's peer is gone, and ours now has its endpoint name.
      byte[] reused = cardOf(ours.far.ownAddress, theirs.far.ownAddress.token());
      Peer peer = theirs.toFar.peer();
      theirs.near.removePeer(theirs.toFar);
      EfaEndpoint stray = (EfaEndpoint) theirs.near.addPeer(peer, reused);
      assertThat(stray.sendInline(Pair.TAG, Pair.memory(8))).isTrue();
      ours.await(
          () -> theirs.near.progress() >= 0 && ours.far.counters().get("foreign_frames") == 1);
      theirs.near.removePeer(stray);
      ours.assertWorks();
      assertThat(ours.received).containsExactly(42L);
    }
  }

  @Test
  void garbageIsDroppedWithoutDisturbingThePeer() throws Exception {
    Random random = new Random(1);
    try (Pair pair = new Pair(RXM_1)) {
      int count = 2000;
      for (int i = 0; i < count; i++) {
        Slot slot = garbage(pair, random);
        if (random.nextBoolean()) { // the right token, from a rank that is no peer
          Raw.putLong(
              slot.buffer, Frame.route(pair.far.ownAddress.token(), random.nextInt(1, 1 << 16)));
        }
        sendRaw(pair, slot, random.nextInt(random.nextBoolean() ? 40 : 600));
      }
      pair.await(() -> pair.far.counters().get("foreign_frames") == count);
      pair.assertWorks();
      assertThat(pair.received).hasSize(1);
    }
  }

  @Test
  void aPeersMalformedFramesFailItCleanlyAndTouchNoMemory() throws Exception {
    Random random = new Random(2);
    try (Pair pair = new Pair(RXM_1, "window=" + WINDOW)) {
      Span guarded = Pair.randomMemory(4096, 3);
      byte[] before = Pair.bytesOf(guarded);
      pair.far.register(guarded, Access.READ_WRITE);
      List<Long> sizes = new ArrayList<>();
      pair.far.onMessage(Pair.TAG, (_, message) -> sizes.add(message.size()));
      // With a wrong token, the near module ignores whatever its victim answers.
      byte[] deaf = cardOf(pair.near.ownAddress, pair.near.ownAddress.token() ^ 1);
      long route = Frame.route(pair.far.ownAddress.token(), 0);
      List<Reason> endings = new ArrayList<>();
      pair.far.removePeer(pair.toNear);
      EfaEndpoint victim = (EfaEndpoint) pair.far.addPeer(pair.toNear.peer(), deaf);
      for (int i = 0; i < 5000; i++) {
        Slot slot = garbage(pair, random);
        int tag = random.nextInt(4) == 0 ? random.nextInt(230, 256) : Pair.TAG;
        int distance = random.nextInt(3) > 0 ? 0 : random.nextInt(-1, WINDOW + 2);
        if (random.nextInt(10) == 0) {
          Raw.putLong(slot.buffer, route | tag);
        } else {
          int sequence = victim.reorderBuffer.expected() + distance;
          Frame.write(slot.buffer, route, tag, random.nextInt(), sequence, random.nextInt(1 << 16));
        }
        EfaEndpoint target = victim;
        long arrivals = target.arrivals();
        sendRaw(pair, slot, random.nextInt(Frame.HEADER_BYTES, 200));
        pair.await(() -> target.arrivals() > arrivals || target.failure() != null);
        assertThat(target.unacknowledged()).isBetween(0, WINDOW);
        if (target.failure() != null) {
          endings.add(target.failure().reason());
          pair.far.removePeer(target);
          victim = (EfaEndpoint) pair.far.addPeer(target.peer(), deaf);
        }
      }
      pair.far.removePeer(victim);
      assertThat(endings).contains(Reason.PROTOCOL).isSubsetOf(Reason.PROTOCOL, Reason.CLOSED);
      assertThat(sizes).hasSizeGreaterThan(1000).allMatch(size -> size >= 0 && size < 200);
      assertThat(Pair.bytesOf(guarded)).isEqualTo(before);
      assertThat(pair.far.hardware.slabs.slots().size()).as("no slot leaks").isLessThan(200);
    }
  }

  @Test
  void aDamagedCardIsRefusedOrWithinBounds() throws Exception {
    Random random = new Random(4);
    try (Pair pair = new Pair(RXM_1)) {
      byte[] good = pair.far.address();
      int refused = 0;
      for (int i = 0; i < 20_000; i++) {
        byte[] bytes = Arrays.copyOf(good, good.length + random.nextInt(-2, 30));
        for (int flips = random.nextInt(1, 4); flips > 0; flips--) {
          bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        try {
          assertThat(EfaAddress.parse(bytes).window()).isBetween(2, Frame.MAX_WINDOW);
        } catch (UnavailableException e) {
          refused++;
        }
      }
      assertThat(refused).isBetween(1, 19_999);
    }
  }

  private static byte[] cardOf(EfaAddress module, long token) {
    return new EfaAddress(module.dialect(), module.name(), token, WINDOW, 0, 0, 0, 0, null)
        .toBytes();
  }

  /** Returns the slot that the near module would send from next, full of random bytes. */
  private static Slot garbage(Pair pair, Random random) {
    pair.await(pair.toFar.sendQueue::isIdle);
    Slot slot = pair.near.hardware.shortSlots.peek();
    for (int at = 0; at < slot.pool.capacity; at += Integer.BYTES) {
      Raw.putInt(slot.buffer + at, random.nextBoolean() ? random.nextInt() : random.nextInt(4));
    }
    return slot;
  }

  private static void sendRaw(Pair pair, Slot slot, int length) {
    pair.toFar.sendQueue.submitFrame(slot, length);
  }
}
