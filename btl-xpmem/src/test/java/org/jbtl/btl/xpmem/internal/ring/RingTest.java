package org.jbtl.btl.xpmem.internal.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jbtl.mpool.internal.Raw;
import org.junit.jupiter.api.Test;

class RingTest {
  private static final int CAPACITY = 1024;

  private final MemorySegment guarded =
      Arena.ofAuto().allocate(RingLayout.bytes(2 * CAPACITY), 128).fill((byte) -1);
  private final MemorySegment memory =
      guarded.asSlice(0, RingLayout.bytes(CAPACITY)).fill((byte) 0);
  private final RingWriter writer = new RingWriter(memory.address(), CAPACITY, new Trays());
  private final RingReader reader = new RingReader(memory.address(), CAPACITY, new Trays());

  private record Sent(int tag, int length, long word) {}

  @Test
  void behavesAsAQueueEvenWhenPayloadsLookLikeFutureHeaders() {
    Random random = new Random(1);
    ArrayDeque<Sent> model = new ArrayDeque<>();
    int delivered = 0;
    for (int step = 0; step < 200_000; step++) {
      if (random.nextBoolean()) {
        offer(random, model);
        continue;
      }
      if (random.nextInt(3) == 0) {
        writer.prepare();
      }
      long header = reader.peek();
      Sent expected = model.poll();
      if (expected == null) {
        assertThat(header).isEqualTo(RingReader.EMPTY);
        continue;
      }
      long lastWord =
          expected.length < 8
              ? expected.word
              : Raw.getLong(reader.payload(header) + (expected.length & -8) - 8);
      assertThat(new Sent(RingLayout.tag(header), RingLayout.length(header), lastWord))
          .isEqualTo(expected);
      reader.consume(header);
      delivered++;
    }
    assertThat(delivered).isGreaterThan(50_000);
  }

  @Test
  void anIdleWriterTouchesAsManyLinesAheadAsItHasJustWritten() {
    memory.asSlice(RingLayout.RECORDS + Long.BYTES).fill((byte) -1);
    writer.claim(0, 256 - RingLayout.HEADER_BYTES, 0);
    writer.publish();
    writer.prepare();
    writer.prepare();

    MemorySegment records = memory.asSlice(RingLayout.RECORDS);
    assertThat(records.asSlice(8, 248).toArray(ValueLayout.JAVA_BYTE)).containsOnly(-1);
    assertThat(records.asSlice(264, 56).toArray(ValueLayout.JAVA_BYTE)).containsOnly(-1);
    assertThat(records.asSlice(320, 256).toArray(ValueLayout.JAVA_BYTE)).containsOnly(0);
    assertThat(records.asSlice(576).toArray(ValueLayout.JAVA_BYTE)).containsOnly(-1);
  }

  @Test
  void aBurstThatFollowsABurstTouchesItsLinesFirst() {
    int capacity = 16 * 1024;
    MemorySegment ring = Arena.ofAuto().allocate(RingLayout.bytes(capacity), 128);
    RingWriter bursts = new RingWriter(ring.address(), capacity, new Trays());
    for (int i = 0; i < 64; i++) {
      bursts.claim(0, 8, 0);
      bursts.publish();
    }
    bursts.prepare();
    MemorySegment ahead = ring.asSlice(RingLayout.RECORDS + 2048, 2048).fill((byte) -1);

    bursts.claim(0, 8, 1);

    for (int line = 1; line < 32; line++) {
      assertThat(ahead.get(ValueLayout.JAVA_LONG, 64L * line)).isEqualTo(line < 16 ? 0 : -1);
    }
  }

  @Test
  void shortMessagesShareALineUnlessTheyAnswer() {
    long first = memory.address() + RingLayout.RECORDS + RingLayout.HEADER_BYTES;
    List<Long> offsets = new ArrayList<>();
    for (int arrivals : new int[] {0, 0, 1, 2, 2, -5, -5}) {
      offsets.add(writer.claim(0, 24, arrivals) - first);
      writer.publish();
    }
    assertThat(offsets).containsExactly(0L, 32L, 64L, 128L, 192L, 224L, 256L);
  }

  @Test
  void aCorruptHeaderNeverLeadsOutsideTheRing() {
    Random random = new Random(2);
    long end = memory.address() + memory.byteSize();
    int accepted = 0;
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
      for (long at = RingLayout.RECORDS; at < memory.byteSize(); at += 32) {
        int lap = random.nextInt(40) / 39;
        int length =
            random.nextInt(8) == 0 ? RingLayout.PADDING : random.nextInt(1 << random.nextInt(25));
        memory.set(
            ValueLayout.JAVA_LONG,
            at,
            RingLayout.header(
                RingLayout.FIRST_STAMP + lap * RingLayout.STAMP_STEP + random.nextInt(2),
                random.nextInt(256),
                length));
      }
      RingReader victim = new RingReader(memory.address(), CAPACITY, new Trays());
      long header = victim.peek();
      for (; header >= 0; header = victim.peek(), accepted++) {
        assertThat(victim.payload(header) + RingLayout.length(header))
            .isBetween(memory.address(), end);
        assertThat(RingLayout.length(header)).isLessThanOrEqualTo(RingLayout.maxMessage(CAPACITY));
        victim.consume(header);
      }
      refused += header == RingReader.CORRUPT ? 1 : 0;
    }
    assertThat(Math.min(accepted, refused)).isGreaterThan(1000);
  }

  @Test
  void aReaderThatClaimsTooMuchDoesNotLeadTheWriterOutsideTheRing() {
    Random random = new Random(3);
    for (int i = 0; i < 10_000; i++) {
      memory.set(ValueLayout.JAVA_LONG, RingLayout.CONSUMED, random.nextLong());
      writer.prepare();
      int length = random.nextInt(RingLayout.maxMessage(CAPACITY) + 1);
      long address = writer.claim(0, length, random.nextInt(2));
      if (address != RingWriter.FULL) {
        assertThat(address + length)
            .isBetween(memory.address(), memory.address() + memory.byteSize());
        writer.publish();
      }
    }
    assertThat(guarded.asSlice(memory.byteSize()).toArray(ValueLayout.JAVA_BYTE)).containsOnly(-1);
  }

  private void offer(Random random, ArrayDeque<Sent> model) {
    int tag = random.nextInt(256);
    int length = random.nextInt((RingLayout.maxMessage(CAPACITY) >> random.nextInt(4)) + 1);
    long address = writer.claim(tag, length, random.nextInt(2));
    if (address == RingWriter.FULL) {
      return;
    }
    int stamp = RingLayout.stamp(memory.get(ValueLayout.JAVA_LONG, RingLayout.RECORDS));
    long forged = RingLayout.header(stamp + random.nextInt(3 * RingLayout.STAMP_STEP), 7, 8);
    for (int at = 0; at + 8 <= length; at += 8) {
      Raw.putLong(address + at, forged);
    }
    if (random.nextInt(10) > 0) { // or else the claim is abandoned
      writer.publish();
      model.add(new Sent(tag, length, forged));
    }
  }
}
