package org.jbtl.btl;

import org.jspecify.annotations.Nullable;

/** Learns the end of an operation. One instance may serve any number of operations. */
@FunctionalInterface
public interface Completion {
  /** Ignores the outcome. */
  Completion NONE =
      new Completion() {
        @Override
        public void onComplete(@Nullable BtlException failure) {}
      };

  /**
   * Runs exactly once for each accepted operation, inside {@code progress} or {@code close} and
   * never inside the call that started it. The operation's memory is the caller's again. It may
   * start operations, but may not call {@code progress} or wait.
   *
   * @param failure null on success
   */
  void onComplete(@Nullable BtlException failure);
}
