package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Tests that must break none of the strict wrapper's rules, and leave none of its objects open. */
abstract class OnStrictFabric {
  @BeforeEach
  final void resetKnobs() {
    Provider.requireSystemLibfabric();
    StrictFabric.reset();
  }

  @AfterEach
  final void checkRules() {
    assertThat(StrictFabric.get("violations")).as("broken rules").isZero();
    assertThat(StrictFabric.get("objects")).as("objects left open").isZero();
  }
}
