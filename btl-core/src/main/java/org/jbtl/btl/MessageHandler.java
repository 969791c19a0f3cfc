package org.jbtl.btl;

import org.jbtl.mpool.Span;

/** Receives the messages that carry one tag. */
@FunctionalInterface
public interface MessageHandler {
  /**
   * Takes one message. Runs inside {@code progress}, in the order in which the peer sent; it may
   * send, but may not call {@code progress} or wait. If it throws, the message counts as delivered
   * and {@code progress} passes the exception on; a {@link BtlException} with reason {@code
   * PROTOCOL} fails the endpoint instead.
   *
   * @param message the bytes, in native memory, valid only until this call returns
   */
  void onMessage(Endpoint from, Span message);
}
