package org.jbtl.btl.pcie.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who may have a window. */
class LeaseTest {
  private static final int SIZE = 1 << 20;
  private static final int PLACE_OF_RANK_0 = 64 + 24;

  @TempDir Path directory;
  private Path file;
  private Parameters values;

  /** A job that fills its FIFOs and waits to be killed. */
  static final class Tenant {
    private Tenant() {}

    public static void main(String[] arguments) throws Exception {
      Rig rig = Rig.onAperture(2, Parameters.defaults().with("btl_pcie_aperture", arguments[0]));
      while (rig.endpoint(0, 1).sendInline(Rig.TAG, Span.of(new byte[100]))) {
        rig.endpoint(1, 0).sendInline(Rig.TAG, Span.of(new byte[8]));
      }
      System.out.println("ready");
      System.exit(System.in.read());
    }
  }

  @BeforeEach
  void makeWindow() throws IOException {
    file = directory.resolve("window");
    values = Rig.window(file, SIZE);
  }

  @Test
  void aJobKeepsItsWindowWhileStoppedAndLosesItWhenKilled() throws Exception {
    Process tenant =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Tenant.class.getName(),
                file.toString())
            .redirectErrorStream(true)
            .start();
    try (BufferedReader output = tenant.inputReader()) {
      assertThat(output.readLine()).isEqualTo("ready");
      assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + tenant.pid()).start().waitFor())
          .isZero();
      assertInUse("process " + tenant.pid() + " on this host");
    } finally {
      tenant.destroyForcibly().waitFor();
    }
    assertWorks(values.with("btl_pcie_takeover_wait", "3600")); // no need to wait on this host
  }

  @Test
  void aJobOutOfSightIsKnownByItsHeartbeat() throws Exception {
    byte[] crashed;
    try (Rig tenant = Rig.onAperture(2, values);
        Arena arena = Arena.ofConfined()) {
      MemorySegment window = Rig.map(file, arena);
      window.set(JAVA_LONG, PLACE_OF_RANK_0, 1);
      window.set(JAVA_LONG, PLACE_OF_RANK_0 + 64, 1);
      assertInUse("has a heartbeat");
      tenant.checkMessages();
      crashed = Rig.bytes(window);
    }
    Files.write(file, crashed);
    assertWorks(values.with("btl_pcie_takeover_wait", "0.2"));
  }

  @Test
  void aJobThatLosesItsWindowFailsAndWritesNoMore() throws Exception {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment window = Rig.map(file, arena);
      byte[] before;
      try (Rig rig = Rig.onAperture(2, values)) {
        window.set(JAVA_LONG, 8, 2);
        assertThat(rig.awaitFailure(0, 1)).hasMessageContaining("taken by another job");
        rig.awaitFailure(1, 0);
        before = Rig.bytes(window);
      }
      assertThat(Rig.bytes(window)).isEqualTo(before);
    }
  }

  @Test
  void garbageDoesNoHarmAndAClosedJobLeavesAtOnce() throws Exception {
    Files.write(file, Rig.random(SIZE, 5));
    assertWorks(values);
    assertWorks(values.with("btl_pcie_takeover_wait", "3600"));
  }

  @Test
  void ranksWithDifferentWindowsDoNotConnect() throws Exception {
    Job stranger = Rig.jobs(2, Rig.window(directory.resolve("other"), SIZE)).getLast();
    List<Job> jobs = List.of(Rig.jobs(2, values).getFirst(), stranger);
    assertThatThrownBy(() -> new Rig(jobs, ApertureDriver::open))
        .hasMessageContaining("rank 1 on host1 does not share the window");
  }

  @Test
  void aRankCannotOpenItsWindowTwice() throws Exception {
    List<Job> jobs = Rig.jobs(2, values);
    try (Rig rig = new Rig(jobs, ApertureDriver::open)) {
      assertThatThrownBy(() -> ApertureDriver.open(jobs.getFirst()))
          .hasMessageContaining("already");
      rig.checkMessages();
    }
  }

  private void assertInUse(String sign) {
    Parameters patient = values.with("btl_pcie_takeover_wait", "60");
    assertThatThrownBy(() -> Rig.onAperture(3, patient))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll("in use by a live job", sign);
    assertThatThrownBy(() -> new PcieComponent().probe(patient)).hasMessageContaining(sign);
  }

  private static void assertWorks(Parameters values) throws UnavailableException {
    try (Rig rig = Rig.onAperture(2, values)) {
      rig.checkMessages();
    }
  }
}
