package org.jbtl.btl.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessorShareTest {
  @ParameterizedTest
  @CsvSource({
    "4, 2, 2, false",
    "1, 3, 2, true",
    "5, 2, 2, true",
    "1, 8, 8, false",
    "1, 9, 8, true"
  })
  void aQuotaIsSharedOnlyWithinItsPod(int pods, int ranksEach, int quota, boolean oversubscribed) {
    BitSet eight = BitSet.valueOf(new long[] {0xFF});
    List<ProcessorShare> all =
        IntStream.range(0, pods * ranksEach)
            .mapToObj(rank -> new ProcessorShare("kernel", "pod" + rank / ranksEach, eight, quota))
            .toList();
    assertThat(all).allMatch(share -> share.isOversubscribedAmong(all) == oversubscribed);
  }
}
