package org.jbtl.cli.info;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class JsonTest {
  record Sample(String text, Object nothing, List<Object> some, List<Object> none) {}

  @Test
  void nestsAndEscapes() {
    assertThat(Json.of(new Sample("\"a\\b\"\né", null, List.of(1L << 40, true), List.of())))
        .isEqualTo(
            """
            {
              "text": "\\"a\\\\b\\"\\u000a\\u00e9",
              "nothing": null,
              "some": [
                1099511627776,
                true
              ],
              "none": []
            }\
            """);
  }
}
