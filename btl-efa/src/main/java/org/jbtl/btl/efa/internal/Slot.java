package org.jbtl.btl.efa.internal;

import org.jbtl.btl.Fragment;
import org.jbtl.btl.efa.internal.fabric.Region;
import org.jbtl.btl.efa.internal.fabric.Request;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The registered memory and the state of one libfabric operation.
 *
 * <pre>
 *  0 fi_context2, the provider's   64 slot number   128 {@link Request}   384 buffer
 * </pre>
 */
final class Slot {
  enum Use {
    FREE,
    RECEIVE,
    /** A frame that is all in the buffer. */
    SEND,
    /** A frame that goes on in a fragment's body. */
    GATHER,
    READ,
    WRITE,
    ATOMIC
  }

  static final int NUMBER = 64;
  static final int REQUEST = 128;
  static final int BUFFER = REQUEST + Request.BYTES;

  final SlotPool pool;
  final long context;
  final long request;
  final long buffer;
  final long descriptor;
  Use use = Use.FREE;

  /** The length of the frame in the buffer. */
  long length;

  /** The flags of a write. */
  long flags;

  /** Whether the provider has refused the operation for what it is, having sent nothing. */
  boolean declined;

  @Nullable EfaEndpoint endpoint;
  @Nullable Fragment fragment;
  @Nullable Entry<Region> registration;
  @Nullable RdmaOperation operation;

  /** Keeps a body from being freed while the provider has it, even if its peer is given up. */
  final Span body = new Span();

  Slot(SlotPool pool, long address, long descriptor) {
    this.pool = pool;
    this.context = address;
    this.request = address + REQUEST;
    this.buffer = address + BUFFER;
    this.descriptor = descriptor;
  }
}
