package org.jbtl.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.internal.Registry;
import org.jbtl.cli.Jbtl;
import org.jbtl.launch.Bootstraps;
import org.jbtl.launch.LocalLauncher;
import org.jbtl.mca.Parameters;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code jbtl check}. */
@Command(
    name = "check",
    description = {
      "Tries every usable transport with a checked exchange, put, get and atomic, and prints a table.",
      "Under a launcher it checks two ranks within each host, and each host with another. Alone it starts two ranks here."
    },
    footer = "%nExample: mpirun --map-by ppr:2:node --hostfile hosts jbtl check")
public final class CheckCommand implements Callable<Integer> {
  private static final int NOBODY = -1;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it
  private CommandSpec spec;

  @Option(
      names = "--mca",
      arity = "2",
      paramLabel = "NAME VALUE",
      hideParamSyntax = true,
      description = "Sets a parameter; --mca btl efa checks only that transport.")
  private List<String> settings = List.of();

  @Override
  public Integer call() throws InterruptedException {
    for (int i = 0; i < settings.size(); i += 2) {
      System.setProperty(Parameters.COMMAND_LINE_PREFIX + settings.get(i), settings.get(i + 1));
    }
    Parameters values = Parameters.load();
    Registry registry = Registry.discover();
    registry.validate(values);
    try (Bootstrap job = Bootstraps.detect()) {
      if (job.size() > 1) {
        return check(job, values, registry.select(values));
      }
    }
    return startTwoRanks();
  }

  private int startTwoRanks() throws InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(
        Objects.requireNonNull(
            System.getProperty("jbtl.script"), "start this through the jbtl script"));
    command.addAll(spec.root().commandLine().getParseResult().originalArgs());
    return LocalLauncher.of(2, command).forward(System.out, System.err).start().await();
  }

  private int check(Bootstrap job, Parameters values, List<BtlComponent> components) {
    List<Peer> peers = Job.join(job, values).peers();
    List<Finding> mine = new ArrayList<>();
    for (int partner : partners(peers, job.rank())) {
      for (BtlComponent component : components) {
        if (partner != NOBODY && !component.name().equals("self")) {
          mine.add(tryPair(job, partner, component.name(), values));
        }
        PairBootstrap.awaitAll(job);
      }
    }
    Gson json = new Gson();
    CheckReport report = new CheckReport(peers);
    for (byte[] findings : job.allGather(json.toJson(mine).getBytes(UTF_8))) {
      List.of(json.fromJson(new String(findings, UTF_8), Finding[].class)).forEach(report::add);
    }
    if (job.rank() > 0) {
      return 0;
    }
    spec.commandLine()
        .getOut()
        .println(
            String.join("; ", new Jbtl.Version().getVersion())
                + "; Linux "
                + System.getProperty("os.version")
                + "\n");
    report.print(spec.commandLine().getOut());
    return report.isGood() ? 0 : 1;
  }

  private static Finding tryPair(Bootstrap job, int partner, String transport, Parameters values) {
    try (Btl btl =
        Btl.open(new PairBootstrap(job, partner), values.with("btl", "self," + transport))) {
      return new PairCheck(btl).run(job.rank(), partner);
    } catch (RuntimeException | LinkageError e) {
      String cause = String.valueOf(e.getMessage());
      Matcher reason =
          Pattern.compile(
                  "(?m)^ +"
                      + transport
                      + ": (?:unavailable on rank \\d+: )?(.*?)(; rank \\d+ says.*)?$")
              .matcher(cause);
      return e instanceof BtlException refusal
              && refusal.reason() == BtlException.Reason.UNREACHABLE
              && reason.find()
          ? Finding.without(
              transport, job.rank(), partner, Finding.Outcome.UNAVAILABLE, reason.group(1))
          : Finding.without(transport, job.rank(), partner, Finding.Outcome.FAILED, cause);
    }
  }

  /**
   * Returns a rank's partner in each of three rounds: within hosts, between hosts, and for a last
   * host that has none.
   */
  static List<Integer> partners(List<Peer> peers, int rank) {
    Map<String, List<Integer>> hosts =
        peers.stream()
            .collect(
                Collectors.groupingBy(
                    Peer::host,
                    LinkedHashMap::new,
                    Collectors.mapping(Peer::rank, Collectors.toList())));
    List<Integer> neighbours = Objects.requireNonNull(hosts.get(peers.get(rank).host()));
    List<Integer> leaders = hosts.values().stream().map(List::getFirst).toList();
    boolean oddOneOut = leaders.size() > 1 && leaders.size() % 2 == 1;
    return List.of(
        partnerAmong(neighbours.stream().limit(2).toList(), rank),
        partnerAmong(leaders, rank),
        oddOneOut ? partnerAmong(List.of(leaders.getFirst(), leaders.getLast()), rank) : NOBODY);
  }

  private static int partnerAmong(List<Integer> ranks, int rank) {
    int other = ranks.indexOf(rank) ^ 1;
    return other >= 0 && other < ranks.size() ? ranks.get(other) : NOBODY;
  }
}
