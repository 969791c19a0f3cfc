package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.jbtl.btl.internal.ProcessStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdaptersTest {
  @Test
  void ranksSpreadOverTheAdaptersBesideTheirProcessors(@TempDir Path sysfs) throws IOException {
    List<String> domains = List.of("a-rdm", "b-rdm", "c-rdm", "d-rdm");
    for (String adapter : List.of("a", "b", "c", "d")) {
      Path device =
          Files.createDirectories(sysfs.resolve("class/infiniband/" + adapter + "/device"));
      Files.writeString(
          device.resolve("local_cpulist"), "ab".contains(adapter) ? "0-3,8-11\n" : "4-7,12-15\n");
    }
    BitSet second = ProcessStatus.parseProcessors("13");
    assertThat(new Adapters(sysfs).rank(domains, second, 4))
        .containsExactly("c-rdm", "d-rdm", "a-rdm", "b-rdm");
    assertThat(new Adapters(sysfs).rank(domains, second, 5)).startsWith("d-rdm");
    assertThat(new Adapters(sysfs).rank(domains, ProcessStatus.parseProcessors("0-15"), 2))
        .startsWith("c-rdm");
  }
}
