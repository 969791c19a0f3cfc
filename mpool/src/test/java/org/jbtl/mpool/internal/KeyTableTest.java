package org.jbtl.mpool.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.math.BigInteger;
import java.util.HashSet;
import java.util.Set;
import org.jbtl.mpool.Access;
import org.junit.jupiter.api.Test;

class KeyTableTest {
  private final KeyTable<String> table = new KeyTable<>();

  @Test
  void aKeyOpensOnlyItsRangeWithItsRights() {
    int slot = table.grant("memory", 100, Access.READ);
    long secret = table.secret(slot);
    assertThat(table.verify(slot, secret, 40, 60, Access.READ)).isEqualTo("memory");
    assertThat(table.verify(slot, secret, 41, 60, Access.READ)).isNull();
    assertThat(table.verify(slot, secret, 0, 1, Access.WRITE)).isNull();
    assertThat(table.verify(slot, secret, 0, 1, Access.READ_WRITE)).isNull();
    assertThat(table.verify(slot, secret ^ 2, 0, 1, Access.READ)).isNull();
    assertThat(table.verify(slot + 1, secret, 0, 1, Access.READ)).isNull();
    assertThat(table.verify(-1, secret, 0, 1, Access.READ)).isNull();
  }

  @Test
  void aRevokedKeyStaysDeadWhenItsSlotIsReused() {
    Set<Long> secrets = new HashSet<>();
    long previous = 0;
    for (int i = 0; i < 2000; i++) {
      int slot = table.grant("memory", 8, Access.READ_WRITE);
      assertThat(slot).isZero();
      assertThat(table.verify(slot, previous, 0, 8, Access.READ)).isNull();
      previous = table.secret(slot);
      secrets.add(previous);
      table.revoke(slot);
      assertThat(table.verify(slot, previous, 0, 8, Access.READ)).isNull();
    }
    assertThat(secrets).hasSize(2000);
    assertThat(table.live()).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> table.revoke(0));
  }

  @Test
  void boundsNeverOverflow() {
    long[] edges = {Long.MIN_VALUE, -1, 0, 1, 99, 100, 101, Long.MAX_VALUE - 1, Long.MAX_VALUE};
    for (long offset : edges) {
      for (long length : edges) {
        for (long size : edges) {
          BigInteger end = BigInteger.valueOf(offset).add(BigInteger.valueOf(length));
          assertThat(KeyTable.fits(offset, length, size))
              .isEqualTo(
                  offset >= 0 && length >= 0 && end.compareTo(BigInteger.valueOf(size)) <= 0);
        }
      }
    }
  }
}
