package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jbtl.system.cluster.Program.DEADLINE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.jbtl.system.cluster.PeerDeath.End;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** MPI jobs on one host that fail, flood or hang. */
class FailureTest {
  private static final Duration PROMISED = Duration.ofSeconds(10);
  private static final int MOST_KIB = 256 << 10;

  @TempDir Path directory;
  private Path scratch;
  private Cue cue;

  @BeforeEach
  void makeDirectories() throws IOException {
    scratch = Files.createDirectory(directory.resolve("tmp"));
    cue = new Cue(directory.resolve("cue"));
  }

  /** Every transport meets every end; whether errors return alternates, to halve the jobs. */
  @SuppressWarnings("EnumOrdinal") // only spreads the two handlers over the cases
  static Stream<Arguments> deaths() {
    return Stream.of(Transport.values())
        .flatMap(
            transport ->
                Stream.of(End.values())
                    .map(
                        end ->
                            Arguments.of(
                                transport, end, (transport.ordinal() + end.ordinal()) % 2 == 0)));
  }

  @ParameterizedTest(name = "{0}, {1}, errors return: {2}")
  @MethodSource("deaths")
  void aDeathEndsWhatIsPendingAndLeavesNothing(Transport transport, End end, boolean errorsReturn)
      throws Exception {
    Program program = over(transport, new Program(PeerDeath.class, end, errorsReturn, cue));
    String lost = "rank 1 on " + Pattern.quote(hostName()) + " over " + transport;
    Footprint footprint;
    // The launcher is told to keep going, so that it is the library that must notice.
    try (LocalJob job = launcher(2, program).keepGoing().start()) {
      Program.awaitOutput(job, "rank 0 is ready", "rank 1 is ready");
      footprint = new Footprint(job, 2);
      if (end == End.INFLICTED) {
        job.process(1).destroyForcibly();
      }
      cue.give();
      Program.await(() -> job.status(1).isPresent(), job::output);
      assertThat(job.await(PROMISED)).as(job.output()).isNotZero();
      if (errorsReturn) {
        for (String operation : PeerDeath.OPERATIONS) {
          assertThat(job.output()).containsPattern(operation + " threw: .*" + lost);
        }
        assertThat(job.output()).contains("rank 0 goes on");
      } else {
        assertThat(job.output()).containsPattern(lost).doesNotContain("threw", "goes on");
        assertThat(job.status(0).orElseThrow()).isNotZero();
      }
      assertThat(job.output().contains("a bug in rank 1")).isEqualTo(end == End.UNCAUGHT_EXCEPTION);
    }
    footprint.assertGone(scratch);
  }

  /** {@code -Djbtl.flood=N} sets the count for every transport. */
  @ParameterizedTest
  @CsvSource({"XPMEM, 10000000", "TCP, 3000000", "PCIE, 1000000", "EFA, 300000"})
  void aFloodIsSlowedAndArrivesInOrderInBoundedMemory(Transport transport, int usual)
      throws Exception {
    int count = Integer.getInteger("jbtl.flood", usual);
    Program program =
        over(transport, new Program(Flood.class, count))
            .options("-XX:TieredStopAtLevel=4", "-Xmx48m", "-XX:MaxDirectMemorySize=64m");
    try (LocalJob job = launcher(2, program).start()) {
      assertThat(job.await(DEADLINE)).as(job.output()).isZero();
      assertThat(job.output()).contains("held up after", "received " + count + " in order");
      List<Integer> peaks =
          Pattern.compile("peaked at (\\d+)")
              .matcher(job.output())
              .results()
              .map(match -> Integer.valueOf(match.group(1)))
              .toList();
      assertThat(peaks).hasSize(2).allMatch(kib -> kib < MOST_KIB);
    }
  }

  @Test
  void aHungJobSaysWhatEachRankWaitsFor() throws Exception {
    Program program = over(Transport.XPMEM, new Program(Deadlock.class)).set("mpi_hang_report=1");
    List<Pattern> reports =
        Stream.of(
                "(?i)(receive|recv).*rank 1.*tag 41.*halo",
                "(?i)send.*rank 0.*tag 42.*MPI_COMM_WORLD",
                "(?i)barrier.*halo")
            .map(Pattern::compile)
            .toList();
    try (LocalJob job = launcher(3, program).start()) {
      Program.await(
          () -> reports.stream().allMatch(report -> report.matcher(job.output()).find()),
          job::output);
      assertThat(job.output()).contains("rank 0 on", "rank 1 on", "rank 2 on");
      assertThat(job.status(0)).as("a report ends nothing").isEmpty();
    }
  }

  private Program over(Transport transport, Program program) throws IOException {
    return program.set(transport.settings(directory, "lo")).options("-Djava.io.tmpdir=" + scratch);
  }

  private LocalLauncher launcher(int size, Program program) {
    return LocalLauncher.of(size, program.command()).environment("TMPDIR", scratch.toString());
  }

  private static String hostName() throws IOException {
    return Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).getFirst();
  }
}
