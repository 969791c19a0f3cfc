package org.jbtl.engine.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The program's own platform threads at one moment, with their stacks. */
final class ThreadCensus {
  /** The library's threads that never act for the program unless a message comes. */
  private static final Pattern PASSIVE =
      Pattern.compile("jbtl-(progress|tcp|launcher|pcie.*)|DestroyJavaVM");

  /**
   * These show that something else may wake a thread: virtual threads, which cannot be listed, or
   * the end of a process.
   */
  private static final Pattern UNSEEN = Pattern.compile("VirtualThread-.*|process reaper.*");

  final Map<Thread, List<StackTraceElement>> stacks = new HashMap<>();
  private boolean inert = true;

  ThreadCensus() {
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              ThreadGroup group = thread.getThreadGroup();
              boolean ofJvm =
                  group == null
                      || group.getParent() == null
                      || group.getName().equals("InnocuousThreadGroup");
              inert &= !UNSEEN.matcher(thread.getName()).matches();
              if (!ofJvm && !PASSIVE.matcher(thread.getName()).matches()) {
                stacks.put(thread, List.of(frames));
                inert &= thread.getState() == Thread.State.WAITING;
              }
            });
  }

  /** Returns whether every thread waits, with no deadline, for another. */
  boolean isInert() {
    return inert;
  }

  /**
   * Returns the names of the threads that keep the JVM alive, if all are idle threads of executors
   * or timers; else none.
   */
  List<String> idleSurvivors() {
    List<String> names = new ArrayList<>();
    for (Map.Entry<Thread, List<StackTraceElement>> entry : stacks.entrySet()) {
      if (!entry.getKey().isDaemon()) {
        if (entry.getValue().stream()
            .anyMatch(frame -> !"java.base".equals(frame.getModuleName()))) {
          return List.of();
        }
        names.add(entry.getKey().getName());
      }
    }
    return names;
  }

  /** Names the MPI call that a thread is in, and the line that made it. */
  String placeOf(Thread thread) {
    List<StackTraceElement> frames = stacks.getOrDefault(thread, List.of());
    for (int i = frames.size() - 2; i >= 0; i--) {
      String type = frames.get(i).getClassName();
      if (type.startsWith("mpi.")) {
        return "in "
            + type.substring("mpi.".length())
            + "."
            + frames.get(i).getMethodName()
            + " at "
            + frames.get(i + 1);
      }
    }
    return "in thread " + thread.getName();
  }
}
