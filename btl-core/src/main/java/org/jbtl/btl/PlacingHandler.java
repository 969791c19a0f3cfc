package org.jbtl.btl;

import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A handler for messages made of a fixed-length header and a body whose destination follows from
 * the header. A transport that reads from a stream can then put the body in place without a copy.
 * Other transports, and the same one for other messages, simply call {@link #onMessage}. All
 * methods run inside {@code progress}, and a header is valid only during the call.
 */
public interface PlacingHandler extends MessageHandler {
  /** Returns the length of the header: a constant, at most 128. */
  int headerLength();

  /**
   * Returns writable native memory of exactly {@code bodyLength} bytes for the body, or null to
   * have the whole message passed to {@link #onMessage}. The transport copies the span at once, and
   * may write to the memory until it calls {@link #onPlaced} or the endpoint fails.
   */
  @Nullable Span place(Endpoint from, Span header, int bodyLength);

  /** Reports that the body is in place. This stands for {@link #onMessage}, in the same order. */
  void onPlaced(Endpoint from, Span header, int bodyLength);
}
