package org.jbtl.btl;

import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * One message on its way out: {@link #data()} in the module's memory, followed by an optional
 * {@link #body()} that stays in the caller's. The caller owns it from allocation until it is sent
 * or freed; a sent fragment returns to its free list when it completes. Only the thread that drives
 * the module may use it.
 */
public final class Fragment extends Descriptor {
  private final Span storage;
  private final Span data = new Span();
  private final Span body = new Span();
  int tag;

  /** The registration whose memory the body is, when it carries the data of a peer's get. */
  @Nullable Registration lender;

  Fragment(FragmentList home, Span storage) {
    super(home);
    this.storage = storage;
  }

  /** Returns the first part of the message, in native memory, for the caller to fill. */
  public Span data() {
    return data;
  }

  /**
   * Returns the rest of the message, which is sent from where it lies; it may be empty. When a key
   * is revoked the core may point it at a copy, so a transport reads it anew at each attempt.
   */
  public Span body() {
    return body;
  }

  /** Returns the length of the whole message. */
  public int length() {
    return (int) (data.size() + body.size());
  }

  /** Returns the tag that it was sent with. */
  public int tag() {
    return tag;
  }

  /** Returns a fragment that will not be sent. Freeing it twice is an error. */
  public void free() {
    require(State.HELD, "free");
    home.recycle(this);
  }

  /** For transports: reports that the memory is no longer needed, or why the send failed. */
  public void complete(@Nullable BtlException failure) {
    finish(failure);
  }

  /** Fills the data from {@code offset} on. A failure frees it, as no caller has it yet. */
  void packOrFree(Convertor source, int offset) {
    try {
      source.pack(data, offset, data.size() - offset);
    } catch (RuntimeException e) {
      free();
      throw e;
    }
  }

  Fragment resize(int length) {
    data.wrap(storage, 0, length);
    return this;
  }

  @Override
  void retain() {
    body.retain();
  }

  @Override
  void reset() {
    data.clear();
    body.clear();
    lender = null;
  }
}
