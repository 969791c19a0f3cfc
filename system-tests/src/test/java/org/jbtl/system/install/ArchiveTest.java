package org.jbtl.system.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.jbtl.system.install.Shell.Running;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The archive, unpacked in a path with spaces by a user who is not root. */
class ArchiveTest {
  private static final String[] GREETINGS = {"rank 0 has sum 3 []", "rank 1 has sum 3 []"};
  private static final List<String> GREETING = List.of("-cp", "my classes", "app.Greeting");
  private static final int NOBODY = 65534;

  @TempDir static Path top;
  private static Path home;
  private static Path temporary;
  private static Path installed;
  private static Path jbtl;
  private static Shell user;
  private static String source;

  @BeforeAll
  static void install() throws Exception {
    Files.setPosixFilePermissions(top, PosixFilePermissions.fromString("rwxr-xr-x"));
    home = Files.createDirectory(top.resolve("a user's home"));
    temporary = Files.createDirectory(top.resolve("t"));
    Files.copy(Artifacts.file("packaging/archive", "jbtl", ".tar.gz"), home.resolve("jbtl.tgz"));
    user = new Shell(home).set("HOME", home).set("TMPDIR", temporary);
    source = user.addGreeting();
    if (Files.getAttribute(top, "unix:uid").equals(0)) {
      user.succeed("chown", "-R", NOBODY, home, temporary);
      user.through(
          Prerequisites.program("setpriv"), "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups");
      Prerequisites.requireHardware(
          user.run(Shell.JAVA, "-XX:-UsePerfData", "-version").status() == 0,
          "only root can reach this JDK");
    }
    user.succeed("tar", "-xzf", "jbtl.tgz");
    installed = home.resolve("jbtl-" + Artifacts.version());
    jbtl = Files.createSymbolicLink(home.resolve("jbtl"), installed.resolve("bin/jbtl"));
    user.succeed(installed.resolve("bin/mpijavac"), "-d", "my classes", source);
    user.succeed(jbtl, "cache");
  }

  @AfterEach
  void nothingIsLeft() {
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void ranksGetTheirArgumentsAndRankZeroTheInput() throws Exception {
    try (Running job = user.start(jbtl, "run", "-np", 2, GREETING, "read", "a  b", "-np", "")) {
      job.process.getOutputStream().write("hello\n".getBytes(UTF_8));
      job.process.getOutputStream().close();
      assertThat(job.finish().out().lines())
          .containsExactlyInAnyOrder(
              "rank 0 has sum 3 [read, a  b, -np, ]",
              "rank 1 has sum 3 [read, a  b, -np, ]",
              "0 read hello",
              "1 read null");
    }
  }

  @Test
  void theStatusIsThatOfTheRankThatFailed() throws Exception {
    Result result = user.run(jbtl, "run", "-np", 2, GREETING, "fail");
    assertThat(result.status()).isEqualTo(5);
    assertThat(result.err()).matches("jbtl: rank 1 \\(pid \\d+\\) exited with status 5\n");
  }

  @ParameterizedTest
  @CsvSource({"TERM, 143", "KILL, 137"})
  void aSignalToTheLauncherEndsEveryRank(String signal, int status) throws Exception {
    try (Running job = user.start(jbtl, "run", "-np", 2, GREETING, "sleep")) {
      job.awaitLines(2);
      user.succeed("sh", "-c", "kill -" + signal + " " + job.process.pid());
      assertThat(job.finish().status()).isEqualTo(status);
    }
  }

  @Test
  void theCacheIsUsedAndAStaleOneIsIgnoredQuietly() throws Exception {
    String cached = "mpi.MPI source: shared objects file";
    assertThat(user.succeed(jbtl, "java", "-Xlog:class+load", GREETING)).contains(cached);
    Path jar = installed.resolve("lib/mpi-" + Artifacts.version() + ".jar");
    FileTime built = Files.getLastModifiedTime(jar);
    try {
      Files.setLastModifiedTime(jar, FileTime.from(Instant.now().plusSeconds(1)));
      assertThat(user.succeed(jbtl, "java", "-Xlog:class+load", GREETING))
          .contains("rank 0 has sum 1")
          .doesNotContain(cached);
    } finally {
      Files.setLastModifiedTime(jar, built);
    }
  }

  @Test
  void aJarRunsUnderACollectorThatTheCacheDoesNotSuit() throws Exception {
    user.succeed(
        Shell.JAVA.resolveSibling("jar"),
        "-cfe",
        "my.jar",
        "app.Greeting",
        "-C",
        "my classes",
        ".");
    assertThat(user.succeed(jbtl, "run", "-np", 2, "-XX:+UseZGC", "-jar", "my.jar").lines())
        .containsExactlyInAnyOrder(GREETINGS);
  }

  @Test
  void aSourceFileRunsAndItsErrorsAreShownOnce() throws Exception {
    Files.copy(home.resolve(source), home.resolve("app/Renamed.java"));
    Files.writeString(home.resolve("module-info.java"), "module app { requires org.jbtl; }");
    assertThat(user.succeed(jbtl, "run", "-np", 2, "app/Renamed.java").lines())
        .containsExactlyInAnyOrder(GREETINGS);
    Files.writeString(home.resolve("Wrong.java"), "void main() { missing(); }");
    Result result = user.run(jbtl, "run", "-np", 3, "Wrong.java");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).containsOnlyOnce("cannot find symbol");
  }

