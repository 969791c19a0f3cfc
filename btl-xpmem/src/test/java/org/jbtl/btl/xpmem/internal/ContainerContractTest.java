package org.jbtl.btl.xpmem.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.jbtl.btl.testkit.BtlContract;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.btl.testkit.Subject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The contract between ranks that each have a user namespace of their own, as under Apptainer. */
class ContainerContractTest extends BtlContract {
  private Path shared;

  @BeforeEach
  void leaveAFileOfAKilledRank(@TempDir Path directory) throws Exception {
    shared = directory;
    Files.setLastModifiedTime(Files.createFile(shared.resolve("jbtl-1f")), FileTime.fromMillis(0));
    Process trial =
        new ProcessBuilder(Prerequisites.program("unshare").toString(), "-r", "true").start();
    Prerequisites.requireHardware(trial.waitFor() == 0, "this host allows no user namespaces");
  }

  @AfterEach
  void nothingIsLeft() {
    assertThat(shared).isEmptyDirectory();
  }

  @Override
  protected Subject subject() {
    Subject subject =
        Subject.named("xpmem")
            .parameter("btl_xpmem_backing_directory", shared.toString())
            .tinyParameter("btl_xpmem_ring_size", "4k")
            .forbidCounters("native_put");
    for (int rank = 0; rank < 3; rank++) {
      subject.commandPrefix(rank, Prerequisites.program("unshare").toString(), "-r");
    }
    return subject;
  }
}
