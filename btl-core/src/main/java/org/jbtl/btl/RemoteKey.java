package org.jbtl.btl;

import org.jbtl.mpool.Span;

/**
 * What a peer needs to reach registered memory. It travels as {@link #BYTES} bytes in any message,
 * and is reusable without allocating. Not thread-safe.
 *
 * <pre>
 *  0 slot (4)   4 rights (4)   8 secret   16 length   24 address   32 handle   40 detail
 * </pre>
 *
 * <p>A key that came from a peer is only a claim: whoever touches the memory checks it.
 */
public final class RemoteKey {
  /** The length of a key in a message. */
  public static final int BYTES = 48;

  int slot;
  int rights;
  long secret;
  long length;
  long address;
  long handle;
  long detail;
  private boolean trusted;

  /** Creates a key that opens nothing. */
  public RemoteKey() {}

  /** Becomes the key that {@link #writeTo} left in {@code message} at {@code offset}. */
  public RemoteKey readFrom(Span message, long offset) {
    slot = message.getInt(offset);
    rights = message.getInt(offset + 4);
    secret = message.getLong(offset + 8);
    length = message.getLong(offset + 16);
    address = message.getLong(offset + 24);
    handle = message.getLong(offset + 32);
    detail = message.getLong(offset + 40);
    trusted = false;
    return this;
  }

  /** Writes {@link #BYTES} bytes into {@code message} at {@code offset}. */
  public void writeTo(Span message, long offset) {
    message.putInt(offset, slot).putInt(offset + 4, rights).putLong(offset + 8, secret);
    message.putLong(offset + 16, length).putLong(offset + 24, address);
    message.putLong(offset + 32, handle).putLong(offset + 40, detail);
  }

  /** Becomes a copy of {@code other}. */
  public RemoteKey set(RemoteKey other) {
    slot = other.slot;
    rights = other.rights;
    secret = other.secret;
    length = other.length;
    address = other.address;
    handle = other.handle;
    detail = other.detail;
    trusted = other.trusted;
    return this;
  }

  /**
   * Promises that the owner keeps the registration open for as long as this copy, or one
   * {@linkplain #set set} from it, is used. A transport then need not ask the owner whether it has
   * been revoked.
   */
  public RemoteKey trust() {
    trusted = true;
    return this;
  }

  /** For transports: returns whether {@link #trust} was called. */
  public boolean isTrusted() {
    return trusted;
  }

  /** Returns the number of bytes that the key opens. */
  public long length() {
    return length;
  }

  /** Returns whether the owner's transport exposed the memory to native put and get. */
  public boolean isExposed() {
    return detail != 0;
  }

  /** For transports: returns the key's small, dense index in its owner's table. */
  public int slot() {
    return slot;
  }

  /** For transports: returns the unguessable part, which is never zero in a real key. */
  public long secret() {
    return secret;
  }

  /** For transports: returns the rights, as {@link org.jbtl.mpool.Access#bits()}. */
  public int rights() {
    return rights;
  }

  /** For transports: returns the address that {@link Registration#expose} was given. */
  public long address() {
    return address;
  }

  /** For transports: returns the handle that {@link Registration#expose} was given. */
  public long handle() {
    return handle;
  }

  /** For transports: returns the detail that {@link Registration#expose} was given. */
  public long detail() {
    return detail;
  }
}
