package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

/** How many messages one progress delivers. */
class BatchTest {
  @Test
  void aHandlerEndsItsOwnBatchAndNeverTheNext() {
    for (int last = 0; last < 40; last++) {
      int ending = last;
      try (Pair pair = new Pair()) {
        List<Integer> delivered = new ArrayList<>();
        pair.ranks[1].onMessage(
            1,
            (from, message) -> {
              delivered.add(message.getInt(0));
              if (message.getInt(0) == ending) {
                from.endBatch();
              }
            });
        for (int i = 0; i < ending + 3; i++) {
          assertThat(pair.from(0).sendInline(1, Span.of(new int[] {i}))).isTrue();
        }
        while (!delivered.contains(ending)) {
          assertThat(pair.ranks[1].progress()).isPositive();
        }
        assertThat(delivered).hasSize(ending + 1);
        pair.ranks[1].progress();
        assertThat(delivered).hasSize(ending + 3).isSorted();
      }
    }
  }
}
