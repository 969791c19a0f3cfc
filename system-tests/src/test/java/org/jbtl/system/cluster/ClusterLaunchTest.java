package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jbtl.btl.testkit.Prerequisites;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs that other projects' launchers start on two hosts. */
class ClusterLaunchTest {
  enum Launcher {
    OPEN_MPI_4,
    OPEN_MPI_5,
    MPICH
  }

  /** {@code -Djbtl.nodes=4 -Djbtl.perNode=32} makes the job that looks its peers up a large one. */
  private static final int NODES = Integer.getInteger("jbtl.nodes", 2);

  @TempDir Path directory;
  private Cluster cluster;

  @BeforeEach
  void buildCluster() throws Exception {
    cluster = new Cluster(directory, NODES);
  }

  @AfterEach
  void dismantle() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"OPEN_MPI_4, TCP", "OPEN_MPI_5, TCP", "MPICH, TCP", "OPEN_MPI_4, EFA"})
  void oneJobUsesSharedMemoryWithinHostsAndTheNetworkBetweenThem(
      Launcher launcher, Transport between) throws Exception {
    Program program = new Program(Survey.class).set("btl_base_verbose=1");
    if (between == Transport.EFA) { // tcp needs no setting at all
      program.set(between.settings(directory, "data0")).set("btl=self,xpmem,efa,tcp");
    }
    assertThat(statusOf(start(launcher, 2, 2, 4, program))).as(output()).isZero();
    for (int rank = 0; rank < 4; rank++) {
      assertThat(output()).contains(describe(rank) + " has sum 6");
      for (int peer = 0; peer < 4; peer++) {
        Object expected = peer == rank ? "self" : peer / 2 == rank / 2 ? Transport.XPMEM : between;
        assertThat(output())
            .contains(
                describe(rank)
                    + " reaches "
                    + describe(peer)
                    + " over "
                    + expected
                    + " (exclusivity");
      }
    }
    assertThat(output()).containsPattern("rank 0 on node0 reaches rank 2 .*; not xpmem: .*host");
  }

  @ParameterizedTest
  @EnumSource
  void anUncaughtExceptionEndsTheJobOnEveryHost(Launcher launcher) throws Exception {
    Cue cue = new Cue(directory.resolve("cue"));
    cue.give();
    Program program = new Program(PeerDeath.class, PeerDeath.End.UNCAUGHT_EXCEPTION, false, cue);
    assertThat(statusOf(start(launcher, 2, 1, 2, program))).as(output()).isNotZero();
    assertThat(output()).contains("a bug in rank 1");
    Program.await(() -> cluster.processes().isEmpty(), () -> "left: " + cluster.processes());
  }

  @ParameterizedTest
  @CsvSource({"OPEN_MPI_4, TCP", "OPEN_MPI_5, EFA", "MPICH, TCP"})
  @Timeout(900)
  void peersOnOtherHostsAreLookedUpOnFirstUse(Launcher launcher, Transport between)
      throws Exception {
    int perNode = Integer.getInteger("jbtl.perNode", 2);
    int size = NODES * perNode;
    Program program =
        new Program(Neighbours.class)
            .options("-Xmx64m")
            .set(between.settings(directory, "data0"))
            .set("btl=self,xpmem," + between, "btl_base_eager_ranks=2");
    assertThat(statusOf(start(launcher, NODES, perNode, size, program))).as(output()).isZero();
    System.out.print(output());
    assertThat(output().lines())
        .filteredOn(line -> line.contains("has sum " + size * (size - 1) / 2 + ", lazily: true"))
        .hasSize(size);
  }

  @ParameterizedTest
  @EnumSource
  void theLauncherSpawnsChildren(Launcher launcher) throws Exception {
    Program program =
        new Program(Spawning.class, 1, false)
            .set("btl_tcp_if_include=data0", "mpi_port_if_include=data0");
    assertThat(statusOf(start(launcher, 2, 2, 1, program))).as(output()).isZero();
    assertThat(output())
        .contains(
            "child 0 of program 0 has [a b]",
            "child 1 of program 1 has [c]",
            "of 3 ranks, codes [0, 0]");
  }

  private Process start(Launcher launcher, int nodes, int perNode, int ranks, Program program)
      throws IOException {
    String agent = cluster.launchAgent().toString();
    List<String> command = new ArrayList<>();
    if (launcher == Launcher.MPICH) {
      command.add(Prerequisites.condaEnvironment("mpich").resolve("bin/mpiexec").toString());
      command.addAll(
          List.of("-launcher", "ssh", "-launcher-exec", agent, "-iface", "mgmt0", "-hosts"));
    } else {
      Path mpirun =
          launcher == Launcher.OPEN_MPI_4
              ? Prerequisites.program("mpirun.openmpi")
              : Prerequisites.condaEnvironment("ompi5").resolve("bin/mpirun");
      command.addAll(List.of(mpirun.toString(), "--allow-run-as-root", "--bind-to", "none"));
      command.addAll(
          List.of(
              "--mca", "plm_rsh_agent", agent, "--mca", "oob_tcp_if_include", "mgmt0", "--host"));
    }
    command.addAll(
        List.of(
            IntStream.range(0, nodes)
                .mapToObj(node -> "node" + node + ":" + perNode)
                .collect(Collectors.joining(",")),
            "-n",
            "" + ranks));
    command.add("env"); // or Open MPI would rewrite the options of a program named java
    command.addAll(program.command());
    ProcessBuilder builder = new ProcessBuilder(cluster.onLoginHost(command));
    builder.environment().put("TMPDIR", directory.toString());
    Process process =
        builder
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("output").toFile())
            .start();
    process.getOutputStream().close();
    return process;
  }

  private int statusOf(Process launcher) throws IOException, InterruptedException {
    boolean ended = launcher.waitFor(Program.DEADLINE.toSeconds() * NODES / 2, TimeUnit.SECONDS);
    assertThat(ended).as("the job has not ended:%n%s", output()).isTrue();
    return launcher.exitValue();
  }

  private String output() throws IOException {
    return Files.readString(directory.resolve("output"));
  }

  private static String describe(int rank) {
    return "rank " + rank + " on node" + rank / 2;
  }
}
