package org.jbtl.btl.testkit;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The descriptors, shared mappings and threads of this process. */
record OpenResources(List<String> descriptors, List<String> mappings, List<String> threads) {
  static OpenResources now() throws IOException {
    List<String> descriptors = new ArrayList<>();
    for (File link : list("/proc/self/fd")) {
      try {
        descriptors.add(Files.readSymbolicLink(link.toPath()).toString());
      } catch (IOException closedMeanwhile) {
        // such as the descriptor of the listing itself
      }
    }
    List<String> threads = new ArrayList<>();
    for (File task : list("/proc/self/task")) {
      try {
        threads.add(Files.readString(task.toPath().resolve("comm")).strip());
      } catch (IOException endedMeanwhile) {
        // then it is not left
      }
    }
    List<String> mappings =
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.charAt(line.indexOf(' ') + 4) == 's')
            .toList();
    return new OpenResources(descriptors, mappings, threads);
  }

  /** Describes each kind of which there are more than {@code earlier}. */
  List<String> beyond(OpenResources earlier) {
    List<String> extra = new ArrayList<>();
    compare("descriptors", earlier.descriptors, descriptors, extra);
    compare("mappings", earlier.mappings, mappings, extra);
    compare("threads", earlier.threads, threads, extra);
    return extra;
  }

  private static void compare(
      String kind, List<String> before, List<String> after, List<String> extra) {
    if (after.size() > before.size()) {
      List<String> added = new ArrayList<>(after);
      before.forEach(added::remove);
      extra.add(kind + " " + added);
    }
  }

  private static File[] list(String directory) {
    return Objects.requireNonNull(new File(directory).listFiles(), directory);
  }
}
