package org.jbtl.engine.internal;

import org.jbtl.mpool.internal.Libc;

/**
 * Puts a full fence into another thread, so that it needs none of its own where this one is rare.
 */
final class AsymmetricFence {
  /** The kernel's call. Its first use loads JNA. */
  private static final class Membarrier {
    static final int PRIVATE_EXPEDITED = 8;
    static final int REGISTER_PRIVATE_EXPEDITED = 16;
    static final int NUMBER =
        switch (System.getProperty("os.arch")) {
          case "amd64" -> 324;
          case "aarch64" -> 283;
          default -> 0;
        };
    static final boolean WORKS = call(REGISTER_PRIVATE_EXPEDITED);

    static boolean call(int command) {
      try {
        return NUMBER != 0 && Libc.syscall(NUMBER, command, 0, 0) == 0;
      } catch (LinkageError e) {
        return false;
      }
    }
  }

  private AsymmetricFence() {}

  /**
   * Returns whether the kernel is to fence this thread, having loaded what that takes. The JVM's
   * handshake loads nothing, but may wait as long as a running thread stays in one loop.
   */
  static boolean usesKernel(Thread other) {
    return other.getState() == Thread.State.RUNNABLE && Membarrier.WORKS;
  }

  @SuppressWarnings("ReturnValueIgnored") // reading another thread's stack is a handshake with it
  static void force(Thread other) {
    if (!usesKernel(other) || !Membarrier.call(Membarrier.PRIVATE_EXPEDITED)) {
      other.getStackTrace();
    }
  }
}
