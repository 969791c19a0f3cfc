package org.jbtl.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jbtl.cli.bench.Benchmark;
import org.jbtl.cli.bench.Case;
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
        "Times jbtl and C Open MPI in turns, and prints the median of the paired ratios. Each case is held against the Open MPI and the settings that are fastest on it.")
public final class Comparison implements Callable<Integer> {
  private static final int JOB_PAIRS = 5;
  private static final List<Benchmark> ONE_SIDED =
      List.of(
          Benchmark.PUT, Benchmark.GET, Benchmark.ACCUMULATE, Benchmark.FETCHOP, Benchmark.FENCE);
  private static final List<WholeJob> JOBS =
      List.of(
          new WholeJob("hello", 2, "s", "hello"),
          new WholeJob(
              "mixed",
              2,
              "s",
              "mixed 60000 latency-array-64 anysource-array-512 halo-pooled-4096 column-array-512 barrier-array-8 bcast-array-1024 reduce-array-256 allreduce-array-8 allreduce-array-16384 gather-array-128 alltoall-array-2048 fence-pooled-1024"),
          new WholeJob("jacobi", 2, "s", "512 20000"),
          new WholeJob("overlap", 2, "% not hidden", "overlap"),
          new WholeJob("idle", 2, "% of a core", "idle"),
          new WholeJob("memory", 4, "MiB", "memory"));

  private record WholeJob(String name, int ranks, String unit, String arguments) {}

  private final Path work = Path.of(System.getProperty("java.class.path").replaceFirst(":.*", ""));
  private final Plot plot = new Plot();
  private final Plot.Panel panel = plot.panel("One hop of a ping-pong", "microseconds");

  @Parameters(
      paramLabel = "CASE",
      description =
          "Groups (p2p, collectives, windows, threads, crowd, tcp, efa, jobs) or prefixes of cases. Default: all.")
  private List<String> wanted = new ArrayList<>();

  @Option(
      names = "--peer",
      paramLabel = "PREFIX",
      description = "An Open MPI installation; may be repeated. Default: /usr.")
  private List<String> peers = new ArrayList<>();

  @Option(names = "--rounds", description = "Pairs of slices for each case. Default: 21.")
  private int rounds = 21;

  @Option(names = "--seed", description = "Draws the sizes. Default: 1.")
  private long seed = 1;

  @Option(
      names = "--warm",
      paramLabel = "S",
      description = "Seconds for which jbtl runs a case before it is timed. Default: 0.7.")
  private double warm = 0.7;

  @Option(
      names = "--mpirun",
      description = "Starts jbtl's ranks with the first peer's mpirun, which binds them to cores.")
  private boolean underMpirun;

