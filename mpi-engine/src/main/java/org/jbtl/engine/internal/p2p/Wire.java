package org.jbtl.engine.internal.p2p;

import org.jbtl.btl.BtlException;
import org.jbtl.mpool.internal.Raw;

/**
 * The messages of the point-to-point protocols.
 *
 * <pre>
 * INLINE     context 8 | source 4 | tag 4 | data
 * SYNC    context 8 | source 4 | tag 4 | data | send 8
 * RTS  context 8 | source 4 | tag 4 | length 8 | send 8 | flags 4 | unused 20 | key or data
 * DATA      receive 8 | position 8 | flags 4 | unused 36 | data
 * CTS     send 8 | receive 8 | wanted 8 | flags 4 | unused 4 | key, if the sender is to put
 * SIGNAL    kind 4 | flags 4 | value 8
 * NOTICE    context 8 | source 4 | tag 4 | kind 4
 * CONTROL  topic 1 | whether more follows 1 | a piece of the body
 * </pre>
 *
 * <p>A source holds a rank in its low 18 bits and, in a collective, the call's signature above.
 *
 * <p>Short data goes INLINE, or as SYNC if its sender waits for FIN. Data up to the eager limit
 * follows its RTS at once. Longer data waits for the receive, and is then got, put or streamed. The
 * unused bytes start long data on a cache line of a ring.
 */
final class Wire {
  static final int INLINE = 0;
  static final int RTS = 1;
  static final int DATA = 2;
  static final int CTS = 3;
  static final int SIGNAL = 4;
  static final int NOTICE = 5;

  // 6 and 7 are those of windows.
  static final int SYNC = 8;
  static final int CONTROL = 9;

  static final int CONTEXT = 0;
  static final int SOURCE = 8;
  static final int INLINE_BYTES = 16;

  static final int LENGTH = 16;
  static final int SEND = 24;
  static final int FLAGS = 32;
  static final int RTS_BYTES = 56;

  static final int DATA_RECEIVE = 0;
  static final int DATA_FLAGS = 16;
  static final int DATA_POSITION = 8;
  static final int DATA_BYTES = 56;

  static final int CTS_SEND = 0;
  static final int CTS_RECEIVE = 8;
  static final int CTS_WANTED = 16;
  static final int CTS_FLAGS = 24;
  static final int CTS_BYTES = 32;

  static final int SIGNAL_KIND = 0;
  static final int SIGNAL_FLAGS = 4;
  static final int SIGNAL_VALUE = 8;
  static final int SIGNAL_BYTES = 16;

  static final int NOTICE_KIND = 16;
  static final int NOTICE_BYTES = 20;

  /** Flag: all the data follows, unasked. */
  static final int EAGER = 1;

  /** Flag: the sender waits for FIN. */
  static final int SYNCHRONOUS = 2;

  /** Flag: a key to get the data with follows the header. */
  static final int KEYED = 4;

  /**
   * Flag: the sender is willing to put the data; or in a CTS, pieces can be read straight into
   * place.
   */
  static final int CONTIGUOUS = 8;

  /** Flag: the data could not be read or moved; what was sent in its place means nothing. */
  static final int DAMAGED = 16;

  /** Flag: {@link org.jbtl.engine.internal.rail.RailKeys} follow the header. */
  static final int STRIPED = 32;

  /** Stands for the receive in DATA that continues the sender's latest eager message. */
  static final long EAGER_STREAM = -1;

  /** Signal: the receiver needs nothing more from this send. */
  static final int FIN = 0;

  /** Signal: the put for this receive has failed. One that succeeds names it in its data. */
  static final int PUT_FAILED = 1;

  /**
   * Signal: this many more bytes of eager messages have been received. The flags hold the
   * receiver's window, in KiB.
   */
  static final int CREDIT = 2;

  /** Signal: withdraw this send if it is still unmatched. */
  static final int CANCEL = 3;

  /** Signal: this send was withdrawn. */
  static final int CANCELLED = 4;

  /** Signal: a send waits for credit, after this many CREDIT signals. */
  static final int STARVED = 5;

  /** Signal: the receiver has waited in vain at its {@code mpi_flow_limit}, which is the value. */
  static final int OVERFLOW = 6;

  /** Signal: no credit is to be had for now, so every message is to wait for its receive. */
  static final int EXHAUSTED = 7;

  private static final int RANK_BITS = 18;

  private Wire() {}

  /** Writes to the start of a claim, which is native memory and has been asked to hold it. */
  static void putEnvelope(long header, long context, int source, int tag) {
    Raw.putLong(header, CONTEXT, context);
    Raw.putLong(header, SOURCE, pair(source, tag));
  }

  /** Throws what makes the transport give the peer up, unless {@code holds}. */
  static void expect(boolean holds, String what) {
    if (!holds) {
      throw malformed(what);
    }
  }

  static BtlException malformed(String what) {
    return new BtlException(BtlException.Reason.PROTOCOL, "the peer sent " + what);
  }

  static int source(long pair) {
    return (int) pair & ((1 << RANK_BITS) - 1);
  }

  static int signature(long pair) {
    return (int) pair >>> RANK_BITS;
  }

  static int signed(int rank, int signature) {
    return signature << RANK_BITS | rank;
  }

  static int tag(long pair) {
    return (int) (pair >>> 32);
  }

  static long pair(int source, int tag) {
    return (long) tag << 32 | Integer.toUnsignedLong(source);
  }
}
