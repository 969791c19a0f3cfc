package org.jbtl.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.jbtl.btl.Peer;
import org.junit.jupiter.api.Test;

class CheckCommandTest {
  @Test
  void everyHostIsPairedWithinItselfAndWithAnother() {
    String hosts = "aaabcc";
    List<Peer> peers =
        IntStream.range(0, hosts.length())
            .mapToObj(rank -> new Peer(rank, "" + hosts.charAt(rank), rank, false, false))
            .toList();
    assertThat(
            IntStream.range(0, peers.size()).mapToObj(rank -> CheckCommand.partners(peers, rank)))
        .containsExactly(
            List.of(1, 3, 4),
            List.of(0, -1, -1),
            List.of(-1, -1, -1),
            List.of(-1, 0, -1),
            List.of(5, -1, 0),
            List.of(4, -1, -1));
  }

  @Test
  void oneRanksFailureFailsThePair() {
    CheckReport report =
        new CheckReport(
            List.of(new Peer(0, "a", 1, true, true), new Peer(1, "b", 1, false, false)));
    report.add(new Finding("efa", 0, 1, Finding.Outcome.PASSED, "", "", 1, 1, ""));
    assertThat(report.isGood()).isTrue();
    report.add(Finding.without("efa", 1, 0, Finding.Outcome.FAILED, "wrong data in a put"));
    assertThat(report.isGood()).isFalse();
  }
}
