package org.jbtl.system.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchTest {
  @TempDir Path folder;

  @Test
  void everyBenchmarkValidatesItsDataAndIsReportedInEachForm() throws Exception {
    String all = "latency bandwidth rate put get barrier bcast allreduce allgather alltoall";
    String output =
        bench(
            0,
            all
                + " -np 3 --buffer pooled,array --min 4k --max 8k --seconds 0.002 --csv r.csv --svg"
                + " r.svg");
    assertThat(output)
        .contains("# jbtl put, array buffers, over xpmem", "Median (us)", "99.9% (us)");
    assertThat(Files.readAllLines(folder.resolve("r.csv")))
        .hasSize(1 + 9 * 2 * 2 + 1)
        .anyMatch(row -> row.matches("alltoall,pooled,xpmem,8192(,[0-9.]+){5}"));
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("r.svg").toFile())
                .getElementsByTagName("polyline")
                .getLength())
        .isEqualTo(9 * 2 + 1);
  }

  @Test
  void aMistakeIsReportedBeforeAnythingRuns() throws Exception {
    assertThat(bench(2, "--min 1m --max 1k")).contains("--min 1m is above --max 1k");
    assertThat(bench(2, "--csv missing/r.csv")).contains("cannot write missing/r.csv");
  }

  private String bench(int status, String arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("jbtl.root") + "/scripts/jbtl", "bench"));
    command.addAll(List.of(arguments.split(" ", -1)));
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("JBTL_CLASSPATH", System.getProperty("java.class.path"));
    Process process = builder.start();
    try {
      assertThat(process.waitFor(150, TimeUnit.SECONDS)).isTrue();
    } finally {
      process.destroy();
    }
    assertThat(process.exitValue()).as(Files.readString(log)).isEqualTo(status);
    return Files.readString(log);
  }
}
