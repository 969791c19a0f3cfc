package org.jbtl.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jspecify.annotations.Nullable;

/** Hands out completions, and checks that each runs exactly once. */
final class Outcomes {
  private final Rank rank;
  private final List<BtlException> failures = new ArrayList<>();
  private int pending;

  Outcomes(Rank rank) {
    this.rank = rank;
  }

  Completion next() {
    return next(() -> {});
  }

  /** Returns a completion that runs {@code onSuccess} if the operation succeeds. */
  Completion next(Runnable onSuccess) {
    pending++;
    return new Completion() {
      private boolean ran;

      @Override
      public void onComplete(@Nullable BtlException failure) {
        assertFalse(ran, "a completion ran twice");
        ran = true;
        pending--;
        if (failure == null) {
          onSuccess.run();
        } else {
          failures.add(failure);
        }
      }
    };
  }

  int pending() {
    return pending;
  }

  /** Waits for every completion, and returns the failures since the last wait. */
  List<BtlException> awaitAll() {
    rank.await("completions", () -> pending == 0);
    List<BtlException> result = List.copyOf(failures);
    failures.clear();
    return result;
  }

  void awaitSuccess() {
    for (BtlException failure : awaitAll()) {
      throw new AssertionError("an operation failed", failure);
    }
  }

  void awaitRefusal(String what) {
    List<BtlException> seen = awaitAll();
    BtlException failure = seen.isEmpty() ? null : seen.getFirst();
    assertNotNull(failure, what + " was not refused");
    assertEquals(BtlException.Reason.ACCESS, failure.reason(), what + ": " + failure.getMessage());
  }
}
