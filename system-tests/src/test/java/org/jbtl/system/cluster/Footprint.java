package org.jbtl.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jbtl.launch.LocalJob;

/**
 * The processes, sockets and shared files of a running job, to check afterwards that all have gone.
 */
final class Footprint {
  private final List<ProcessHandle> processes = new ArrayList<>();
  private final Set<String> socketInodes = new HashSet<>();
  private final Set<Path> sharedFiles = new HashSet<>();

  Footprint(LocalJob job, int size) throws IOException {
    for (int rank = 0; rank < size; rank++) {
      ProcessHandle process = job.process(rank);
      processes.add(process);
      process.descendants().forEach(processes::add);
      Path proc = Path.of("/proc/" + process.pid());
      try (Stream<Path> descriptors = Files.list(proc.resolve("fd"))) {
        descriptors.map(Footprint::target).forEach(this::note);
      }
      Files.readAllLines(proc.resolve("maps")).forEach(this::note);
    }
    assertThat(socketInodes).as("at least the sockets to the launcher").isNotEmpty();
  }

  void assertGone(Path temporaryDirectory) throws IOException {
    assertThat(processes).noneMatch(ProcessHandle::isAlive);
    assertThat(sharedFiles).noneMatch(Files::exists);
    assertThat(temporaryDirectory).isEmptyDirectory();
    for (String table : List.of("tcp", "tcp6", "udp", "udp6")) {
      Path sockets = Path.of("/proc/net", table);
      if (Files.exists(sockets)) {
        assertThat(Files.readAllLines(sockets))
            .noneMatch(line -> socketInodes.contains(line.strip().split(" +", -1)[9]));
      }
    }
  }

  private void note(String resource) {
    if (resource.startsWith("socket:[")) {
      socketInodes.add(resource.replaceAll("\\D", ""));
    } else if (resource.contains("/dev/shm/")) {
      sharedFiles.add(Path.of(resource.substring(resource.indexOf("/dev/shm/"))));
    }
  }

  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }
}
