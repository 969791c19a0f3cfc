package org.jbtl.launch.internal;

import java.io.PrintWriter;
import java.io.StringWriter;

/**
 * Reports an uncaught exception as the JVM does, with the rank that it happened on, unless the
 * program has a default handler of its own.
 */
record UncaughtExceptions(int rank, int size) implements Thread.UncaughtExceptionHandler {
  static void install(int rank, int size) {
    if (Thread.getDefaultUncaughtExceptionHandler() == null) {
      Thread.setDefaultUncaughtExceptionHandler(new UncaughtExceptions(rank, size));
    }
  }

  @Override
  public void uncaughtException(Thread thread, Throwable failure) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    out.print(
        "Exception in thread \""
            + thread.getName()
            + "\" "
            + (size > 1 ? "of " + Endings.describe(rank) + ": " : ""));
    failure.printStackTrace(out);
    if (failure instanceof LinkageError
        && String.valueOf(failure.getMessage()).matches("(?s)(.*[ '])?mpi[./][A-Z].*")) {
      out.println(otherDialect());
    }
    System.err.print(text);
  }

  private static String otherDialect() {
    return UncaughtExceptions.class.getClassLoader().getResource("mpi/Cartcomm.class") == null
        ? "jbtl: this JVM has the API of Open MPI. For a program of mpiJava or MPJ Express, use --dialect mpj, or org.jbtl:mpi-mpj in place of org.jbtl:mpi"
        : "jbtl: this JVM has the API of MPJ Express. For a program of Open MPI, use --dialect ompi, or org.jbtl:mpi in place of org.jbtl:mpi-mpj";
  }
}
