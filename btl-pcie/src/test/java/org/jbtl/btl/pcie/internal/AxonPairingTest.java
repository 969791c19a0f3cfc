package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Map;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.pcie.internal.AxonPairing.End;
import org.jbtl.mca.Parameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AxonPairingTest {
  @TempDir Path directory;

  @Test
  void coresChooseDevicesAndPairsReadEitherWayRound() throws Exception {
    Map<String, End> cables =
        cables(
            """
            \uFEFF# cores\r
            n1:0 /dev/axon0\r
            \r
            n1:1  /dev/axon1
            n1:12\t/dev/axon2 # two digits
            n1:12 /dev/axon0
            n10:0 /dev/axon9
            """,
            """
            n1:/dev/axon0 a:/dev/axon5
            b:/dev/axon6 n1.example.org:axon2
            n1:/dev/axon1 c:/dev/axon7
            """);
    assertThat(cables)
        .containsExactly(
            entry("/dev/axon0", new End("a", "/dev/axon5")),
            entry("/dev/axon2", new End("b", "/dev/axon6")));
  }

  @ParameterizedTest
  @CsvSource({
    "n1:0, n1:d b:e, line 1 of",
    "n1:zero d, n1:d b:e, is not of the form 'host:core device'",
    "n1:0 d, n1:d b, is not of the form 'host:device host:device'",
    "n1:3 d, n1:d b:e, gives no device for cores",
    "n1:0 d, n1:x b:e, pairs none of [d]",
    "n1:0 d, n1:d b:e|c:e n1:d, pairs d a second time"
  })
  void mistakesAreNamed(String local, String remote, String message) {
    assertThatThrownBy(() -> cables(local, remote.replace('|', '\n')))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theAffinityHasAtLeastTheProcessorsThatTheJvmUses() throws Exception {
    assertThat(AxonPairing.affinity().cardinality())
        .isGreaterThanOrEqualTo(Runtime.getRuntime().availableProcessors());
  }

  private Map<String, End> cables(String local, String remote)
      throws IOException, UnavailableException {
    Parameters values =
        Parameters.defaults()
            .with("btl_pcie_local_resources", write("local.cfg", local))
            .with("btl_pcie_remote_resources", write("remote.cfg", remote));
    return AxonPairing.cables(values, "n1.example.org", BitSet.valueOf(new long[] {1 | 1 << 12}));
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text).toString();
  }
}
