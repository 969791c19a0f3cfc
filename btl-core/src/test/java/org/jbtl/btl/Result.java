package org.jbtl.btl;

import static org.assertj.core.api.Assertions.assertThat;

/** Records how an operation ended. */
final class Result implements Completion {
  int calls;
  BtlException failure;

  @Override
  public void onComplete(BtlException cause) {
    calls++;
    failure = cause;
  }

  void assertSucceeded() {
    assertThat(calls).isOne();
    assertThat(failure).isNull();
  }

  void assertFailed(BtlException.Reason reason, String text) {
    assertThat(calls).isOne();
    assertThat(failure).hasMessageContaining(text);
    assertThat(failure.reason()).isEqualTo(reason);
  }
}
