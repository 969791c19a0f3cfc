package org.jbtl.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The command lines of both sides' jobs. */
final class Commands {
  private static final String PROVIDER = "tcp;ofi_rxm";

  private Commands() {}

  static List<String> mpirun(String prefix, int ranks) {
    List<String> command =
        words(prefix + "/bin/mpirun", "-np " + ranks + " --mca btl_tcp_if_include lo");
    if (ranks > Runtime.getRuntime().availableProcessors()) {
      command.addAll(
          List.of("--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"));
    }
    return command;
  }

  /** Returns the settings that may make an Open MPI fastest: with CMA, without, and over UCX. */
  static List<List<String>> openMpiWays(String prefix, boolean tcp)
      throws IOException, InterruptedException {
    String info = run(List.of(prefix + "/bin/ompi_info", "--parsable"));
    boolean old = info.contains("ompi:version:full:4");
    List<String> ways = new ArrayList<>();
    if (tcp) {
      ways.add("pml=ob1 btl=self,tcp osc=" + (old ? "pt2pt" : "rdma"));
    } else {
      String shared = "pml=ob1 btl=self,vader osc=sm";
      ways.add(shared);
      ways.add(shared + (old ? " btl_vader_single_copy_mechanism=none" : " smsc=^cma"));
      if (!old && info.contains("mca:pml:ucx")) {
        ways.add("pml=ucx pml_ucx_tls=any pml_ucx_devices=any btl=self,vader osc=sm");
      }
    }
    return ways.stream()
        .map(way -> List.of(way.replaceAll("(\\S+)=", "--mca $1 ").split(" ", -1)))
        .toList();
  }

  /** Returns the settings with which an Open MPI uses libfabric's software provider. */
  static List<String> openMpiOnLibfabric() {
    return List.of(
        "--mca", "pml", "cm", "--mca", "mtl", "ofi", "--mca", "mtl_ofi_provider_include", PROVIDER);
  }

  /** Returns the options that make jbtl use a transport on loopback. */
  static List<String> selecting(String transport) {
    return switch (transport) {
      case "tcp" -> List.of("--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo");
      case "efa" -> List.of("--mca", "btl", "self,efa", "--mca", "btl_efa_provider", PROVIDER);
      default -> List.of();
    };
  }

  static List<String> words(String program, String arguments) {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(List.of(arguments.split(" ", -1)));
    return command;
  }

  static ProcessBuilder prepare(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder
        .environment()
        .putAll(
            Map.of(
                "OMPI_CC",
                "gcc",
                "OMPI_ALLOW_RUN_AS_ROOT",
                "1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
                "1",
                "UCX_TLS",
                "self,sm",
                "FI_TCP_IFACE",
                "lo"));
    return builder;
  }

  /** Returns the output of a command that must succeed. */
  static String run(List<String> command) throws IOException, InterruptedException {
    Process process = prepare(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command + " failed:\n" + output);
    }
    return output;
  }
}