  @Test
  void aModuleRuns() throws Exception {
    Path descriptor = Files.createDirectory(home.resolve("modular")).resolve("module-info.java");
    Files.writeString(descriptor, "module app { requires org.jbtl; }");
    String path = user.succeed(jbtl, "classpath").strip();
    user.succeed(Shell.JAVA.resolveSibling("javac"), "-p", path, "-d", "mod", descriptor, source);
    assertThat(user.succeed(jbtl, "run", "-np", 2, "-p", "mod", "-m", "app/app.Greeting").lines())
        .containsExactlyInAnyOrder(GREETINGS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          run -np 4 --mca btl xpmen Main             | did you mean 'xpmem'?
          run -np 4 -Djbtl.mca.btl_base_verbos=1 Main | did you mean btl_base_verbose?
          run -np 4 --mca btl_tcp_eager_limit 9g Main | (from --mca btl_tcp_eager_limit): expected a size
          run -np two Main                           | -np takes a number of ranks, not 'two'
          run -np 0 Main                             | from 1 to 1024 ranks, not 0
          run Main                                   | say how many ranks
          run -np 2                                  | name the program
          run -np 2 --mca btl=tcp Main               | --mca takes two words
          run -np 2 -cp                              | -cp needs a value
          run -np 2 Absent.java                      | there is no file Absent.java
          java -np 2 Main                            | 'jbtl java' starts one rank
          """)
  void aMistakeIsReportedOnce(String line, String message) throws Exception {
    Result result = user.run(jbtl, List.of(line.split(" ", -1)));
    assertThat(result.err()).startsWith("jbtl: ").containsOnlyOnce(message);
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void theExamplesRun() throws Exception {
    Path sources = installed.resolve("examples/src/main/java/org/jbtl/examples");
    List<Path> files = Stream.of("Ring.java", "BtlPingPong.java").map(sources::resolve).toList();
    user.succeed(installed.resolve("bin/mpijavac"), "-d", "examples", files);
    assertThat(user.succeed(jbtl, "run", "-np", 3, "-cp", "examples", "org.jbtl.examples.Ring", 5))
        .isEqualTo("The counter made 15 hops in 5 laps\n");
    assertThat(
            user.succeed(
                jbtl, "run", "-np", 2, "-cp", "examples", "org.jbtl.examples.BtlPingPong", 100))
        .contains("hops over xpmem");
  }

  @Test
  void sixteenRanksFinishARingAndAnAllToAll() throws Exception {
    assertThat(user.succeed(jbtl, "run", "-np", 16, GREETING, "exchange").lines())
        .filteredOn(line -> line.matches("\\d+ has every value"))
        .hasSize(16);
  }

  @Test
  void infoKnowsTheVersionAndEveryTransport() throws Exception {
    assertThat(user.succeed("env", "FI_PROVIDER=efa", jbtl, "info"))
        .contains("jbtl: " + Artifacts.version(), "BTL xpmem: available", "BTL tcp: available")
        .contains("BTL efa: ", "BTL pcie: ");
  }
}
