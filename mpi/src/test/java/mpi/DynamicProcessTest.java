package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DynamicProcessTest {
  @TempDir Path directory;

  @Test
  void twoHalvesOfAJobMeetAtAPublishedPort() {
    String file = directory.resolve("data").toString();
    MpiJob.run(
        5,
        parameters("xpmem"),
        () -> {
          boolean serves = COMM_WORLD.getRank() < 2;
          Intracomm half = COMM_WORLD.split(serves ? 0 : 1, 0);
          String port = COMM_WORLD.getRank() == 1 ? Intracomm.openPort() : null;
          if (port != null) {
            assertThat(port.length()).isLessThan(MPI.MAX_PORT_NAME);
            Intracomm.publishName("halves", port);
          }
          COMM_WORLD.barrier();
          Intercomm inter =
              serves ? half.accept(port, 1) : half.connect(Intracomm.lookupName("halves"), 0);
          exercise(inter, serves, file);
          if (port != null) {
            Intracomm.unpublishName("halves", port);
            raises(MPI.ERR_SERVICE, () -> Intracomm.unpublishName("halves", port));
            raises(MPI.ERR_NAME, () -> Intracomm.lookupName("halves"));
          }
          assertThat(Intercomm.getParent().isNull()).isTrue();
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"xpmem", "tcp"})
  void jobsThatWereStartedApartConnect(String transport) throws Exception {
    String file = directory.resolve("data").toString();
    together(
        transport,
        2,
        () -> exercise(COMM_WORLD.accept(openAs("apart"), 0), true, file),
        3,
        () -> exercise(COMM_WORLD.connect(awaitName("apart"), 2), false, file));
    assertThat(directory.resolve("names")).isEmptyDirectory();
  }

  /**
   * Ranks of the second and third job have never met, and their leaders only through a merged
   * communicator.
   */
  @Test
  void groupsFromDifferentConnectionsMakeAnIntercommunicator() throws Exception {
    String file = directory.resolve("data").toString();
    MpiJob.Program hub =
        () -> {
          Intracomm left = COMM_WORLD.accept(openAs("left"), 0).merge(false);
          Intracomm right = COMM_WORLD.accept(openAs("right"), 0).merge(false);
          exercise(right.createIntercomm(left, 0, 1, 7), true, file);
        };
    MpiJob.Program left =
        () ->
            exercise(
                COMM_SELF.createIntercomm(
                    COMM_WORLD.connect(awaitName("left"), 0).merge(true), 0, 0, 7),
                true,
                file);
    MpiJob.Program right =
        () ->
            exercise(
                COMM_WORLD
                    .connect(awaitName("right"), 0)
                    .merge(true)
                    .createIntercomm(COMM_WORLD, 0, 0, 7),
                false,
                file);
    runAll("xpmem", List.of(1, 1, 3), List.of(hub, left, right));
  }

  @Test
  void aClientThatFinalizesFirstIsNotTakenForLost() throws Exception {
    together(
        "tcp",
        1,
        () -> {
          Intercomm clients = COMM_WORLD.accept(openAs("farm"), 0);
          Thread.sleep(300);
          for (int i = 0; i < 3; i++) {
            clients.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 0);
          }
          assertThat(clients.getFailed().getSize()).isZero();
        },
        3,
        () -> COMM_WORLD.connect(awaitName("farm"), 0).send(new int[1], 1, MPI.INT, 0, 0));
  }

  @Test
  void manyConnectionsLeaveNothingBehind() throws Exception {
    together(
        "xpmem",
        1,
        () -> {
          String port = openAs("often");
          long[] early = {};
          for (int round = 0; round < 60; round++) {
            COMM_WORLD.accept(port, 0).disconnect();
            early = round == 5 ? footprint() : early;
          }
          long[] late = footprint();
          for (int i = 0; i < late.length; i++) {
            assertThat(late[i]).isLessThan(early[i] + 30);
          }
        },
        1,
        () -> {
          String port = awaitName("often");
          for (int round = 0; round < 60; round++) {
            COMM_WORLD.connect(port, 0).disconnect();
          }
        });
  }

  @Test
  void strangersAndWrongNamesAreRefusedAndDisturbNothing() {
    MpiJob.run(
        2,
        parameters("xpmem"),
        () -> {
          String port = openAs("guarded");
          COMM_WORLD.barrier();
          String name = Intracomm.lookupName("guarded");
          String wrongSecret =
              name.substring(0, name.length() - 1) + (name.endsWith("0") ? "1" : "0");
          for (String wrong :
              new String[] {wrongSecret, name.substring(1), "", null, name.replace('+', ':')}) {
            raises(MPI.ERR_PORT, () -> COMM_WORLD.connect(wrong, 1));
          }
          raises(MPI.ERR_PORT, () -> COMM_WORLD.accept(name, 1));
          raises(MPI.ERR_ROOT, () -> COMM_WORLD.accept(name, 2));
          int number = Integer.parseInt(name.replaceFirst(".*\\+(\\d+).*", "$1"));
          try (Socket _ = new Socket(InetAddress.getLoopbackAddress(), number);
              Socket noisy = new Socket(InetAddress.getLoopbackAddress(), number)) {
            noisy.getOutputStream().write(new byte[100]);
            Intercomm inter =
                port != null ? COMM_SELF.accept(port, 0) : COMM_SELF.connect(" " + name + "\n", 0);
            assertThat(inter.getRemoteSize()).isOne();
          }
          if (port != null) {
            raises(MPI.ERR_SERVICE, () -> Intracomm.publishName("guarded", Intracomm.openPort()));
            Thread.sleep(100);
            Intracomm.closePort(port);
            raises(MPI.ERR_PORT, () -> Intracomm.closePort(port));
          } else {
            raises(MPI.ERR_PORT, () -> COMM_SELF.connect(name, 0));
          }
          assertThat(raises(MPI.ERR_PORT, () -> COMM_WORLD.connect(name, 0))).contains("closed");
        });
  }

  @Test
  void aCommandThatCannotStartGivesErrorCodesOnEveryRank() {
    MpiJob.run(
        2,
        parameters("xpmem"),
        () -> {
          for (String command : List.of("no-such-command", "false")) {
            int[] codes = new int[2];
            assertThat(
                    raises(
                        MPI.ERR_SPAWN,
                        () -> COMM_WORLD.spawn(command, null, 2, MPI.INFO_NULL, 1, codes)))
                .containsAnyOf("no executable file 'no-such-command'", "ended with status");
            assertThat(codes).containsOnly(MPI.ERR_SPAWN);
          }
          raises(MPI.ERR_ARG, () -> COMM_WORLD.spawn("true", null, -1, MPI.INFO_NULL, 0, null));
        });
  }

  private Map<String, String> parameters(String transport) {
    return MpiJob.over(
        transport,
        "mpi_port_if_include",
        "lo",
        "mpi_name_directory",
        directory.resolve("names").toString());
  }

  private void together(
      String transport, int servers, MpiJob.Program server, int clients, MpiJob.Program client)
      throws Exception {
    runAll(transport, List.of(servers, clients), List.of(server, client));
  }

  private void runAll(String transport, List<Integer> sizes, List<MpiJob.Program> programs)
      throws Exception {
    MpiJob.withParameters(
        parameters(transport),
        () -> {
          try (ExecutorService jobs = Executors.newCachedThreadPool()) {
            List<Future<?>> ends =
                IntStream.range(0, sizes.size())
                    .<Future<?>>mapToObj(
                        i -> jobs.submit(() -> MpiJob.run(sizes.get(i), programs.get(i))))
                    .toList();
            for (Future<?> end : ends) {
              end.get();
            }
          }
        });
  }

  private static String openAs(String service) throws MPIException {
    if (COMM_WORLD.getRank() != 0) {
      return null;
    }
    String port = Intracomm.openPort();
    Intracomm.publishName(service, port);
    return port;
  }

  private static String awaitName(String service) throws InterruptedException {
    while (true) {
      try {
        return Intracomm.lookupName(service);
      } catch (MPIException e) {
        assertThat(e.getErrorClass()).isEqualTo(MPI.ERR_NAME);
        Thread.sleep(10);
      }
    }
  }

  private static long[] footprint() throws IOException {
    return new long[] {
      new java.io.File("/proc/self/fd").list().length,
      Thread.getAllStackTraces().size(),
      Files.readAllLines(Path.of("/proc/self/maps")).stream()
          .filter(line -> line.contains("rw-s"))
          .count()
    };
  }

  /** Takes two ranks that come first, and three others. */
  private static void exercise(Intercomm inter, boolean first, String path) throws MPIException {
    assertThat(inter.getRemoteSize()).isEqualTo(first ? 3 : 2);
    int[] others = new int[1];
    inter.allReduce(new int[] {1}, others, 1, MPI.INT, MPI.SUM);
    assertThat(others).containsExactly(inter.getRemoteSize());
    Intracomm all = inter.merge(!first);
    int rank = all.getRank();
    assertThat(rank).isEqualTo(inter.getRank() + (first ? 0 : 2));
    int[] block = new int[100_000];
    Arrays.fill(block, rank);
    all.allReduce(block, block.length, MPI.INT, MPI.SUM);
    assertThat(block).containsOnly(10);
    IntBuffer memory = MPI.newIntBuffer(1);
    Win window = new Win(memory, 1, 1, MPI.INFO_NULL, all);
    window.fence(0);
    window.put(new int[] {rank}, 1, MPI.INT, (rank + 1) % 5, 0, 1, MPI.INT);
    window.fence(0);
    assertThat(memory.get(0)).isEqualTo((rank + 4) % 5);
    window.free();
    File file = new File(all, path, MPI.MODE_CREATE | MPI.MODE_RDWR);
    file.writeOrdered(new int[] {rank}, 1, MPI.INT);
    file.sync();
    all.barrier();
    file.readAtAll(0, block, 5, MPI.INT);
    assertThat(block).startsWith(0, 1, 2, 3, 4);
    file.close();
    all.free();
    inter.disconnect();
  }
}
