package org.jbtl.engine.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.Job;
import org.jspecify.annotations.Nullable;

/** How this process was started, under the keys that Open MPI uses in {@code MPI_INFO_ENV}. */
public final class LaunchInfo {
  private static final List<String> THREAD_LEVELS =
      List.of(
          "MPI_THREAD_SINGLE",
          "MPI_THREAD_FUNNELED",
          "MPI_THREAD_SERIALIZED",
          "MPI_THREAD_MULTIPLE");
  private static final String JAR_LAUNCHER = "org.jbtl.cli.run.JarMain";

  private LaunchInfo() {}

  /** Returns the entries; to be called on the thread that starts MPI. */
  public static Map<String, String> describe(Job job, String @Nullable [] args, int threadLevel) {
    List<String> firstRanks = new ArrayList<>();
    List<String> sizes = new ArrayList<>();
    for (int first = 0, end; first < job.peers().size(); first = end) {
      end = endOfApplication(job, first);
      firstRanks.add(Integer.toString(first));
      sizes.add(Integer.toString(end - first));
    }
    Map<String, String> entries = new LinkedHashMap<>();
    entries.put("command", mainClass());
    entries.put("argv", args == null ? "" : String.join(" ", args));
    entries.put("maxprocs", Integer.toString(job.peers().size()));
    entries.put("soft", Integer.toString(job.peers().size()));
    entries.put("host", job.self().host());
    entries.put("arch", architecture());
    entries.put("wdir", System.getProperty("user.dir"));
    entries.put("thread_level", THREAD_LEVELS.get(threadLevel));
    entries.put("ompi_num_apps", Integer.toString(sizes.size()));
    entries.put("ompi_first_rank", String.join(" ", firstRanks));
    entries.put("ompi_np", String.join(" ", sizes));
    return entries;
  }

  /**
   * The command line names only a file if the program is a jar or a source, so the stack is asked.
   */
  private static String mainClass() {
    StackTraceElement[] frames = Thread.currentThread().getStackTrace();
    for (int i = frames.length - 1; i >= 0; i--) {
      StackTraceElement frame = frames[i];
      boolean launcher =
          frame.getClassName().equals(JAR_LAUNCHER) || "jdk.compiler".equals(frame.getModuleName());
      if (frame.getMethodName().equals("main") && !launcher) {
        return frame.getClassName();
      }
    }
    return System.getProperty("sun.java.command", "java").split(" ", 2)[0];
  }

  /** Returns the processor's name as {@code uname -m} gives it. */
  private static String architecture() {
    String name = System.getProperty("os.arch");
    return name.equals("amd64") ? "x86_64" : name;
  }

  /** A program's ranks are consecutive, so few need be looked up. */
  private static int endOfApplication(Job job, int first) {
    int inside = first;
    int outside = job.peers().size();
    for (int probe = outside - 1; probe > inside; probe = (inside + outside) >>> 1) {
      if (job.applicationOf(probe) == job.applicationOf(first)) {
        inside = probe;
      } else {
        outside = probe;
      }
    }
    return outside;
  }
}
