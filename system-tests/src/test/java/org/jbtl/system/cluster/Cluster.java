package org.jbtl.system.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jbtl.btl.testkit.Prerequisites;

/**
 * Hosts {@code node0}, {@code node1} and so on, and a login host, each a network namespace with its
 * own host name. No traffic leaves them, and they vanish with this JVM. Node N has these
 * interfaces:
 *
 * <pre>
 * docker0  172.17.0.1/16                       a bridge, the same on both, that leads nowhere
 * mgmt0    10.76.0.(N+1)/24                    to the login host; for launchers
 * data0    10.77.0.(N+1)/24, fd77::(N+1)/64    to the other node; this one can be cut
 * </pre>
 */
final class Cluster implements AutoCloseable {
  static final int NODES = 2;
  static final String LOGIN_ADDRESS = "10.76.0.254";

  private final Path directory;
  private final boolean privileged;
  private final List<Process> holders = new ArrayList<>();

  Cluster(Path directory) throws IOException, InterruptedException {
    this(directory, NODES);
  }

  Cluster(Path directory, int nodes) throws IOException, InterruptedException {
    this.directory = directory;
    this.privileged = new ProcessBuilder(tool("unshare"), "--net", "true").start().waitFor() == 0;
    List<String> unshare = new ArrayList<>(List.of(tool("unshare"), "--net", "--uts", "--mount"));
    if (!privileged) {
      unshare.addAll(List.of("--user", "--map-root-user"));
    }
    Prerequisites.require(hold(unshare), "network namespaces need root, or user namespaces");
    boolean built = false;
    try {
      buildLoginHost(nodes);
      for (int node = 0; node < nodes; node++) {
        buildNode(node);
      }
      built = true;
    } finally {
      if (!built) {
        close();
      }
    }
  }

  /** Returns the words that run a command on the login host. */
  List<String> onLoginHost(List<String> command) {
    List<String> words = new ArrayList<>(enter(holders.getFirst()));
    words.addAll(command);
    return words;
  }

  /**
   * Returns a command for each rank of the local launcher, which runs it on the node of that
   * number.
   */
  List<String> onNodeOfRank(List<String> command) {
    List<String> words = new ArrayList<>(List.of("sh", "-c", "exec \"$0$JBTL_RANK\" \"$@\""));
    words.add(directory.resolve("on-node").toString());
    words.addAll(command);
    return onLoginHost(words);
  }

  /** Returns the words that run whatever follows them on a node. */
  String[] prefixFor(int node) {
    return onLoginHost(List.of(directory.resolve("on-node" + node).toString()))
        .toArray(String[]::new);
  }

  /** Writes a stand-in for ssh, which launchers on the login host call with a node's name. */
  Path launchAgent() throws IOException {
    return script(
        "agent",
        """
        while [ "${1#-}" != "$1" ]; do shift; done
        host=$1
        shift
        exec "%s/on-$host" sh -c "$*"
        """
            .formatted(directory));
  }

  /** Makes the data network drop every packet without a word, as a dead switch does. */
  void cutDataNetwork() throws IOException, InterruptedException {
    shell(holders.getFirst(), "ip link set data-1 nomaster");
  }

  /** Runs shell commands on a node, and returns their output. */
  String onNode(int node, String commands) throws IOException, InterruptedException {
    return shell(holders.get(1 + node), commands);
  }

  /** Returns whatever runs on any of the hosts. */
  List<ProcessHandle> processes() {
    List<Path> networks = holders.stream().map(holder -> network(holder.pid())).toList();
    return ProcessHandle.allProcesses()
        .filter(process -> networks.contains(network(process.pid())))
        .filter(process -> holders.stream().noneMatch(holder -> holder.pid() == process.pid()))
        .toList();
  }

  @Override
  public void close() {
    processes().forEach(ProcessHandle::destroyForcibly);
    holders.forEach(Process::destroyForcibly);
  }

  private void buildLoginHost(int nodes) throws IOException, InterruptedException {
    Path hosts = directory.resolve("hosts");
    Files.writeString(
        hosts,
        "127.0.0.1 localhost\n"
            + IntStream.range(0, nodes)
                .mapToObj(node -> "10.76.0." + (node + 1) + " node" + node + "\n")
                .collect(Collectors.joining())
            + LOGIN_ADDRESS
            + " login\n");
    shell(
        holders.getFirst(),
        """
        hostname login
        mount --bind '%s' /etc/hosts
        ip -batch - <<END
        link set lo up
        link add name mgmt0 up type bridge
        link add name switch up type bridge mcast_snooping 0
        address add %s/24 dev mgmt0
        END
        """
            .formatted(hosts, LOGIN_ADDRESS));
  }

  private void buildNode(int node) throws IOException, InterruptedException {
    assertThat(hold(onLoginHost(List.of(tool("unshare"), "--net", "--uts")))).isTrue();
    long pid = holders.getLast().pid();
    script("on-node" + node, "exec " + tool("nsenter") + " -t " + pid + " --net --uts \"$@\"\n");
    shell(
        holders.getFirst(),
        """
        ip -batch - <<END
        link add name data-%1$d up master switch type veth peer name data0 netns %2$d
        link add name mgmt-%1$d up master mgmt0 type veth peer name mgmt0 netns %2$d
        END
        """
            .formatted(node, pid));
    onNode(
        node,
        """
        hostname node%1$d
        ip -batch - <<END
        link set lo up
        link add name docker0 up type bridge
        link add name guest0 up master docker0 type veth peer name guest1
        link set guest1 up
        link set mgmt0 up
        link set data0 up
        address add 172.17.0.1/16 dev docker0
        address add 10.76.0.%2$d/24 dev mgmt0
        address add 10.77.0.%2$d/24 dev data0
        address add fd77::%2$d/64 dev data0 nodad
        END
        until ip link show data0 | grep -q 'state UP'; do sleep 0.05; done
        """
            .formatted(node, node + 1));
  }

  /** Starts a process that keeps new namespaces alive until its input, from this JVM, ends. */
  private boolean hold(List<String> unshare) throws IOException {
    List<String> command =
        Stream.concat(unshare.stream(), Stream.of("sh", "-c", "echo; exec cat")).toList();
    Process holder = new ProcessBuilder(command).start();
    return holder.getInputStream().read() == '\n' && holders.add(holder);
  }

  private List<String> enter(Process holder) {
    List<String> words = new ArrayList<>(List.of(tool("nsenter"), "-t", "" + holder.pid()));
    words.addAll(List.of("--net", "--uts", "--mount", "--wd"));
    if (!privileged) {
      words.addAll(List.of("--user", "--preserve-credentials"));
    }
    return words;
  }

  private String shell(Process holder, String commands) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(enter(holder));
    String path = "PATH=" + Path.of(tool("ip")).getParent() + ":$PATH\n";
    words.addAll(List.of("timeout", "60", "sh", "-ec", path + commands));
    Process shell = new ProcessBuilder(words).redirectErrorStream(true).start();
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.waitFor()).as("%s%n%s", commands, output).isZero();
    return output;
  }

  private Path script(String name, String body) throws IOException {
    Path script = Files.writeString(directory.resolve(name), "#!/bin/sh\n" + body);
    return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
  }

  private static String tool(String name) {
    return Prerequisites.program(name).toString();
  }

  private static Path network(long pid) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + pid + "/ns/net"));
    } catch (IOException endedOrForeign) {
      return Path.of("none of " + pid);
    }
  }
}
