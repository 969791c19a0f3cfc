package org.jbtl.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi.MPI;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;

/**
 * A finished job: on jbtl's package {@code mpi}, or on Open MPI's jar under its own {@code mpirun}.
 */
record MpiRun(int status, String output) {
  private static final String OPEN_MPI_JAR = System.getProperty("openmpi.jar", "");
  private static final Duration DEADLINE = Duration.ofMinutes(2);
  private static final List<String> JVM_OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  /**
   * Returns the jar that {@code -Dopenmpi.jar} names, or else the one that {@code scripts/test} has
   * built.
   */
  static Path library() {
    return Prerequisites.file(
        OPEN_MPI_JAR.isEmpty()
            ? Prerequisites.condaEnvironment("mpi-jar").resolve("mpi.jar")
            : Path.of(System.getProperty("jbtl.root")).resolve(OPEN_MPI_JAR).normalize());
  }

  static Path locationOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  static MpiRun of(boolean onOpenMpi, int size, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    return onOpenMpi ? onOpenMpi(size, main, arguments) : onJbtl(size, main, arguments);
  }

  static MpiRun onJbtl(int size, Class<?> main, String... arguments) throws InterruptedException {
    String classPath = System.getProperty("java.class.path");
    try (LocalJob job =
        LocalLauncher.java(size, JVM_OPTIONS, classPath, main.getName(), arguments).start()) {
      return new MpiRun(job.await(DEADLINE), job.output());
    }
  }

  static MpiRun onOpenMpi(int size, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    Path lib = library().toRealPath().getParent();
    List<String> command =
        new ArrayList<>(List.of(mpirun(lib), "--allow-run-as-root", "--oversubscribe"));
    command.addAll(
        List.of(
            "--mca",
            "oob_tcp_if_include",
            "lo",
            "--mca",
            "pml",
            "ob1",
            "--mca",
            "btl",
            "self,vader"));
    // Through env, or mpirun would add the mpi.jar of its own installation.
    command.addAll(List.of("-n", "" + size, "env", System.getProperty("java.home") + "/bin/java"));
    command.addAll(JVM_OPTIONS);
    command.addAll(
        List.of("--enable-native-access=ALL-UNNAMED", "-Djava.library.path=" + libraryPath(lib)));
    command.addAll(List.of("-cp", classPathWithOpenMpi(), main.getName()));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile("mpirun", ".txt");
    Process mpirun =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      mpirun.getOutputStream().close();
      boolean ended = mpirun.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS);
      assertThat(ended).as("the job has not ended:%n%s", Files.readString(output)).isTrue();
      return new MpiRun(mpirun.exitValue(), Files.readString(output));
    } finally {
      mpirun.descendants().forEach(ProcessHandle::destroyForcibly);
      mpirun.destroyForcibly();
      Files.delete(output);
    }
  }

  /** An installation keeps the jar in {@code lib}, beside {@code bin}; a distribution may not. */
  private static String mpirun(Path lib) {
    Path sibling = lib.resolveSibling("bin/mpirun");
    String named = System.getProperty("openmpi.mpirun");
    if (named != null) {
      return named;
    }
    return (Files.isExecutable(sibling) ? sibling : Prerequisites.program("mpirun")).toString();
  }

  private static String libraryPath(Path lib) {
    String architecture = System.getProperty("os.arch").replace("amd64", "x86_64");
    return String.join(
        File.pathSeparator,
        lib.toString(),
        System.getProperty("java.library.path"),
        "/usr/lib/" + architecture + "-linux-gnu");
  }

  private static String classPathWithOpenMpi() {
    Path ours = locationOf(MPI.class);
    Stream<Path> others =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.isEmpty())
            .map(Path::of)
            .filter(entry -> !entry.equals(ours));
    return Stream.concat(Stream.of(library()), others)
        .map(Path::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }
}
