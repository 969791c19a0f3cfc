package org.jbtl.btl.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Fragment;
import org.jbtl.btl.PlacingHandler;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataPathTest {
  private static final int BODY_TAG = 2;

  @Test
  void messagesLeaveThoughTheSenderNeverRunsProgress() throws UnavailableException {
    try (Ranks ranks = new Ranks(2)) {
      Endpoint to = ranks.add(0, 1);
      ranks.add(1, 0);
      Ranks.send(to, 1);
      ranks.await(() -> ranks.heard(1).size() == 1, 1);
      to.claim(Ranks.TAG, 8).putLong(0, 2);
      to.commitLater();
      ranks.await(() -> ranks.heard(1).equals(List.of(1L, 2L)), 1);
    }
  }

  @Test
  void heldBackMessagesKeepTheirPlaceInTheOrder() throws UnavailableException {
    try (Ranks ranks = new Ranks(2)) {
      Endpoint to = ranks.add(0, 1);
      ranks.add(1, 0);
      Random random = new Random(1);
      for (long i = 0; i < 20_000; i++) {
        long word = i;
        ranks.await(
            () -> {
              Span room = to.claim(Ranks.TAG, 8 + random.nextInt(200));
              return room != null && room.putLong(0, word) != null;
            },
            0,
            1);
        if (random.nextInt(100) == 0) {
          to.commit();
        } else {
          to.commitLater();
        }
      }
      ranks.await(() -> ranks.heard(1).size() == 20_000, 0, 1);
      assertThat(ranks.heard(1)).isEqualTo(LongStream.range(0, 20_000).boxed().toList());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "32k"})
  void longBodiesGoFromPlaceToPlace(String kernelBuffer) throws UnavailableException {
    int count = 12;
    int length = 300_001;
    byte[] bytes = new byte[count * length];
    new Random(2).nextBytes(bytes);
    Span source = Span.of(Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, bytes));
    MemorySegment target = Arena.ofAuto().allocate(bytes.length);
    try (Ranks ranks = new Ranks(2, "sndbuf=" + kernelBuffer, "rcvbuf=" + kernelBuffer)) {
      Endpoint to = ranks.add(0, 1);
      Endpoint from = ranks.add(1, 0);
      ranks.module(1).onMessage(BODY_TAG, new Placer(Span.of(target), ranks.heard(1)));
      List<BtlException> outcomes = new ArrayList<>();
      for (long at = 0; at < bytes.length; at += length) {
        Fragment fragment = ranks.module(0).allocate(Long.BYTES);
        fragment.data().putLong(0, at);
        fragment.body().wrap(source, at, length);
        to.send(BODY_TAG, fragment, outcomes::add);
      }
      ranks.await(() -> outcomes.size() == count && ranks.heard(1).size() == count, 0, 1);
      assertThat(outcomes).containsOnlyNulls();
      assertThat(ranks.heard(1)).isSorted();
      assertThat(target.mismatch(source.segment())).isEqualTo(-1);
      assertThat(to.counters().get("bodies_sent_in_place")).isEqualTo(count);
      assertThat(from.counters().get("bodies_placed")).isEqualTo(count);
      assertThat(from.counters().get("bytes_received")).isEqualTo(to.counters().get("bytes_sent"));
    }
  }

  @Test
  void aBodyCannotBeFreedInFlight() throws UnavailableException {
    try (Ranks ranks = new Ranks(2, "sndbuf=16k", "rcvbuf=16k")) {
      Endpoint to = ranks.add(0, 1);
      ranks.add(1, 0);
      ranks.module(1).onMessage(BODY_TAG, (from, message) -> {});
      List<BtlException> outcomes = new ArrayList<>();
      Arena arena = Arena.ofConfined();
      Fragment fragment = ranks.module(0).allocate(0);
      fragment.body().wrap(arena.allocate(500_000));
      to.send(BODY_TAG, fragment, outcomes::add);
      assertThatIllegalStateException().isThrownBy(arena::close);
      ranks.await(() -> !outcomes.isEmpty(), 0, 1);
      assertThat(outcomes).containsOnlyNulls();
      arena.close();
    }
  }

  /** Puts each body at the offset in its header, and notes the offset. */
  private record Placer(Span target, List<Long> offsets) implements PlacingHandler {
    @Override
    public int headerLength() {
      return Long.BYTES;
    }

    @Override
    public Span place(Endpoint from, Span header, int bodyLength) {
      return new Span().wrap(target, header.getLong(0), bodyLength);
    }

    @Override
    public void onPlaced(Endpoint from, Span header, int bodyLength) {
      offsets.add(header.getLong(0));
    }

    @Override
    public void onMessage(Endpoint from, Span message) {
      throw new AssertionError("a long body was buffered");
    }
  }
}
