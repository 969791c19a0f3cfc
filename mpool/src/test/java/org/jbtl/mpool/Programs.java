package org.jbtl.mpool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs checks that need a process of their own. */
final class Programs {
  private static final int DEADLINE_SECONDS = 150;

  private Programs() {}

  /** Runs a main class, which must succeed, and returns its output. */
  static String java(Class<?> main, String... options) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-Xmx128m", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of(options));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return run(command);
  }

  static String run(List<String> command) throws IOException, InterruptedException {
    Path log = Files.createTempFile("jbtl-test", ".log");
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      boolean ended = process.waitFor(DEADLINE_SECONDS, TimeUnit.SECONDS);
      process.destroyForcibly();
      String output = Files.readString(log);
      assertThat(ended && process.exitValue() == 0).as("%s:%n%s", command, output).isTrue();
      return output;
    } finally {
      Files.delete(log);
    }
  }

  /** Returns a size from {@code /proc/self/status}, in bytes. */
  static long status(String field) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith(field + ":"))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }
}
