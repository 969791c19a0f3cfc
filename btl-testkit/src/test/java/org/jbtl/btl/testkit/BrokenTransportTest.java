package org.jbtl.btl.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The suite fails when it should. */
class BrokenTransportTest {
  @ParameterizedTest
  @CsvSource({
    "corrupting, boundary sizes, differ at byte 65535",
    "littering, steady ping-pong, allocates at least",
    "messages, native paths, whether native_get rose"
  })
  void aDefectFailsItsCase(String mode, String name, String complaint) {
    Subject subject =
        Subject.named("queue").parameter("btl_queue_mode", mode).expectCounters("native_get");
    Case what =
        Case.all().stream().filter(each -> each.name().contains(name)).findFirst().orElseThrow();
    RankPool ranks = new RankPool(subject, false);
    try {
      assertThatThrownBy(() -> ranks.run(what, false))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining(complaint);
    } finally {
      ranks.dismiss();
    }
  }
}
