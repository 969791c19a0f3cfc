package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The habits of mpirun, under {@code jbtl run}. */
class LauncherOptionsTest {
  @TempDir static Path home;
  private static Path jbtl;
  private static Shell user;

  @BeforeAll
  static void install() throws Exception {
    jbtl = Artifacts.unpack(home).resolve("bin/jbtl");
    user = new Shell(home);
    user.succeed(jbtl.resolveSibling("mpijavac"), "-d", "classes", user.addSource("Habits.java"));
  }

  private static List<Object> run(int ranks, Object... options) {
    return Stream.concat(
            Stream.of(jbtl, "run", "-np", ranks, "-XX:TieredStopAtLevel=1", "-cp", "classes"),
            Stream.of(options))
        .toList();
  }

  @Test
  void twoProgramsWithTheirDirectoriesVariablesAndTags() throws Exception {
    Files.createDirectory(home.resolve("elsewhere"));
    Result result =
        user.run(
            run(
                1,
                "--allow-run-as-root",
                "-H",
                "localhost:3",
                "-x",
                "COLOUR=deep red",
                "--tag-output",
                "--output-filename=logs",
                "--mca",
                "BTL",
                "XPMEM",
                "java",
                "Habits",
                "describe",
                ":",
                "x"),
            ":",
            "-n",
            2,
            "-wdir",
            "elsewhere",
            "--bind-to",
            "hwthread",
            "-cp",
            "classes",
            "Habits",
            "describe");
    assertThat(result.out().lines())
        .as("%s", result)
        .containsExactlyInAnyOrder(
            "[1,0]<stdout>:0/3 of program 0 [describe, :, x] deep red in " + home.getFileName(),
            "[1,1]<stdout>:1/3 of program 1 [describe] deep red in elsewhere",
            "[1,2]<stdout>:2/3 of program 1 [describe] deep red in elsewhere");
    assertThat(result.err().lines())
        .hasSize(3)
        .allMatch(line -> line.matches("\\[1,\\d]<stderr>:on \\d+"));
    assertThat(home.resolve("logs/1/rank.2/stdout"))
        .hasContent("2/3 of program 1 [describe] deep red in elsewhere");
  }

  @Test
  void aTimeoutEndsTheJob() throws Exception {
    Result result = user.run(run(1, "--timeout", 1, "Habits", "sleep"));
    assertThat(result.status()).isEqualTo(110);
    assertThat(result.err()).contains("--timeout of 1 s");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --tag-ouput | did you mean --tag-output?
      --bind-to cores | not 'cores'
      --map-by a/b | --map-by takes
      --timeout soon | whole seconds
      --wdir absent | names no directory
      -x UNSET_VARIABLE | which is not set
      --debug 2 | the job has 2
      --dialect mpich | ompi, mpj or mpijava
      """)
  void aMistakeIsReportedBeforeAnyRankStarts(String options, String message) throws Exception {
    Result result = user.run(run(2), List.of(options.split(" ", -1)), "Habits", "describe");
    assertThat(result.err()).startsWith("jbtl: ").containsOnlyOnce(message);
    assertThat(List.of(result.status(), result.out())).containsExactly(2, "");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ompi5", "mpich"})
  void aHostFileHandsTheJobToTheInstalledLauncher(String launcher) throws Exception {
    Files.writeString(home.resolve("hosts"), "localhost\n");
    String path =
        "PATH=" + Prerequisites.condaEnvironment(launcher).resolve("bin") + ":/usr/bin:/bin";
    Result result =
        user.run(
            "env",
            path,
            "HYDRA_IFACE=lo",
            "TMPDIR=" + home,
            run(1, "--hostfile", "hosts", "-x", "COLOUR=a b", "Habits", "describe"),
            ":",
            "-np",
            1,
            "-cp",
            "classes",
            "Habits",
            "describe",
            "");
    assertThat(result.out())
        .as("%s", result)
        .contains("0/2 of program 0 [describe] a b in", "1/2 of program 1 [describe, ] a b in");
  }

  @Test
  void withNoOtherLauncherItSaysWhatToInstall() throws Exception {
    Path bare = Files.createDirectory(home.resolve("bare"));
    Files.createSymbolicLink(bare.resolve("bash"), Prerequisites.program("bash"));
    Result result = user.run("env", "PATH=" + bare, run(2, "-H", "localhost,node1", "Habits"));
    assertThat(result.err()).contains("need mpirun, mpiexec or srun", "Install");
    assertThat(result.status()).isOne();
  }
}
