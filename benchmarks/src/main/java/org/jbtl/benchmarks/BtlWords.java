package org.jbtl.benchmarks;

import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;
import org.jbtl.mpool.Span;

/** A {@link WordExchange} through the BTL API, on two ranks. */
public final class BtlWords {
  private static final int TAG = 1;

  private BtlWords() {}

  public static void main(String[] args) {
    try (Btl btl = Btl.open()) {
      Endpoint peer = btl.endpoint(1 - btl.rank());
      WordExchange words =
          new WordExchange() {
            @Override
            void send(long word) {
              Span room = peer.claim(TAG, Long.BYTES);
              for (; room == null; room = peer.claim(TAG, Long.BYTES)) {
                btl.progress();
              }
              room.putLong(0, word);
              peer.commit();
            }

            @Override
            void poll() {
              btl.progress();
            }
          };
      btl.onMessage(TAG, (_, message) -> words.last = message.getLong(0));
      words.measure(btl.rank() == 0);
    }
  }
}
