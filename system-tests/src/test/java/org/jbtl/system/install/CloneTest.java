package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.jbtl.system.install.Shell.Running;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The first commands in a fresh clone of the last commit. */
class CloneTest {
  @Test
  @Timeout(600)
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
    followReadme(directory.resolve("a clone"), directory);
    assertThat(shell.succeed("git", "-C", "a clone", "status", "--porcelain")).isEmpty();

    Files.writeString(
        directory.resolve("a clone/mpool/src/main/java/org/jbtl/mpool/Span.java"), "wrong");
    Result broken = shell.run(jbtl, "classpath");
    assertThat(broken.err()).contains("Span.java", "the build failed");
    assertThat(broken.out()).isEmpty();
    assertThat(broken.status()).isEqualTo(1);
  }

  /** Runs the first screen's commands, less the one that is running this test, and the program. */
  private static void followReadme(Path clone, Path outside) throws Exception {
    String readme = Files.readString(clone.resolve("README.md"));
    List<String> commands =
        blocks("sh", readme.split("\n## ", 2)[0]).stream().flatMap(String::lines).toList();
    assertThat(commands).anyMatch(line -> line.startsWith("scripts/test"));
    Shell shell = new Shell(outside);
    StringBuilder printed = new StringBuilder();
    for (String command : commands) {
      if (!command.startsWith("scripts/test")) {
        printed.append(shell.succeed("bash", "-c", "cd \"$0\"\n" + command, clone));
      }
    }
    assertThat(printed).contains("Hello from rank 0 of 2", "Hello from rank 1 of 2");

    Files.writeString(outside.resolve("Readme.java"), blocks("java", readme).getFirst());
    assertThat(shell.succeed(clone.resolve("scripts/jbtl"), "run", "-np", 2, "Readme.java"))
        .isNotBlank();
  }

  private static List<String> blocks(String language, String markdown) {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(markdown)
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
