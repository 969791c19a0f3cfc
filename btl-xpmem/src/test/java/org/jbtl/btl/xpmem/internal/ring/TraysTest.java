package org.jbtl.btl.xpmem.internal.ring;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Random;
import org.jbtl.mpool.internal.Raw;
import org.junit.jupiter.api.Test;

class TraysTest {
  private static final int CAPACITY = 128 * 1024;
  private static final int LENGTH = 4096;

  private record Sent(int tag, int length, byte filler) {}

  private static final class Rank {
    final ArrayDeque<Sent> sent = new ArrayDeque<>();
    final RingWriter writer;
    final RingReader reader;

    Rank(MemorySegment outgoing, MemorySegment incoming) {
      Trays trays = new Trays();
      writer = new RingWriter(outgoing.address(), CAPACITY, trays);
      reader = new RingReader(incoming.address(), CAPACITY, trays);
    }

    long send() {
      long address = writer.claim(0, LENGTH, 0);
      writer.publish();
      return address;
    }

    long receive() {
      long header = reader.peek();
      long address = reader.payload(header);
      reader.consume(header);
      return address;
    }
  }

  private final MemorySegment there = Arena.ofAuto().allocate(RingLayout.bytes(CAPACITY), 128);
  private final MemorySegment back = Arena.ofAuto().allocate(RingLayout.bytes(CAPACITY), 128);
  private final Rank first = new Rank(there, back);
  private final Rank second = new Rank(back, there);

  @Test
  void anAnswerTravelsWhereTheLastMessageLay() {
    long address = first.send();
    assertThat(second.receive()).isEqualTo(address);
    assertThat(second.send()).isEqualTo(address);
    assertThat(first.receive()).isEqualTo(address);
    assertThat(isInTray(address, LENGTH)).isTrue();
  }

  @Test
  void aTrayCarriesOnlyWhatFitsItWhenTheRingsDifferInSize() {
    int wide = 1024 * 1024;
    int length = 40_000;
    MemorySegment wideRing = Arena.ofAuto().allocate(RingLayout.bytes(wide), 128);
    Trays trays = new Trays();
    RingWriter writer = new RingWriter(wideRing.address(), wide, trays);
    RingReader reader = new RingReader(back.address(), CAPACITY, trays);
    long wideTrays = wideRing.address() + RingLayout.RECORDS + wide;
    assertThat(writer.claim(0, length, 0))
        .isBetween(wideTrays, wideRing.address() + wideRing.byteSize() - length);
    assertThat(writer.claim(0, RingLayout.MOST_IN_TRAY + 1, 0))
        .isBetween(wideRing.address(), wideTrays);

    long narrowTray = second.send();
    reader.consume(reader.peek());
    assertThat(writer.claim(0, LENGTH, 0)).isEqualTo(narrowTray);
    assertThat(writer.claim(0, length, 0)).isBetween(wideRing.address(), wideTrays);
  }

  @Test
  void aRankWithNoTrayLeftUsesTheRing() {
    for (int i = 0; i < RingLayout.trays(CAPACITY); i++) {
      assertThat(isInTray(first.send(), LENGTH)).isTrue();
    }
    assertThat(isInTray(first.send(), LENGTH)).isFalse();
  }

  @Test
  void bothDirectionsBehaveAsQueuesEvenWhenAHandlerAnswersBeforeItHasRead() {
    Random random = new Random(1);
    int inTrays = 0;
    for (int step = 0; step < 60_000; step++) {
      Rank rank = random.nextBoolean() ? first : second;
      if (random.nextInt(5) < 2) {
        offer(random, rank);
        continue;
      }
      long header = rank.reader.peek();
      Sent expected = (rank.equals(first) ? second : first).sent.poll();
      if (expected == null) {
        assertThat(header).isEqualTo(RingReader.EMPTY);
        rank.writer.prepare();
        continue;
      }
      if (random.nextInt(4) == 0) {
        offer(random, rank);
      }
      long payload = rank.reader.payload(header);
      assertThat(RingLayout.tag(header)).isEqualTo(expected.tag);
      assertThat(RingLayout.length(header)).isEqualTo(expected.length);
      MemorySegment wanted = MemorySegment.ofArray(new byte[expected.length]).fill(expected.filler);
      assertThat(Raw.ALL.asSlice(payload, expected.length).mismatch(wanted)).isEqualTo(-1);
      inTrays += isInTray(payload, expected.length) ? 1 : 0;
      rank.reader.consume(header);
    }
    assertThat(inTrays).isGreaterThan(2000);
  }

  @Test
  void aRecordCanNameOnlyATrayThatThePeerHolds() {
    Random random = new Random(2);
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
      RingReader victim = new Rank(back, there).reader;
      int seen = 0;
      for (long at = RingLayout.RECORDS; ; at = RingLayout.recordEnd(at, 0, 0)) {
        int tray = random.nextInt(1 << random.nextInt(5));
        int length = random.nextInt(1 << random.nextInt(17));
        there.set(
            JAVA_LONG,
            at,
            RingLayout.header(RingLayout.FIRST_STAMP, 0, RingLayout.inTray(tray, length)));
        long header = victim.peek();
        boolean held = tray % 2 == 0 && tray / 2 < RingLayout.trays(CAPACITY);
        if (!held || (seen >> tray & 1) != 0 || length > RingLayout.trayBytes(CAPACITY)) {
          assertThat(header).isEqualTo(RingReader.CORRUPT);
          break;
        }
        assertThat(isInTray(victim.payload(header), length)).isTrue();
        victim.consume(header);
        seen |= 1 << tray;
        accepted++;
      }
    }
    assertThat(accepted).isGreaterThan(1000);
  }

  private static void offer(Random random, Rank rank) {
    int length = random.nextInt(1 + (RingLayout.maxMessage(CAPACITY) >> random.nextInt(8)));
    Sent message = new Sent(random.nextInt(256), length, (byte) random.nextInt());
    long address = rank.writer.claim(message.tag, length, random.nextInt(2));
    if (address == RingWriter.FULL) {
      return;
    }
    Raw.ALL.asSlice(address, length).fill(message.filler);
    if (random.nextInt(10) > 0) { // or else the claim is abandoned
      rank.writer.publish();
      rank.sent.add(message);
    }
  }

  private boolean isInTray(long address, int length) {
    return isInTray(there, address, length) || isInTray(back, address, length);
  }

  private static boolean isInTray(MemorySegment ring, long address, int length) {
    long offset = address - ring.address();
    return offset >= RingLayout.RECORDS + CAPACITY && offset + length <= ring.byteSize();
  }
}
