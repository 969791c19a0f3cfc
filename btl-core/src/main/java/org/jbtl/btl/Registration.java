package org.jbtl.btl;

import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * Memory that a module has opened to its peers, kept alive until {@link #close()}: its arena
 * refuses to close before then. A closed registration can be passed to {@link BtlModule#register}
 * again, which then allocates nothing. Only the thread that drives the module may use it.
 */
public final class Registration implements AutoCloseable {
  private final Span memory = new Span();
  private final RemoteKey key = new RemoteKey();
  private Access access = Access.READ;
  private @Nullable Object attachment;
  @Nullable BtlModule module;

  /** Whether the core has let the transport send from the memory or receive into it. */
  boolean wasLent;

  /** Creates a closed registration. */
  public Registration() {}

  /** Returns the memory. The span belongs to this registration. */
  public Span memory() {
    return memory;
  }

  /** Returns what peers may do. */
  public Access access() {
    return access;
  }

  /** Returns the key to send to peers. It belongs to this registration. */
  public RemoteKey key() {
    return key;
  }

  /**
   * For transports: marks the memory as reachable natively, and puts three words of the transport's
   * choosing in the key.
   *
   * @param detail anything but zero
   * @param attachment whatever the transport needs to undo this
   */
  public void expose(long address, long handle, long detail, @Nullable Object attachment) {
    if (detail == 0) {
      throw new IllegalArgumentException("a detail of zero means that memory is not exposed");
    }
    key.address = address;
    key.handle = handle;
    key.detail = detail;
    this.attachment = attachment;
  }

  /** For transports: returns what {@link #expose} was given. */
  public @Nullable Object attachment() {
    return attachment;
  }

  /**
   * Revokes the key: accesses that start from now on fail with an access error, and so do those
   * under way in messages, which touch the memory no more. A copy that a peer on this host is in
   * the middle of keeps the arena open until it is over. One that a device has begun may still
   * finish, so agree with peers before reusing the memory. Does nothing if already closed.
   */
  @Override
  public void close() {
    if (module != null) {
      module.deregister(this);
      module = null;
      wasLent = false;
      attachment = null;
      memory.clear();
    }
  }

  void open(BtlModule owner, Access rights, int slot, long secret) {
    module = owner;

    access = rights;
    key.slot = slot;
    key.rights = rights.bits();
    key.secret = secret;
    key.length = memory.size();
    key.address = 0;
    key.handle = 0;
    key.detail = 0;
  }
}
