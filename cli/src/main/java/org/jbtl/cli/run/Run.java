package org.jbtl.cli.run;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jbtl.btl.internal.ProcessStatus;
import org.jbtl.btl.internal.Registry;
import org.jbtl.cli.trace.TraceFile;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.jbtl.launch.RankCommand;
import org.jbtl.mca.Parameters;

/**
 * The launcher behind {@code jbtl run}. The script has parsed the user's options. It passes those
 * of the job as {@code NAME=VALUE}, then {@code --}, and then each {@link Program}.
 */
public final class Run {
  private static final int USAGE_ERROR = 2;

  /** ETIMEDOUT, as Open MPI has it. */
  private static final int TIMED_OUT = 110;

  private static final int DEBUG_PORT = 5005;

  private final Map<String, String> job = new HashMap<>();
  private final List<Program> programs = new ArrayList<>();
  private volatile boolean signalled;

  private Run(Iterator<String> words) {
    for (String word = words.next(); !word.equals("--"); word = words.next()) {
      job.put(word.substring(0, word.indexOf('=')), word.substring(word.indexOf('=') + 1));
    }
    while (words.hasNext()) {
      programs.add(Program.read(words));
    }
  }

  public static void main(String[] args) throws InterruptedException {
    Run run = new Run(List.of(args).iterator());
    int status;
    try {
      for (Program program : run.programs) {
        checkParameters(program);
      }
      status = run.compileAndLaunch(0);
    } catch (IllegalArgumentException | IOException | UncheckedIOException e) {
      System.err.println("jbtl: " + e.getMessage());
      status = e instanceof IllegalArgumentException ? USAGE_ERROR : 1;
    }
    if (status != 0 && !run.signalled) { // After a signal, the JVM's own status says which.
      System.exit(status);
    }
  }

  /** Reports a bad parameter once, where otherwise every rank would. */
  private static void checkParameters(Program program) throws IOException {
    Properties properties = new Properties();
    properties.setProperty("user.home", System.getProperty("user.home"));
    boolean seesEverything = true;
    for (String option : program.options()) {
      int equals = option.indexOf('=');
      if (option.startsWith("-D") && equals > 0) {
        properties.setProperty(option.substring(2, equals), option.substring(equals + 1));
      }
      seesEverything &= !option.startsWith("--module-path") && !option.startsWith("@");
    }
    Parameters parameters = Parameters.load(properties, System.getenv());
    if (seesEverything && !parameters.names().isEmpty()) {
      try (UserClassPath _ = new UserClassPath(program.classPath())) {
        Registry.discover().validate(parameters);
      }
    }
  }

  /**
   * Compiles the sources among the programs from {@code next} on, whose classes last while the job
   * runs.
   */
  private int compileAndLaunch(int next) throws IOException, InterruptedException {
    if (next == programs.size()) {
      return launch();
    }
    Program program = programs.get(next);
    if (!program.target().getFirst().endsWith(".java")) {
      return compileAndLaunch(next + 1);
    }
    try (SourceProgram source = new SourceProgram(Path.of(program.target().getFirst()))) {
      if (!source.compile(program.classPath(), program.options())) {
        return 1;
      }
      programs.set(next, program.compiled(source));
      return compileAndLaunch(next + 1);
    }
  }

  private int launch() throws IOException, InterruptedException {
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    OutputStream err = outputsCoincide() ? out : new FileOutputStream(FileDescriptor.err);
    LocalLauncher launcher = LocalLauncher.of(commands()).inheritInput().forward(out, err);
    if (job.containsKey("tag-output") || job.containsKey("output-filename")) {
      launcher.filter(
          (rank, isError, output) ->
              new RankOutput(
                  output, rank, isError, job.containsKey("tag-output"), option("output-filename")));
    }
    if (job.containsKey("trace")) {
      TraceFile.begin(Path.of(option("trace")));
    }
    LocalJob running = (job.containsKey("keep-going") ? launcher.keepGoing() : launcher).start();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  signalled = true;
                  running.close();
                }));
    int status = await(running);
    if (job.containsKey("trace")) {
      TraceFile.end(Path.of(option("trace")));
    }
    return status;
  }

  private int await(LocalJob running) throws InterruptedException {
    if (!job.containsKey("timeout")) {
      return running.await();
    }
    try {
      return running.await(Duration.ofSeconds(Long.parseLong(option("timeout"))));
    } catch (IllegalStateException late) {
      System.err.println(
          "jbtl: the job was ended after its --timeout of " + option("timeout") + " s");
      return TIMED_OUT;
    }
  }

  private List<RankCommand> commands() {
    int size = 0;
    for (Program program : programs) {
      size = LocalLauncher.checkSize(size + LocalLauncher.checkSize(program.ranks()));
    }
    Placement placement =
        job.containsKey("bind-to") || job.containsKey("map-by")
            ? new Placement(
                option("map-by"),
                option("bind-to"),
                Path.of("/sys/devices/system/cpu"),
                ProcessStatus.ofThisProcess().processors())
            : null;
    List<RankCommand> commands = new ArrayList<>();
    for (int application = 0; application < programs.size(); application++) {
      for (int i = 0; i < programs.get(application).ranks(); i++) {
        int rank = commands.size();
        commands.add(
            programs
                .get(application)
                .commandOf(
                    rank,
                    size,
                    application,
                    placement == null ? List.of() : placement.prefixOf(rank),
                    debugging(rank, size)));
      }
    }
    return commands;
  }

  private List<String> debugging(int rank, int size) {
    if (!job.containsKey("debug")) {
      return List.of();
    }
    String[] parts = option("debug").split(":", 2);
    if (Integer.parseInt(parts[0]) >= size) {
      throw new IllegalArgumentException(
          "--debug names rank " + parts[0] + ", but the job has " + size);
    }
    return Integer.parseInt(parts[0]) != rank
        ? List.of()
        : List.of(
            "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:"
                + (parts.length > 1 ? parts[1] : DEBUG_PORT));
  }

  private String option(String name) {
    return job.getOrDefault(name, "");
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
