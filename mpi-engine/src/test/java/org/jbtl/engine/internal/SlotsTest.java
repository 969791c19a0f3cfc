package org.jbtl.engine.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SlotsTest {
  @Test
  void anOldIdDoesNotNameTheNextOccupant() {
    Slots<String> slots = new Slots<>();
    long first = slots.add("first");
    slots.remove(first);
    long second = slots.add("second");
    assertThat(slots.get(first)).isNull();
    assertThat(slots.get(second)).isEqualTo("second");
    assertThat(slots.get(-1)).isNull();
  }
}
