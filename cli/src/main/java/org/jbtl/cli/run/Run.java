package org.jbtl.cli.run;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jbtl.btl.internal.Registry;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.jbtl.mca.Parameters;

/**
 * The launcher behind {@code jbtl run}. The script has parsed the user's options, and passes {@code
 * RANKS KEEP_GOING CLASS_PATH JVM_OPTION... -- PROGRAM ARGUMENT...}.
 */
public final class Run {
  private static final int FIRST_OPTION = 3;
  private static final int USAGE_ERROR = 2;

  private final int ranks;
  private final boolean keepGoing;
  private final String classPath;
  private final List<String> options;
  private final String program;
  private final List<String> arguments;
  private volatile boolean signalled;

  private Run(List<String> words) {
    int separator = words.indexOf("--");
    ranks = Integer.parseInt(words.get(0));
    keepGoing = Boolean.parseBoolean(words.get(1));
    classPath = words.get(2);
    options = words.subList(FIRST_OPTION, separator);
    program = words.get(separator + 1);
    arguments = words.subList(separator + 2, words.size());
  }

  public static void main(String[] args) throws InterruptedException {
    Run run = new Run(List.of(args));
    int status;
    try {
      run.checkParameters();
      status = run.program.endsWith(".java") ? run.compileAndLaunch() : run.launchCompiled();
    } catch (IllegalArgumentException | IOException | UncheckedIOException e) {
      System.err.println("jbtl: " + e.getMessage());
      status = e instanceof IllegalArgumentException ? USAGE_ERROR : 1;
    }
    if (status != 0 && !run.signalled) { // After a signal, the JVM's own status says which.
      System.exit(status);
    }
  }

  /** Reports a bad parameter once, where otherwise every rank would. */
  private void checkParameters() throws IOException {
    Properties properties = new Properties();
    properties.setProperty("user.home", System.getProperty("user.home"));
    boolean seesEverything = true;
    for (String option : options) {
      int equals = option.indexOf('=');
      if (option.startsWith("-D") && equals > 0) {
        properties.setProperty(option.substring(2, equals), option.substring(equals + 1));
      }
      seesEverything &= !option.startsWith("--module-path") && !option.startsWith("@");
    }
    Parameters parameters = Parameters.load(properties, System.getenv());
    if (seesEverything && !parameters.names().isEmpty()) {
      try (UserClassPath _ = new UserClassPath(classPath)) {
        Registry.discover().validate(parameters);
      }
    }
  }

  private int launchCompiled() throws InterruptedException {
    return launch(options, classPath, program);
  }

  private int compileAndLaunch() throws IOException, InterruptedException {
    try (SourceProgram source = new SourceProgram(Path.of(program))) {
      return source.compile(classPath, options)
          ? launch(SourceProgram.forJvm(options), source.extend(classPath), source.mainClass())
          : 1;
    }
  }

  private int launch(List<String> jvmOptions, String path, String main)
      throws InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", path, main));
    command.addAll(arguments);
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    OutputStream err = outputsCoincide() ? out : new FileOutputStream(FileDescriptor.err);
    LocalLauncher launcher = LocalLauncher.of(ranks, command).inheritInput().forward(out, err);
    LocalJob job = (keepGoing ? launcher.keepGoing() : launcher).start();
    Thread onSignal =
        new Thread(
            () -> {
              signalled = true;
              job.close();
            });
    Runtime.getRuntime().addShutdownHook(onSignal);
    return job.await();
  }

  /** Lines of the two outputs must not cut into each other where they share a terminal or file. */
  private static boolean outputsCoincide() {
    try {
      return Files.isSameFile(Path.of("/proc/self/fd/1"), Path.of("/proc/self/fd/2"));
    } catch (IOException e) {
      return false;
    }
  }
}
