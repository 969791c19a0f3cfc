package org.jbtl.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LocalLauncherTest {
  private static final Duration DEADLINE = Duration.ofSeconds(90);
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private static LocalLauncher sample(int size, String behaviour) {
    return LocalLauncher.java(
        size, SampleRank.LIGHT_JVM, CLASS_PATH, SampleRank.class.getName(), behaviour);
  }

  private static LocalLauncher shell(int size, String script) {
    return LocalLauncher.of(size, List.of("sh", "-c", script));
  }

  private static String run(LocalLauncher launcher, int status) throws InterruptedException {
    try (LocalJob job = launcher.start()) {
      assertThat(job.await(DEADLINE)).as(job::output).isEqualTo(status);
      return job.output();
    }
  }

  private static List<String> awaitLines(LocalJob job, int count) throws InterruptedException {
    while (job.output().lines().count() < count) {
      Thread.sleep(10);
    }
    return job.output().lines().toList();
  }

  @Test
  void ranksGatherAndMayJoinAgain() throws Exception {
    assertThat(run(sample(3, "rejoin"), 0)).isEmpty();
  }

  @Test
  void anAbortEndsEveryRankWithItsStatus() throws Exception {
    assertThat(run(sample(2, "abort").keepGoing(), 7).lines())
        .singleElement()
        .asString()
        .matches("jbtl: rank 1 on .* aborted the job with status 7: the disk is full");
  }

  @Test
  void anExitWithoutFinalizeFailsTheJob() throws Exception {
    assertThat(run(sample(2, "vanish"), 1))
        .containsPattern("rank 1 \\(pid \\d+\\) exited with status 0 without calling Finalize");
  }

  @Test
  void anUncaughtExceptionEndsARankThatHasOtherThreads() throws Exception {
    assertThat(run(sample(2, "throw"), 1))
        .containsSubsequence("out of luck", "jbtl: rank 1", "exited with status 1");
  }

  @Test
  void aRankThatNeverJoinsDoesNotHangTheOthers() throws Exception {
    String java = System.getProperty("java.home") + "/bin/java " + SampleRank.class.getName();
    LocalLauncher launcher = shell(2, "[ $JBTL_RANK = 1 ] || exec " + java + " gather");
    assertThat(run(launcher.environment("CLASSPATH", CLASS_PATH), 1))
        .contains("rank 1 exited with status 0 before it joined the job");
  }

  @Test
  void linesStayWholeAndLastWordsAreKept() throws Exception {
    String script =
        "i=0; while [ $i -lt 300 ]; do printf $JBTL_RANK; printf -- -$i-; echo $JBTL_RANK;"
            + " i=$((i+1)); done; head -c 300000 /dev/zero | tr '\\0' $JBTL_RANK; echo;"
            + " printf end";
    List<String> lines = run(shell(4, script), 0).lines().toList();
    assertThat(lines).hasSize(4 * 302);
    assertThat(lines).filteredOn(line -> line.matches("(\\d)-\\d+-\\1")).hasSize(4 * 300);
    assertThat(lines).filteredOn(line -> line.matches("0{300000}|3{300000}|end")).hasSize(6);
  }

  @Test
  void outputAndErrorStayApartAndInputIsEmpty() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    run(shell(1, "cat; printf $JBTL_SIZE; echo oh >&2").forward(out, err), 0);
    assertThat(out.toString(UTF_8)).isEqualTo("1");
    assertThat(err.toString(UTF_8)).isEqualTo("oh\n");
  }

  @Test
  void theFirstFailureEndsTheOthersAndTheirChildren() throws Exception {
    String script = "trap '' TERM; sleep 100 & echo $!; wait";
    try (LocalJob job = shell(2, script).start()) {
      List<ProcessHandle> children =
          awaitLines(job, 2).stream()
              .map(pid -> ProcessHandle.of(Long.parseLong(pid)).orElseThrow())
              .toList();
      List<ProcessHandle> orphans = job.process(1).children().toList();
      job.process(1).destroyForcibly();
      orphans.forEach(ProcessHandle::destroyForcibly);
      assertThat(job.await(DEADLINE)).isIn(137);
      assertThat(job.output()).containsPattern("rank 1 \\(pid \\d+\\) was ended by signal 9");
      assertThat(job.status(0)).isPresent();
      for (ProcessHandle child : children) {
        Processes.awaitEnd(child.pid());
      }
    }
  }

  @Test
  void survivorsMayBeLeftRunning() throws Exception {
    String script = "[ $JBTL_RANK = 0 ] || exit 3; sleep 2.5; echo survived; exit 4";
    assertThat(run(shell(2, script).keepGoing(), 3)).contains("survived");
  }

  @Test
  void aClosedOutputEndsTheJob() throws Exception {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    run(shell(2, "exec yes").forward(closed, OutputStream.nullOutputStream()), 141);
  }

  @Test
  void theChannelIsPrivateAndADeadlineLeavesNothing() throws Exception {
    try (LocalJob job = shell(1, "echo $JBTL_LAUNCHER; exec sleep 100").start()) {
      Path directory = Path.of(awaitLines(job, 1).getFirst()).getParent();
      assertThat(Files.getPosixFilePermissions(directory))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
      assertThatThrownBy(() -> job.await(Duration.ofMillis(1)))
          .hasMessageContaining("did not finish")
          .hasMessageContaining(directory.toString());
      assertThat(job.process(0).isAlive()).isFalse();
      assertThat(directory).doesNotExist();
    }
  }

  @Test
  void ranksDoNotOutliveAKilledLauncher() throws Exception {
    try (LocalJob outer =
        LocalLauncher.java(1, SampleRank.LIGHT_JVM, CLASS_PATH, Nested.class.getName()).start()) {
      List<String> lines = awaitLines(outer, 3);
      outer.process(0).destroyForcibly();
      for (String line : lines) {
        if (!line.equals("started")) {
          String[] words = line.split(" ", -1);
          Processes.awaitEnd(Long.parseLong(words[0]));
          while (Files.exists(Path.of(words[1]).getParent())) {
            Thread.sleep(10);
          }
        }
      }
      assertThat(outer.await(DEADLINE)).isEqualTo(137);
    }
  }

  @Test
  void refusesWhatItCannotStart() {
    assertThatThrownBy(() -> LocalLauncher.of(2, List.of("/no/such/program")).start())
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("/no/such/program");
    assertThatThrownBy(() -> shell(0, "true")).hasMessageContaining("from 1 to 1024 ranks, not 0");
  }

  /** A launcher of ranks that are stopped, and so can do nothing about their own end. */
  static final class Nested {
    private Nested() {}

    public static void main(String[] args) throws InterruptedException {
      LocalJob job =
          shell(2, "echo $$ $JBTL_LAUNCHER; kill -STOP $$").forward(System.out, System.err).start();
      System.out.println("started");
      job.await();
    }
  }
}
