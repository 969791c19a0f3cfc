package org.jbtl.system.soak;

import mpi.MPIException;

/** Assertions for ranks, which start faster without a library of them. */
final class Checks {
  interface Call {
    void run() throws MPIException;
  }

  private Checks() {}

  static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  static void refused(int errorClass, Call call) throws MPIException {
    try {
      call.run();
    } catch (MPIException e) {
      if (e.getErrorClass() == errorClass) {
        return;
      }
      throw e;
    }
    throw new AssertionError("a call succeeded that should raise class " + errorClass);
  }
}
