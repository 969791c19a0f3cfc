package org.jbtl.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Starts the ranks of a benchmark, and reports what they measure. */
@Command(
    name = "bench",
    sortOptions = false,
    description = {
      "Measures latency, bandwidth, message rate, windows, files and collectives.",
      "Every case's data is checked before and after it is timed. For several hosts, start it under"
          + " a launcher that speaks PMIx: mpirun -np 2 --host a,b jbtl bench"
    })
public final class BenchCommand implements Callable<Integer> {
  private static final long LARGEST = 1 << 28;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it
  private CommandSpec spec;

  @picocli.CommandLine.Parameters(
      paramLabel = "BENCHMARK",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: latency and bandwidth.")
  private List<Benchmark> benchmarks = new ArrayList<>();

  @Option(
      names = {"-np", "-n"},
      paramLabel = "N",
      description = "Ranks to start. Default: 2.")
  private int ranks = 2;

  @Option(
      names = "--mca",
      arity = "2",
      paramLabel = "NAME VALUE",
      hideParamSyntax = true,
      description = "Sets a parameter; --mca btl self,tcp chooses the transport.")
  private List<String> settings = new ArrayList<>();

  @Option(
      names = "--buffer",
      split = ",",
      paramLabel = "KIND",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: pooled, from MPI.newByteBuffer.")
  private List<BufferKind> kinds = new ArrayList<>();

  @Option(
      names = "--min",
      paramLabel = "SIZE",
      description = "The first size, which then doubles. Default: 8.")
  private String smallest = "8";

  @Option(
      names = "--max",
      paramLabel = "SIZE",
      description = "The last size, such as 64k. Default: 4m.")
  private String largest = "4m";

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "Timed seconds for each size. Default: 0.2.")
  private double seconds = 0.2;

  @Option(names = "--csv", paramLabel = "FILE", description = "Also writes the results as CSV.")
  private @Nullable Path csv;

  @Option(names = "--svg", paramLabel = "FILE", description = "Also plots the results.")
  private @Nullable Path svg;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Case> cases = cases();
    checkWritable(csv);
    checkWritable(svg);
    Report report = new Report(spec.commandLine().getOut());
    Process job =
        new ProcessBuilder(commandFor(cases))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(job::destroy));
    try (BufferedReader lines = job.inputReader(UTF_8)) {
      showProgress(cases, 0);
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        showProgress(cases, cases.size());
        if (line.startsWith(Result.MARK)) {
          report.add(Result.parse(line));
        } else {
          spec.commandLine().getOut().println(line);
        }
        showProgress(cases, report.size());
      }
    }
    showProgress(cases, cases.size());
    // Under a launcher only rank 0 has results. After a failure, what was measured is still kept.
    if (csv != null && report.size() > 0) {
      Files.writeString(csv, report.csv());
    }
    if (svg != null && report.size() > 0) {
      Files.writeString(svg, report.svg());
    }
    return job.waitFor();
  }

  private List<Case> cases() {
    long from = size("--min", smallest);
    long to = size("--max", largest);
    require(from <= to, "--min " + smallest + " is above --max " + largest);
    require(ranks >= 2, "a benchmark needs at least 2 ranks, not " + ranks);
    require(seconds > 0 && seconds <= 3600, "--seconds is from above 0 to 3600, not " + seconds);
    List<Case> cases = new ArrayList<>();
    for (Benchmark benchmark :
        benchmarks.isEmpty() ? List.of(Benchmark.LATENCY, Benchmark.BANDWIDTH) : benchmarks) {
      int unit = benchmark.granule();
      if (unit == 0) {
        boolean hasData = benchmark == Benchmark.FETCHOP;
        cases.add(
            new Case(
                benchmark,
                hasData ? BufferKind.POOLED : BufferKind.ARRAY,
                hasData ? Double.BYTES : 0));
        continue;
      }

      for (BufferKind kind : kinds.isEmpty() ? List.of(BufferKind.POOLED) : kinds) {
        for (long bytes = Math.ceilDiv(from, unit) * unit;
            bytes <= Math.max(to, unit);
            bytes *= 2) {
          cases.add(new Case(benchmark, kind, (int) bytes));
        }
      }
    }
    return cases;
  }

  private List<String> commandFor(List<Case> cases) {
    List<String> command = new ArrayList<>();
    command.add(
        Objects.requireNonNull(
            System.getProperty("jbtl.script"), "start this through the jbtl script"));
    command.addAll(
        System.getenv("PMIX_RANK") == null
            ? List.of("run", "-np", Integer.toString(ranks))
            : List.of("java"));
    for (int i = 0; i < settings.size(); i += 2) {
      command.addAll(List.of("--mca", settings.get(i), settings.get(i + 1)));
    }
    command.add(BenchRank.class.getName());
    command.add(Double.toString(seconds));
    cases.forEach(timed -> command.add(timed.name()));
    return command;
  }

  /** On a terminal, names the case that is running, on a line that the next output replaces. */
  @SuppressWarnings("SystemConsoleNull") // Java 25 returns null again when there is no terminal
  private void showProgress(List<Case> cases, int done) {
    Console console = System.console();
    if (console == null || !console.isTerminal() || System.getenv("PMIX_RANK") != null) {
      return;
    }
    PrintWriter err = spec.commandLine().getErr();
    err.print("\r\033[K");
    if (done < cases.size()) {
      Case next = cases.get(done);
      err.print(
          "["
              + (done + 1)
              + "/"
              + cases.size()
              + "] "
              + next.benchmark()
              + ", "
              + next.kind()
              + ", "
              + next.bytes()
              + " bytes");
    }
    err.flush();
  }

  private static long size(String option, String text) {
    return Parameters.defaults().with(option, text).get(Parameter.size(option, 1, 1, LARGEST, ""));
  }

  private static void checkWritable(@Nullable Path file) {
    if (file != null) {
      Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
      require(
          !Files.isDirectory(file) && Files.isWritable(Files.exists(file) ? file : folder),
          "cannot write " + file);
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
