package org.jbtl.examples;

import mpi.MPI;
import mpi.MPIException;

/** What the MPI examples do with their command lines. */
final class Arguments {
  private static final int BAD_INPUT = 2;

  private Arguments() {}

  /** Returns an argument, the fallback if it is absent, or 0 if it is not a positive number. */
  static int positive(String[] args, int index, int fallback) {
    try {
      return index < args.length ? Math.max(0, Integer.parseInt(args[index])) : fallback;
    } catch (NumberFormatException e) {
      return 0;
    }
  }

  /** Ends the job with rank 0's message. Every rank calls it. */
  static void refuse(String message) throws MPIException {
    if (MPI.COMM_WORLD.getRank() == 0) {
      System.err.println(message);
    }
    MPI.Finalize();
    System.exit(BAD_INPUT);
  }
}
