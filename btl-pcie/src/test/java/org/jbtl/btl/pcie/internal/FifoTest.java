package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.Random;
import org.jbtl.btl.BtlException;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An writer and an reader, on two areas of plain memory. */
class FifoTest {
  private static final AreaLayout LAYOUT = new AreaLayout(8, 1024);
  private static final int LONGEST = LAYOUT.longestMessage();

  private final Arena arena = Arena.ofConfined();
  private final MemorySegment senders = arena.allocate(LAYOUT.bytes(), 64);
  private final MemorySegment receivers = arena.allocate(LAYOUT.bytes(), 64);
  private final ArrayDeque<byte[]> inFlight = new ArrayDeque<>();
  private FifoWriter writer;
  private FifoReader reader;

  @AfterEach
  void free() {
    arena.close();
  }

  @Test
  void theBytesOnTheLinkAreFixed() {
    start(0x10);
    send(new byte[] {(byte) 0xAA, (byte) 0xBB});
    send(new byte[100]);
    send(new byte[57]);
    assertThat(hex(receivers, AreaLayout.FIFO, 10)).isEqualTo("020000c8" + "10000080" + "aabb");
    assertThat(hex(receivers, AreaLayout.FIFO + 128, 10))
        .isEqualTo("390000c8" + "12000080" + "8000");
    receive();
    receive();
    assertThat(hex(senders, AreaLayout.ACKNOWLEDGEMENT, 8)).isEqualTo("02000000" + "80000000");
  }

  @Test
  void eachSideWritesOnlyTheOthersArea() {
    start(0);
    byte[] before = Rig.bytes(senders);
    while (send(Rig.random(100, inFlight.size()))) {}
    assertThat(Rig.bytes(senders)).isEqualTo(before);
    before = Rig.bytes(receivers);
    while (receive()) {}
    assertThat(Rig.bytes(receivers)).isEqualTo(before);
  }

  @Test
  void randomTrafficKeepsItsOrderAndNeverDeadlocks() {
    start(Integer.MAX_VALUE - 1000); // the stamps wrap around
    Random random = new Random(7);
    for (int step = 0; step < 50_000; step++) {
      int length = random.nextInt(random.nextBoolean() ? 64 : LONGEST + 1);
      if (random.nextInt(10) == 0) {
        writer.claim(1, length); // abandoned
      } else if (random.nextBoolean()) {
        receive();
      } else if (!send(Rig.random(length, step))) {
        assertThat(inFlight).as("messages that hold the room").isNotEmpty();
      }
      reader.audit();
    }
  }

  @Test
  void positionsWrapAroundAfterFourGibibytes() {
    AreaLayout large = new AreaLayout(4, 1 << 24);
    long near = arena.allocate(large.bytes(), 64).address();
    long far = arena.allocate(large.bytes(), 64).address();
    FifoWriter sender = new FifoWriter(large, near, far, 0, true);
    FifoReader receiver = new FifoReader(large, far, near, 0, true, large.longestMessage());
    for (int i = 0; i < 3000; i++) {
      sender.claim(0, 3_000_000).putInt(2_999_996, i);
      sender.publish();
      assertThat(receiver.open(receiver.peek()).getInt(2_999_996)).isEqualTo(i);
      receiver.consume();
    }
  }

  @Test
  void corruptLengthsOffsetsStampsAndAcknowledgementsAreRefused() {
    start(0);
    while (send(new byte[100])) {}
    long header = reader.peek();
    assertThatThrownBy(() -> reader.open(header + LONGEST)).hasMessageContaining("length 356");
    for (long offset : new long[] {-64, 64, 1024, 1L << 32}) {
      AreaLayout.write(receivers.address() + AreaLayout.FIFO + 8, offset);
      assertThatThrownBy(() -> reader.open(header)).hasMessageContaining("offset " + offset);
    }
    AreaLayout.write(receivers.address() + AreaLayout.FIFO, header + (5L << 32));
    assertThatThrownBy(reader::audit).hasMessageContaining("out of sequence");
    for (long acknowledgement : new long[] {9, -1, 1088L << 32}) {
      AreaLayout.write(senders.address(), acknowledgement);
      assertThatThrownBy(() -> writer.claim(0, 0)).hasMessageContaining("not in flight");
    }
  }

  @Test
  void noCorruptionLeadsOutsideAnArea() {
    Random random = new Random(20);
    int refusals = 0;
    for (int trial = 0; trial < 3000; trial++) {
      start(random.nextInt());
      try {
        for (int step = 0; step < 100; step++) {
          fuzzStep(random);
        }
      } catch (BtlException refused) {
        assertThat(refused.reason()).isEqualTo(BtlException.Reason.PROTOCOL);
        refusals++;
      }
    }
    assertThat(refusals).isBetween(500, 2999);
  }

  private void fuzzStep(Random random) {
    Span room = writer.claim(random.nextInt(256), random.nextInt(LONGEST + 1));
    if (room != null) {
      assertWithinReceivers(room);
      writer.publish();
    }
    if (random.nextInt(20) == 0) {
      boolean entry = random.nextBoolean();
      long at =
          entry
              ? AreaLayout.FIFO + 64L * random.nextInt(8) + random.nextInt(16)
              : random.nextInt(8);
      (entry ? receivers : senders).set(ValueLayout.JAVA_BYTE, at, (byte) random.nextInt());
    }
    long header = reader.peek();
    if (header == FifoReader.EMPTY) {
      reader.audit();
    } else if (random.nextInt(4) > 0) {
      assertWithinReceivers(reader.open(header));
      reader.consume();
    }
  }

  private void assertWithinReceivers(Span span) {
    long offset = span.address() - receivers.address();
    if (offset < AreaLayout.FIFO
        || span.size() > LONGEST
        || offset + span.size() > LAYOUT.bytes()) {
      throw new AssertionError(span.size() + " bytes at offset " + offset);
    }
  }

  private void start(int salt) {
    LAYOUT.clear(senders.address());
    LAYOUT.clear(receivers.address());
    writer = new FifoWriter(LAYOUT, senders.address(), receivers.address(), salt, false);
    reader = new FifoReader(LAYOUT, receivers.address(), senders.address(), salt, false, LONGEST);
  }

  private boolean send(byte[] message) {
    Span room = writer.claim(200, message.length);
    if (room != null) {
      Span.copy(Span.of(message), 0, room, 0, message.length);
      writer.publish();
      inFlight.addLast(message);
    }
    return room != null;
  }

  private boolean receive() {
    long header = reader.peek();
    assertThat(header == FifoReader.EMPTY).isEqualTo(inFlight.isEmpty());
    if (header != FifoReader.EMPTY) {
      assertThat(AreaLayout.tagOf(header)).isEqualTo(200);
      assertThat(Rig.bytes(reader.open(header).segment())).isEqualTo(inFlight.removeFirst());
      reader.consume();
    }
    return header != FifoReader.EMPTY;
  }

  private static String hex(MemorySegment area, long offset, int length) {
    return HexFormat.of().formatHex(Rig.bytes(area.asSlice(offset, length)));
  }
}
