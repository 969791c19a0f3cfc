package org.jbtl.btl;

import org.jbtl.mpool.Span;

/** Carries put, get and atomics in messages, for modules and peers that lack the native form. */
final class RmaProtocols {
  RmaProtocols(BtlModule module) {}

  void start(Transfer transfer) {
    throw new UnsupportedOperationException("RMA over messages");
  }

  void sendData(Transfer transfer) {
    throw new UnsupportedOperationException("RMA over messages");
  }

  boolean inject(Endpoint to, Span source, RemoteKey key, long offset, boolean hasData, long data) {
    throw new UnsupportedOperationException("RMA over messages");
  }

  boolean flush(Endpoint to, Completion done) {
    throw new UnsupportedOperationException("RMA over messages");
  }

  void forget(Endpoint endpoint) {}
}
