package org.jbtl.btl;

/** Learns that a peer can no longer be reached. */
@FunctionalInterface
public interface ErrorHandler {
  /**
   * Runs once for each failed endpoint, inside {@code progress}, after the messages that did arrive
   * from it and after its pending operations have completed with {@code failure}.
   */
  void onError(Endpoint endpoint, BtlException failure);
}
