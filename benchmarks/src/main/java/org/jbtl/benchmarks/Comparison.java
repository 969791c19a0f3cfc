package org.jbtl.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jbtl.cli.bench.Plot;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs from the root of a checkout, in a directory of compiled programs that its script made. */
@Command(
    name = "scripts/compare-c",
    mixinStandardHelpOptions = true,
    description =
        "Times jbtl and C Open MPI in turns, and prints the median of the paired ratios. Each case"
            + " is held against the Open MPI that is fastest on it.")
public final class Comparison implements Callable<Integer> {
  private static final List<String> JACOBI_ARGUMENTS = List.of("512", "20000");

  private final Path work = Path.of(System.getProperty("java.class.path").replaceFirst(":.*", ""));

  @Parameters(paramLabel = "CASE", description = "Prefixes of the cases to run. Default: all.")
  private List<String> wanted = new ArrayList<>();

  @Option(
      names = "--peer",
      paramLabel = "PREFIX",
      description = "An Open MPI installation; may be repeated. Default: /usr.")
  private List<String> peers = new ArrayList<>();

  @Option(names = "--rounds", description = "Pairs of runs for each case. Default: 5.")
  private int rounds = 5;

  @Option(
      names = "--mpirun",
      description = "Starts jbtl's ranks with the first peer's mpirun, which binds them to cores.")
  private boolean underMpirun;

  @Option(names = "--tcp", description = "Both sides use TCP on loopback.")
  private boolean tcp;

  @Option(names = "--svg", paramLabel = "FILE", description = "Plots the ping-pong.")
  private @Nullable Path svg;

  private Comparison() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Comparison()).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (peers.isEmpty()) {
      peers.add("/usr");
    }
    for (int peer = 0; peer < peers.size(); peer++) {
      compile(peer, "benchmarks/src/main/c/cases.c", "cases");
      compile(peer, "examples/src/bench/c/jacobi.c", "jacobi");
    }
    Plot plot = new Plot();
    Plot.Panel panel = plot.panel("One hop of a ping-pong", "microseconds");
    System.out.println("| Case | jbtl | C | Unit | Ratio | Range |\n|---|--:|--:|---|--:|---|");
    for (Trial trial : Trial.all()) {
      List<String> cases =
          trial.cases().stream().filter(name -> isWanted(trial.label(name))).toList();
      if (!cases.isEmpty()) {
        compare(new Trial(trial.ranks(), cases), panel);
      }
    }
    if (svg != null) {
      Files.writeString(svg, plot.svg());
    }
    return 0;
  }

  private boolean isWanted(String label) {
    return wanted.isEmpty() || wanted.stream().anyMatch(label::startsWith);
  }

  private void compare(Trial trial, Plot.Panel panel) throws IOException, InterruptedException {
    List<String> cases = trial.cases();
    // The hello is held against the first peer alone, as it is set up by default.
    int rivals = cases.getFirst().equals("hello") ? 1 : peers.size();
    double[][] inC = new double[rivals][rounds];
    double[][] inJava = new double[cases.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int peer = 0; peer < rivals; peer++) {
        inC[peer][round] = figures(commandInC(trial, peer), cases.subList(0, 1))[0];
      }
      double[] figures = figures(commandInJava(trial), cases);
      for (int i = 0; i < figures.length; i++) {
        inJava[i][round] = figures[i];
      }
    }
    double[] best =
        Arrays.stream(inC).reduce((a, b) -> median(a) <= median(b) ? a : b).orElseThrow();
    for (int i = 0; i < cases.size(); i++) {
      double[] ours = inJava[i];
      double[] ratios =
          IntStream.range(0, rounds).mapToDouble(r -> ours[r] / best[r]).sorted().toArray();
      System.out.printf(
          Locale.ROOT,
          "| %s | %.3f | %.3f | %s | %.2f | %.2f-%.2f |%n",
          trial.label(cases.get(i)),
          median(ours),
          median(best),
          trial.unit(),
          median(ratios),
          ratios[0],
          ratios[rounds - 1]);
      List<String> parts = List.of(cases.get(i).split("-", -1));
      if (parts.getFirst().equals("pingpong")) {
        panel.add("jbtl, " + parts.get(1), Long.parseLong(parts.get(2)), median(ours));
        if (i == cases.size() - 1) {
          panel.add("C Open MPI", Long.parseLong(parts.get(2)), median(best));
        }
      }
    }
  }

  private List<String> commandInC(Trial trial, int peer) {
    List<String> command = mpirun(trial, peer);
    String name = trial.cases().getFirst();
    if (!name.equals("hello")) {
      command.addAll(
          List.of("--mca", "pml", "ob1", "--mca", "btl", tcp ? "self,tcp" : "self,vader"));
    }
    command.add(work.resolve((name.equals("jacobi") ? "jacobi" : "cases") + peer).toString());
    command.addAll(argumentsOf(List.of(name)));
    return command;
  }

  private List<String> commandInJava(Trial trial) {
    List<String> command = underMpirun ? mpirun(trial, 0) : new ArrayList<>();
    command.addAll(
        underMpirun
            ? List.of("scripts/jbtl", "java")
            : List.of("scripts/jbtl", "run", "-np", Integer.toString(trial.ranks())));
    command.addAll(tcp ? List.of("--mca", "btl", "self,tcp") : List.of());
    command.addAll(List.of("-cp", work.toString()));
    command.add(
        trial.cases().contains("jacobi") ? "org.jbtl.examples.Jacobi" : Cases.class.getName());
    command.addAll(argumentsOf(trial.cases()));
    return command;
  }

  private List<String> mpirun(Trial trial, int peer) {
    List<String> command =
        new ArrayList<>(
            List.of(peers.get(peer) + "/bin/mpirun", "-np", Integer.toString(trial.ranks())));
    command.addAll(List.of("--mca", "btl_tcp_if_include", "lo"));
    if (trial.ranks() > Runtime.getRuntime().availableProcessors()) {
      command.addAll(List.of("--oversubscribe", "--mca", "mpi_yield_when_idle", "1"));
    }
    return command;
  }

  private static List<String> argumentsOf(List<String> cases) {
    return switch (cases.getFirst()) {
      case "hello" -> List.of();
      case "jacobi" -> JACOBI_ARGUMENTS;
      default -> cases;
    };
  }

  private static double[] figures(List<String> command, List<String> cases)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    String output = run(command);
    if (cases.contains("hello")) {
      return new double[] {(System.nanoTime() - start) / 1e9};
    }
    double[] figures = new double[cases.size()];
    for (int i = 0; i < figures.length; i++) {
      String label = cases.get(i).equals("jacobi") ? "time:" : cases.get(i);
      Matcher line = Pattern.compile("(?m)^" + label + " ([0-9.]+)").matcher(output);
      if (!line.find()) {
        throw new IOException(command + " printed no figure for " + label + ":\n" + output);
      }
      figures[i] = Double.parseDouble(line.group(1));
    }
    return figures;
  }

  private void compile(int peer, String source, String name)
      throws IOException, InterruptedException {
    run(
        List.of(
            peers.get(peer) + "/bin/mpicc",
            "-O3",
            "-march=native",
            source,
            "-o",
            work.resolve(name + peer).toString(),
            "-lm"));
  }

  private static String run(List<String> command) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "OMPI_CC",
                "gcc",
                "OMPI_ALLOW_RUN_AS_ROOT",
                "1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
                "1"));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command + " failed:\n" + output);
    }
    return output;
  }

  private static double median(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
  }
}
