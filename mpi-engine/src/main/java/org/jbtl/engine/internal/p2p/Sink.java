package org.jbtl.engine.internal.p2p;

import org.jbtl.mpool.Span;

/** Takes a message's bytes from where the transport holds them, in place of a copy to memory. */
public interface Sink {
  /**
   * Takes the next piece. Pieces come in order, and all but the last are multiples of 16 bytes.
   * This may run inside a transport's handler, so it starts nothing and does not wait.
   */
  void consume(long position, Span bytes, long offset, long length);
}
