package org.jbtl.btl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CounterEventsTest {
  @TempDir Path directory;

  /** A job of one rank that sends itself a message. */
  static final class Quiet {
    public static void main(String[] arguments) {
      try (Btl btl = Btl.open(Ranks.alone(), Parameters.defaults())) {
        send(btl, 1);
      }
    }

    static void send(Btl btl, int bytes) {
      btl.onMessage(1, (from, message) -> {});
      btl.endpoint(0).sendInline(1, Span.of(new byte[bytes]));
      btl.progress();
    }

    private Quiet() {}
  }

  @Test
  void aRecordingGetsCountersWhileTheJobRunsAndAtItsEnd() throws Exception {
    Path during = directory.resolve("during.jfr");
    Path after = directory.resolve("after.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("org.jbtl.Counter").with("period", "endChunk");
      recording.start();
      try (Btl btl = Btl.open(Ranks.alone(), Parameters.defaults())) {
        btl.modules().getFirst().counters().add(Counter.named("cache_hits"), 3);
        Quiet.send(btl, 40);
        recording.dump(during);
        Quiet.send(btl, 2);
      }
      recording.dump(after);
    }
    assertThat(readings(during)).contains("self 0>0 bytes_sent=40", "self 0>-1 cache_hits=3");
    assertThat(readings(after)).contains("self 0>0 bytes_sent=42");
  }

  @Test
  void withoutARecordingNeitherTheRecorderNorRmaIsLoaded() throws Exception {
    Path log = directory.resolve("classes.log");
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-verbose:class",
                "-cp",
                System.getProperty("java.class.path"),
                Quiet.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(java.waitFor(60, TimeUnit.SECONDS)).isTrue();
      assertThat(java.exitValue()).isZero();
    } finally {
      java.destroyForcibly();
    }
    assertThat(Files.readAllLines(log, UTF_8))
        .filteredOn(
            line ->
                line.matches(
                    ".*] (jdk\\.jfr|org\\.jbtl\\.btl\\.Rma|org\\.apache|com\\.sun\\.jna).*"))
        .singleElement()
        .asString()
        .contains("jdk.jfr.FlightRecorder ");
  }

  private static List<String> readings(Path file) throws Exception {
    return RecordingFile.readAllEvents(file).stream()
        .filter(event -> event.getEventType().getName().equals("org.jbtl.Counter"))
        .map(
            event ->
                "%s %d>%d %s=%d"
                    .formatted(
                        event.getString("transport"),
                        event.getInt("rank"),
                        event.getInt("peer"),
                        event.getString("counter"),
                        event.getLong("value")))
        .toList();
  }
}
