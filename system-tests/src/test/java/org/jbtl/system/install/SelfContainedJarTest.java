package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Stream;
import org.jbtl.btl.internal.self.SelfComponent;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar that takes the place of {@code mpi.jar}. */
class SelfContainedJarTest {
  private static final String PATH = "mpi.jar:classes";

  @TempDir static Path directory;
  private static Shell shell;

  @BeforeAll
  static void compileAsForJava8() throws Exception {
    Files.copy(Artifacts.file("packaging/all", "jbtl-all", ".jar"), directory.resolve("mpi.jar"));
    shell = new Shell(directory);
    Path javac = Shell.JAVA.resolveSibling("javac");
    shell.succeed(
        javac, "--release=8", "-Xlint:-options", "-cp", PATH, "-d", "classes", shell.addGreeting());
  }

  @Test
  void runsUnderMpirunWithItsTransports() throws Exception {
    Path mpirun = Prerequisites.program("mpirun.openmpi");
    shell.set("JBTL_MCA_btl_base_verbose", 1);
    Result result =
        shell.run(mpirun, "--oversubscribe", "-np", 2, Shell.JAVA, "-cp", PATH, "app.Greeting");
    assertThat(result.out()).as("%s", result).contains("rank 0 has sum 3", "rank 1 has sum 3");
    assertThat(result.err()).contains("over xpmem", "tcp", "efa", "pcie");
    assertThat(result.status()).isZero();
  }

  @Test
  void warningsAreShownWithNoLoggingProvider() throws Exception {
    Files.writeString(
        directory.resolve("Warn.java"), "void main() { org.jbtl.btl.internal.Log.warn(\"oh\"); }");
    assertThat(shell.run(Shell.JAVA, "-cp", PATH, "Warn.java").err().lines())
        .singleElement()
        .asString()
        .contains("WARN", "oh");
  }

  @Test
  void anOlderJvmIsToldWhichVersionItNeeds() throws Exception {
    Path older;
    try (Stream<Path> homes = Files.list(Prerequisites.file(Path.of("/usr/lib/jvm")))) {
      older =
          homes
              .filter(home -> home.toString().matches(".*\\D(8|11|17|21)-.*"))
              .map(home -> home.resolve("bin/java"))
              .filter(Files::isExecutable)
              .findFirst()
              .orElse(null);
    }
    Prerequisites.requireHardware(older != null, "there is no older JVM in /usr/lib/jvm");
    Result result = shell.run(older, "-cp", PATH, "app.Greeting");
    assertThat(result.err()).contains("jbtl needs Java 25 or later");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void aPlugInFindsItsTransportsThoughTheServiceFilesWereNotMerged() throws Exception {
    Path shaded = Files.copy(directory.resolve("mpi.jar"), directory.resolve("shaded.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(shaded)) {
      Files.writeString(
          jar.getPath("META-INF/services/org.jbtl.btl.BtlComponent"),
          SelfComponent.class.getName());
      Files.delete(jar.getPath("META-INF/services/org.jbtl.mca.ParameterGroup"));
    }
    Files.writeString(
        directory.resolve("Host.java"),
        """
        void main() throws Exception {
          URL[] path = {Path.of("shaded.jar").toUri().toURL(), Path.of("classes").toUri().toURL()};
          new URLClassLoader(path).loadClass("app.Greeting")
              .getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        }
        """);
    Result result =
        shell.run(
            Prerequisites.program("mpirun.openmpi"),
            "--oversubscribe",
            "-np",
            2,
            Shell.JAVA,
            "Host.java");
    assertThat(result.out()).as("%s", result).contains("rank 0 has sum 3", "rank 1 has sum 3");
  }

  @Test
  void theListOfStandardProvidersHasEveryService() throws Exception {
    try (FileSystem jar = FileSystems.newFileSystem(directory.resolve("mpi.jar"));
        Stream<Path> services = Files.list(jar.getPath("META-INF/services"))) {
      Properties standard = new Properties();
      standard.load(
          new StringReader(
              Files.readString(
                  jar.getPath("org/jbtl/btl/internal/standard-providers.properties"))));
      assertThat(services.filter(file -> file.getFileName().toString().startsWith("org.jbtl.")))
          .hasSameSizeAs(standard.keySet())
          .allSatisfy(
              file ->
                  assertThat(standard.getProperty(file.getFileName().toString()).split(" "))
                      .containsExactlyInAnyOrderElementsOf(Files.readAllLines(file)));
    }
  }
}
