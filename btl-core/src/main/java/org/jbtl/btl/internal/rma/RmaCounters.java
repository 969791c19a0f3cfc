package org.jbtl.btl.internal.rma;

import org.jbtl.btl.Counter;
import org.jbtl.btl.Transfer;

/** What an endpoint counts about RMA: at the initiator, unless noted. */
public final class RmaCounters {
  static final Counter EAGER_WRITE = Counter.named("rma_eager_write");
  static final Counter LONG_WRITE = Counter.named("rma_long_write");
  static final Counter WRITE_BY_READ = Counter.named("rma_write_by_read");
  static final Counter WRITE_BY_READ_FALLBACK = Counter.named("rma_write_by_read_fallback");
  static final Counter SHORT_READ = Counter.named("rma_short_read");
  static final Counter LONG_READ = Counter.named("rma_long_read");
  static final Counter ATOMIC = Counter.named("rma_atomic");
  static final Counter INJECT = Counter.named("rma_inject");

  /** At the target. */
  static final Counter REFUSED = Counter.named("rma_refused");

  /** At the side that receives the data. */
  static final Counter CREDITS = Counter.named("rma_credits");

  /** At the side that receives the data. */
  static final Counter BYTES_PLACED = Counter.named("rma_bytes_placed");

  /** At the side that sends the data. */
  static final Counter BYTES_IN_PLACE = Counter.named("rma_bytes_sent_in_place");

  private static final Counter[] NATIVE = {
    Counter.named("native_put"), Counter.named("native_get"), Counter.named("native_atomic")
  };

  private RmaCounters() {}

  @SuppressWarnings("EnumOrdinal") // a map would cost every native transfer a look-up
  public static Counter nativeForm(Transfer.Kind kind) {
    return NATIVE[kind.ordinal()];
  }
}
