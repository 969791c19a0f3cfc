package org.jbtl.system.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.system.install.Shell.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A separate Maven project that imports the BOM, with one dependency and one more for its tests.
 */
class MavenUserTest {
  private static final List<String> LIBRARIES =
      List.of(
          "mpool",
          "btl-core",
          "launch",
          "btl-xpmem",
          "btl-tcp",
          "btl-efa",
          "btl-pcie",
          "mpi-engine",
          "mpi");

  @TempDir Path directory;

  @Test
  void buildsTestsAndRunsOnTheClassPathAndOnTheModulePath() throws Exception {
    String upstream = System.getProperty("jbtl.repository");
    Prerequisites.require(upstream != null, "only Maven knows where its repository is");
    install(".", "jbtl-parent", false);
    install("packaging/bom", "jbtl-bom", false);
    install("packaging/jbtl", "jbtl", true);
    install("junit", "jbtl-junit", true);
    for (String library : LIBRARIES) {
      install(library, library, true);
    }
    // The user's repository starts with only our artifacts; the rest comes from this build's.
    Files.writeString(
        directory.resolve("settings.xml"),
        """
        <settings>
          <localRepository>%s</localRepository>
          <mirrors><mirror><id>build</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors>
        </settings>
        """
            .formatted(directory.resolve("repository"), Path.of(upstream).toUri()));
    Path sources = Files.createDirectories(directory.resolve("src/main/java"));
    new Shell(sources).addGreeting();
    Files.writeString(sources.resolve("module-info.java"), "module app { requires org.jbtl; }");
    Files.writeString(
        Files.createDirectories(directory.resolve("src/test/java/app")).resolve("SumTest.java"),
        """
        package app;

        class SumTest {
          @org.jbtl.junit.MpiTest(ranks = 2, jvmOptions = "-Djbtl.mca.btl=xpmem")
          void adds() throws mpi.MPIException {
            System.out.println("tested " + mpi.MPI.COMM_WORLD.allReduceObjects(1, Integer::sum));
          }
        }
        """);
    try (InputStream pom = MavenUserTest.class.getResourceAsStream("user-pom.xml")) {
      Files.write(directory.resolve("pom.xml"), pom.readAllBytes());
    }

    Path mvn = Path.of(System.getProperty("jbtl.maven"), "bin/mvn");
    Result result =
        new Shell(directory)
            .set("MAVEN_OPTS", "-XX:TieredStopAtLevel=1")
            .set("JBTL_MCA_btl", "xpmem,tcp,efa,pcie")
            .set("FI_PROVIDER", "efa")
            .run(mvn, "-B", "-q", "-s", "settings.xml", "-Djbtl=" + Artifacts.version(), "test");
    assertThat(result.out().lines())
        .as("%s", result)
        .anyMatch(line -> line.endsWith("rank 0 has sum 1 [class path]"))
        .anyMatch(line -> line.endsWith("rank 0 has sum 1 [module path]"))
        .anyMatch(line -> line.endsWith("tested 2"));
    assertThat(result.status()).isZero();
  }

  @Test
  void everyLibraryHasSourcesAndJavadoc() throws Exception {
    for (String library : LIBRARIES) {
      try (JarFile sources =
              new JarFile(Artifacts.file(library, library, "-sources.jar").toFile());
          JarFile pages = new JarFile(Artifacts.file(library, library, "-javadoc.jar").toFile())) {
        assertThat(sources.getEntry("module-info.java")).as(library).isNotNull();
        assertThat(pages.getEntry("index.html")).as(library).isNotNull();
      }
    }
  }

  private void install(String module, String artifact, boolean hasJar) throws Exception {
    String version = Artifacts.version();
    Path target = directory.resolve("repository/org/jbtl/" + artifact + "/" + version);
    Files.createDirectories(target);
    String stem = artifact + "-" + version;
    Files.copy(Shell.CHECKOUT.resolve(module + "/pom.xml"), target.resolve(stem + ".pom"));
    if (hasJar) {
      Files.copy(Artifacts.file(module, artifact, ".jar"), target.resolve(stem + ".jar"));
    }
  }
}
