package org.jbtl.btl;

/** Learns of puts that carry {@linkplain Transfer#withData completion data}. */
@FunctionalInterface
public interface RemoteDataHandler {
  /** Runs at the target, inside {@code progress}, once all of the put's bytes are visible. */
  void onRemoteData(Endpoint from, long data);
}
