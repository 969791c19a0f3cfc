package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.jbtl.system.install.Shell.Running;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code jbtl java} under the real launchers of Open MPI and MPICH, on one host. */
class OtherLaunchersTest {
  enum Launcher {
    OPEN_MPI_4,
    OPEN_MPI_5,
    MPICH,
    MPICH_BY_PORT;

    List<Object> command() {
      return switch (this) {
        case OPEN_MPI_4 -> openMpi(Prerequisites.program("mpirun.openmpi"));
        case OPEN_MPI_5 -> openMpi(Prerequisites.condaEnvironment("ompi5").resolve("bin/mpirun"));
        case MPICH -> List.of(hydra(), "-iface", "lo");
        case MPICH_BY_PORT -> List.of(hydra(), "-iface", "lo", "-pmi-port");
      };
    }

    private static List<Object> openMpi(Path mpirun) {
      return List.of(
          mpirun, "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader");
    }

    private static Path hydra() {
      return Prerequisites.condaEnvironment("mpich").resolve("bin/mpiexec");
    }
  }

  private Shell shell;

  @BeforeEach
  void prepare(@TempDir Path directory) {
    shell = new Shell(directory).set("TMPDIR", directory);
    shell.set("JBTL_CLASSPATH", System.getProperty("java.class.path"));
  }

  private static List<Object> ranks(int count, String ending) {
    Path jbtl = Shell.CHECKOUT.resolve("scripts/jbtl");
    return List.of(
        "-n", count, jbtl, "java", "-XX:TieredStopAtLevel=1", GuestRank.class.getName(), ending);
  }

  @ParameterizedTest
  @EnumSource
  void twoProgramsFormOneJobWithNoWarning(Launcher launcher) throws Exception {
    assertThat(shell.succeed(launcher.command(), ranks(1, "finish"), ":", ranks(1, "finish")))
        .contains(
            "rank 0 of program 0 has sum 3, and signals work",
            "rank 1 of program 1 has sum 3, and signals work");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH"})
  void anAbortEndsTheJobWithItsStatus(Launcher launcher) throws Exception {
    Result result = shell.run(launcher.command(), ranks(2, "abort"));
    assertThat(result.status()).as("%s", result).isEqualTo(7);
    assertThat(result.err()).contains("aborted the job with status 7");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH"})
  void ranksDoNotOutliveAKilledLauncher(Launcher launcher) throws Exception {
    try (Running job = shell.start(launcher.command(), ranks(2, "sleep"))) {
      job.awaitLines(2);
      job.process.destroyForcibly();
      assertThat(job.finish().status()).isEqualTo(137);
    }
  }
}