  @Option(names = "--tcp", description = "Both sides use TCP on loopback in every group.")
  private boolean allTcp;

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
    System.out.println("| Case | jbtl | C | Unit | Ratio | Quartiles |\n|---|--:|--:|---|--:|---|");
    for (Group group : Group.ALL) {
      List<Case> cases =
          group.cases(seed).stream().filter(timed -> isWanted(group.name(), timed.name())).toList();
      if (!cases.isEmpty()) {
        compare(group, cases);
      }
    }
    for (WholeJob job : JOBS) {
      if (isWanted("jobs", job.name)) {
        compare(job);
      }
    }
    if (svg != null) {
      Files.writeString(svg, plot.svg());
    }
    return 0;
  }

  private boolean isWanted(String group, String name) {
    return wanted.isEmpty() || wanted.contains(group) || wanted.stream().anyMatch(name::startsWith);
  }

  private void compare(Group group, List<Case> cases) throws IOException, InterruptedException {
    boolean tcp = allTcp || group.name().equals("tcp");
    boolean efa = group.name().equals("efa");
    String level = group.name().equals("threads") ? "multiple" : "single";
    List<SlicedJob> rivals = new ArrayList<>();
    List<SlicedJob> withoutSharedWindows = new ArrayList<>();
    try (SlicedJob ours =
        new SlicedJob(
            java(group.ranks(), efa ? "efa" : tcp ? "tcp" : "", SliceRank.class.getName()),
            group.ranks(),
            level,
            work)) {
      // Only the first peer is taken to have the libfabric that jbtl loads.
      for (int peer = 0; peer < (efa ? 1 : peers.size()); peer++) {
        for (List<String> way :
            efa
                ? List.of(Commands.openMpiOnLibfabric())
                : Commands.openMpiWays(peers.get(peer), tcp)) {
          List<String> command = c(peer, group.ranks(), way, "cases");
          command.add("slices");
          rivals.add(new SlicedJob(command, group.ranks(), level, work));
          // On one host, Open MPI 5 puts windows in shared memory even when told to use TCP.
          if (!way.contains("rdma")) {
            withoutSharedWindows.add(rivals.getLast());
          }
        }
      }
      double logSum = 0;
      double worst = 0;
      for (Case timed : cases) {
        boolean restricted =
            ONE_SIDED.contains(timed.benchmark()) && !withoutSharedWindows.isEmpty();
        double ratio =
            compare(
                timed,
                ours,
                fastest(timed, restricted ? withoutSharedWindows : rivals),
                group.name().equals("p2p"));
        logSum += Math.log(ratio);
        worst = Math.max(worst, ratio);
      }
      System.out.printf(
          Locale.ROOT,
          "| **%s** | | | mean and worst | %.2f | %.2f |%n",
          group.name(),
          Math.exp(logSum / cases.size()),
          worst);
    } finally {
      for (SlicedJob rival : rivals) {
        rival.close();
      }
    }
  }

  private static SlicedJob fastest(Case timed, List<SlicedJob> rivals) throws IOException {
    int[] steps = new int[rivals.size()];
    double[][] nanos = new double[rivals.size()][3];
    for (int trial = 0; trial < 3; trial++) {
      for (int i = 0; i < steps.length; i++) {
        steps[i] = trial == 0 ? rivals.get(i).warmUp(timed, 0) : steps[i];
        nanos[i][trial] = rivals.get(i).nanosPerOperation(timed, steps[i]);
      }
    }
    return Collections.min(
        rivals,
        Comparator.comparingDouble(rival -> Statistics.median(nanos[rivals.indexOf(rival)])));
  }

  private double compare(Case timed, SlicedJob ours, SlicedJob rival, boolean plotted)
      throws IOException {
    int rivalSteps = rival.warmUp(timed, 0);
    int ourSteps = ours.warmUp(timed, warm);
    double[] inJava = new double[rounds];
    double[] inC = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      inJava[round] = ours.nanosPerOperation(timed, ourSteps) / 1e3;
      inC[round] = rival.nanosPerOperation(timed, rivalSteps) / 1e3;
    }
    if (plotted && timed.benchmark() == Benchmark.LATENCY) {
      panel.add("jbtl, " + timed.kind(), timed.bytes(), Statistics.median(inJava));
      panel.add("C Open MPI", timed.bytes(), Statistics.median(inC));
    }
    return report(timed.name(), "µs", inJava, inC);
  }

  /** Whole jobs are held against the first peer, as it is set up by default. */
  private void compare(WholeJob job) throws IOException, InterruptedException {
    boolean jacobi = job.name.equals("jacobi");
    boolean tcp = allTcp || job.name.equals("overlap");
    List<String> ours =
        java(
            job.ranks,
            tcp ? "tcp" : "",
            jacobi ? "org.jbtl.examples.Jacobi" : WholeJobs.class.getName());
    List<String> theirs =
        c(
            0,
            job.ranks,
            tcp ? Commands.openMpiWays(peers.getFirst(), true).getFirst() : List.of(),
            jacobi ? "jacobi" : "cases");
    double[] inJava = new double[JOB_PAIRS];
    double[] inC = new double[JOB_PAIRS];
    for (int round = 0; round < JOB_PAIRS; round++) {
      inJava[round] = figure(ours, job);
      inC[round] = figure(theirs, job);
    }
    var _ = report(job.name, job.unit, inJava, inC);
  }

  private static double figure(List<String> program, WholeJob job)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of(job.arguments.split(" ", -1)));
    long start = System.nanoTime();
    Matcher printed = Pattern.compile("(?m)^figure: (\\S+)").matcher(Commands.run(command));
    return printed.find()
        ? Double.parseDouble(printed.group(1))
        : (System.nanoTime() - start) / 1e9;
  }

  private static double report(String name, String unit, double[] inJava, double[] inC) {
    double[] ratios = new double[inC.length];
    Arrays.setAll(ratios, i -> inJava[i] / inC[i]);
    System.out.printf(
        Locale.ROOT,
        "| %s | %.3f | %.3f | %s | %.2f | %.2f-%.2f |%n",
        name,
        Statistics.median(inJava),
        Statistics.median(inC),
        unit,
        Statistics.median(ratios),
        Statistics.quantile(ratios, 0.25),
        Statistics.quantile(ratios, 0.75));
    return Statistics.median(ratios);
  }

  private List<String> c(int peer, int ranks, List<String> settings, String program) {
    List<String> command = Commands.mpirun(peers.get(peer), ranks);
    command.addAll(settings);
    command.add(work.resolve(program + peer).toString());
    return command;
  }

  private List<String> java(int ranks, String transport, String mainClass) {
    List<String> command =
        underMpirun ? Commands.mpirun(peers.getFirst(), ranks) : new ArrayList<>();
    command.addAll(Commands.words("scripts/jbtl", underMpirun ? "java" : "run -np " + ranks));
    command.addAll(Commands.selecting(transport));
    command.addAll(List.of("-cp", work.toString(), mainClass));
    return command;
  }

  private void compile(int peer, String source, String name)
      throws IOException, InterruptedException {
    var _ =
        Commands.run(
            List.of(
                peers.get(peer) + "/bin/mpicc",
                "-O3",
                "-march=native",
                source,
                "-o",
                work.resolve(name + peer).toString(),
                "-lm"));
  }
}
