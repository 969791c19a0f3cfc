package org.jbtl.btl.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.ParameterException;
import org.jbtl.mca.Parameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NicSelectorTest {
  private static final List<Nic> HOST =
      Nics.of(
          "lo 127.0.0.1/8",
          "eth0 10.1.2.3/16",
          "ib0 10.128.0.3/20",
          "docker0 172.17.0.1/16",
          "lo6 ::1/128",
          "eth6 fd00:1::3/64");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          if_include     | ''                | true  | false | lo lo6
          if_include     | ''                | false | true  | eth0 ib0 docker0 eth6
          if_include     | ''                | true  | true  | eth0 ib0 docker0 eth6 lo lo6
          if_include     | ib0,eth0          | true  | false | ib0 eth0
          if_include     | 10.0.0.0/8,eth0   | true  | true  | eth0 ib0
          if_include     | 10.0.0.0/9        | true  | true  | eth0
          if_include     | 10.128.0.3,absent | true  | true  | ib0
          if_include     | fd00::/16         | true  | true  | eth6
          if_exclude     | docker0,fd00::/8  | false | true  | eth0 ib0
          if_exclude     | docker0           | true  | false | lo lo6
          if_exclude     | lo,::1,docker0    | true  | false | eth0 ib0 eth6
          if_exclude     | 0.0.0.0/0         | false | true  | eth6
          disable_family | 6                 | true  | true  | eth0 ib0 docker0 lo
          disable_family | 4                 | true  | false | lo6
          """)
  void selects(String name, String value, boolean neighbours, boolean remote, String expected)
      throws UnavailableException {
    assertThat(selector(name, value).select(HOST, neighbours, remote))
        .extracting(Nic::name)
        .containsExactly(expected.split(" "));
  }

  @Test
  void saysWhatTheHostHasWhenNothingMatches() {
    assertThatThrownBy(() -> selector("if_include", "eht0").select(HOST, true, true))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll("btl_tcp_if_include=[eht0]", "eth0 10.1.2.3/16");
  }

  @ParameterizedTest
  @CsvSource({
    "if_include, 10.0.0.0/33",
    "if_include, 10.0.0.0/",
    "if_exclude, example.invalid/8",
    "if_exclude, ::/-1",
    "disable_family, 5"
  })
  void refusesABadValue(String name, String value) {
    assertThatThrownBy(() -> selector(name, value))
        .isInstanceOf(ParameterException.class)
        .hasMessageContainingAll("btl_tcp_" + name, value);
  }

  @Test
  void refusesIncludeTogetherWithExclude() {
    Parameters both =
        Parameters.defaults().with("btl_tcp_if_include", "a").with("btl_tcp_if_exclude", "b");
    assertThatThrownBy(() -> new NicSelector(both)).hasMessageContaining("set only one");
  }

  private static NicSelector selector(String name, String value) {
    return new NicSelector(Parameters.defaults().with("btl_tcp_" + name, value));
  }
}
