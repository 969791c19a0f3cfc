package org.jbtl.btl.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessStatusTest {
  @Test
  void processorsAreFoundBehindManyGroups(@TempDir Path directory) throws IOException {
    String text = "Groups:\t" + "1234567890 ".repeat(5000) + "\nCpus_allowed_list:\t1,4-6\n";
    Path file = Files.writeString(directory.resolve("status"), text);
    assertThat(new ProcessStatus(file.toString()).processors()).hasToString("{1, 4, 5, 6}");
  }

  @Test
  void theKernelsFilesAreReadWhole() throws IOException {
    assertThat(ProcessStatus.ofThisProcess().field("Tgid", ""))
        .isEqualTo(Long.toString(ProcessHandle.current().pid()));
    assertThat(Identity.hostName())
        .isEqualTo(Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).getFirst());
  }
}
