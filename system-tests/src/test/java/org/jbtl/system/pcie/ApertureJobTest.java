package org.jbtl.system.pcie;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MPI jobs over the PCIe transport, with a file for the window. */
class ApertureJobTest {
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  @Test
  void aJobRunsInTheWindowThatACrashedOneLeft(@TempDir Path directory) throws Exception {
    Path window = directory.resolve("window");
    try (RandomAccessFile file = new RandomAccessFile(window.toFile(), "rw")) {
      file.setLength(64 << 20);
    }

    try (LocalJob crashed = start(2, window, "crash")) {
      assertThat(crashed.await(DEADLINE)).isNotZero();
      assertThat(crashed.output())
          .containsPattern("rank 1 on \\S+ over pcie: process \\d+ has ended");
    }
    try (LocalJob job = start(3, window, "exchange")) {
      assertThat(job.await(DEADLINE)).as(job::output).isZero();
      assertThat(job.output().lines()).containsExactlyInAnyOrder("0 ok", "1 ok", "2 ok");
    }
  }

  private static LocalJob start(int ranks, Path window, String task) throws IOException {
    List<String> options =
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "--enable-native-access=ALL-UNNAMED",
            "-Djbtl.mca.btl=self,pcie",
            "-Djbtl.mca.btl_pcie_aperture=" + window);
    String classPath = System.getProperty("java.class.path");
    return LocalLauncher.java(ranks, options, classPath, ApertureRank.class.getName(), task)
        .keepGoing()
        .start();
  }
}
