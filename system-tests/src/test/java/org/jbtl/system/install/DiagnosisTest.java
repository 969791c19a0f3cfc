package org.jbtl.system.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jbtl.system.install.Shell.Result;
import org.jbtl.system.install.Shell.Running;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user is told of a job that goes wrong. */
class DiagnosisTest {
  @TempDir static Path home;
  private static Path jbtl;
  private static Shell user;

  @BeforeAll
  static void install() throws Exception {
    jbtl = Artifacts.unpack(home).resolve("bin/jbtl");
    user = new Shell(home);
    user.succeed(jbtl.resolveSibling("mpijavac"), "-d", "classes", user.addSource("Habits.java"));
  }

  private static List<Object> run(int ranks, Object... options) {
    return Stream.concat(
            Stream.of(jbtl, "run", "-np", ranks, "-XX:TieredStopAtLevel=1", "-cp", "classes"),
            Stream.of(options))
        .toList();
  }

  @Test
  void aDeadlockExplainsItselfAndSlowJobsRunOn() throws Exception {
    try (Running stuck = user.start(run(3, "Habits", "deadlock"));
        Running slow = user.start(run(2, "Habits", "slow", 6000, "platform"));
        Running hidden = user.start(run(2, "Habits", "slow", 6000, "virtual"));
        Running forgetful = user.start(run(1, "--timeout", 8, "Habits", "forget"))) {
      Result result = stuck.finish();
      List<String> source = Files.readAllLines(home.resolve("Habits.java"));
      int line =
          1
              + IntStream.range(0, source.size())
                  .filter(i -> source.get(i).contains("// the deadlock"))
                  .findFirst()
                  .orElseThrow();
      assertThat(result.status()).isOne();
      assertThat(result.err())
          .startsWith("jbtl: deadlock")
          .containsPattern(
              "rank 0 \\(pid \\d+\\) waits in Comm.recv at .*Habits.java:"
                  + line
                  + "\\) for a receive from rank 1.*tag 7")
          .containsPattern("rank 2 \\(pid \\d+\\) waits in MPI.Finalize at .* for Finalize")
          .doesNotContain("barrier");
      assertThat(List.of(slow.finish(), hidden.finish())).containsOnly(new Result(0, "", ""));
      assertThat(forgetful.finish().err())
          .containsPattern("main has ended without MPI.Finalize.*pool-1-thread-1");
    }
  }

  @Test
  void exceptionsNameTheirRankAndEchoesAreFew() throws Exception {
    Result result = user.run(run(4, "Habits", "throw"));
    assertThat(result.err())
        .containsPattern("^Exception in thread \"helper\" of rank 1 on \\S+ \\(pid \\d+\\)")
        .containsPattern("\"main\" of rank 1 .*the first cause");
    assertThat(result.err().substring(result.err().indexOf("the first cause")).lines())
        .hasSizeLessThan(8);
    assertThat(result.status()).isOne();
  }

  @Test
  void aRankWaitsForADebuggerOnLoopback() throws Exception {
    try (Running job = user.start(run(2, "--debug", "1:0", "Habits", "talk"))) {
      job.awaitLines(1);
      int port = Integer.parseInt(job.sofar().out().replaceAll("\\D", ""));
      try (Socket debugger = new Socket(InetAddress.getLoopbackAddress(), port)) {
        byte[] handshake = "JDWP-Handshake".getBytes(UTF_8);
        debugger.getOutputStream().write(handshake);
        assertThat(debugger.getInputStream().readNBytes(handshake.length)).isEqualTo(handshake);
      }
      assertThat(job.finish().status()).isZero();
    }
  }

  @Test
  void aTraceHasEveryRanksCallsAndMatchingMessages() throws Exception {
    user.succeed(run(2, "--trace", "my trace.json", "Habits", "talk"));
    List<JsonObject> events =
        JsonParser.parseString(Files.readString(home.resolve("my trace.json")))
            .getAsJsonArray()
            .asList()
            .stream()
            .map(JsonElement::getAsJsonObject)
            .toList();
    for (int rank : List.of(0, 1)) {
      List<JsonObject> own =
          events.stream().filter(event -> event.get("pid").getAsInt() == rank).toList();
      List<JsonObject> begun =
          own.stream().filter(event -> event.get("ph").getAsString().equals("B")).toList();
      assertThat(begun)
          .extracting(event -> event.get("name").getAsString())
          .containsSubsequence("Init", "sendRecvReplace", "send", "allReduce", "Finalize");
      assertThat(begun).anyMatch(event -> event.get("args").toString().contains("\"dest\":9"));
      assertThat(own)
          .filteredOn(event -> event.get("ph").getAsString().equals("E"))
          .hasSameSizeAs(begun);
    }
    List<JsonElement> sent =
        events.stream()
            .filter(event -> event.has("flow_out"))
            .map(event -> event.get("bind_id"))
            .toList();
    assertThat(events)
        .filteredOn(event -> event.has("flow_in"))
        .hasSizeGreaterThan(5)
        .allMatch(event -> sent.contains(event.get("bind_id")));
  }
}
