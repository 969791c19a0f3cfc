package org.jbtl.examples;

import java.util.Locale;
import java.util.function.BooleanSupplier;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;
import org.jbtl.mpool.Span;

/**
 * Two ranks bounce a counter with the BTL API alone, allocating nothing as they do. Argument: the
 * number of round trips (default 1000000).
 */
public final class BtlPingPong {
  private static final int TAG = 1;

  private long heard;
  private long said;

  private BtlPingPong() {}

  public static void main(String[] args) {
    try (Btl btl = Btl.open()) {
      if (btl.size() != 2) {
        throw new IllegalArgumentException("this needs 2 ranks, not " + btl.size());
      }
      new BtlPingPong().play(btl, args.length > 0 ? Long.parseLong(args[0]) : 1_000_000);
    }
  }

  private void play(Btl btl, long rounds) {
    Endpoint peer = btl.endpoint(1 - btl.rank());
    btl.onMessage(TAG, (_, message) -> heard = message.getLong(0));
    BooleanSupplier sent = () -> trySend(peer);
    BooleanSupplier myTurn = () -> heard > said;
    long start = System.nanoTime();
    for (long round = 0; round < rounds; round++) {
      if (btl.rank() == 1) {
        btl.await(myTurn);
      }
      btl.await(sent);
      if (btl.rank() == 0) {
        btl.await(myTurn);
      }
    }
    if (btl.rank() == 0) {
      double nanos = (System.nanoTime() - start) / (2.0 * rounds);
      System.out.printf(
          Locale.ROOT, "%d hops over %s, %.0f ns each%n", heard, peer.module().name(), nanos);
    }
  }

  /** Writes the next number straight into the transport's memory, unless that is full. */
  private boolean trySend(Endpoint peer) {
    Span room = peer.claim(TAG, Long.BYTES);
    if (room == null) {
      return false;
    }
    said = heard + 1;
    room.putLong(0, said);
    peer.commit();
    return true;
  }
}
