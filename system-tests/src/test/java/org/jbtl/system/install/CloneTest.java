package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.jbtl.system.install.Shell.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first commands in a fresh clone of the last commit. */
class CloneTest {
  @Test
  void commandsThatStartTogetherBuildOnceAndAnEditBuildsAgain(@TempDir Path directory)
      throws Exception {
    Prerequisites.requireHardware(Files.exists(Shell.CHECKOUT.resolve(".git")), "not a checkout");
    Shell shell = new Shell(directory);
    shell.succeed(
        Prerequisites.program("git"), "clone", "-q", "file://" + Shell.CHECKOUT, "a clone");
    String jbtl = "a clone/scripts/jbtl";
    try (Running asking = shell.start(jbtl, "classpath")) {
      Result job = shell.run(jbtl, "run", "-np", 2, shell.addGreeting());
      Result path = asking.finish();
      assertThat(job.out().lines())
          .as("%s", job)
          .containsExactlyInAnyOrder("rank 0 has sum 3 []", "rank 1 has sum 3 []");
      assertThat((job.err() + path.err()).lines()).singleElement().asString().contains("building");
      assertThat(path.out()).hasLineCount(1);
      assertThat(path.out().strip().split(":", -1)).allMatch(jar -> Files.exists(Path.of(jar)));
      assertThat(shell.succeed(jbtl, "classpath")).isEqualTo(path.out());
    }
    assertThat(shell.succeed("git", "-C", "a clone", "status", "--porcelain")).isEmpty();

    Files.writeString(directory.resolve("a clone/mpool/src/main/java/module-info.java"), "wrong");
    Result broken = shell.run(jbtl, "classpath");
    assertThat(broken.err()).contains("module-info.java", "the build failed");
    assertThat(broken.out()).isEmpty();
    assertThat(broken.status()).isEqualTo(1);
  }
}
