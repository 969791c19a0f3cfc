package org.jbtl.btl;

import org.jspecify.annotations.Nullable;

/** Why a transport could not do what was asked. The message is complete for a user. */
public final class BtlException extends RuntimeException {
  /** The kinds of failure that callers may want to tell apart. */
  public enum Reason {
    /** No transport connects two ranks, or one that was asked for cannot be opened. */
    UNREACHABLE,
    /** The peer died, or the link to it was cut. */
    PEER_LOST,
    /** This side or the peer closed the transport, or the peer was removed. */
    CLOSED,
    /** The target refused the key, the range or the kind of access. No byte has changed. */
    ACCESS,
    /** A deadline passed. */
    TIMEOUT,
    /** The peer sent something malformed, or speaks another version. */
    PROTOCOL,
    /** The driver or the operating system refused. */
    DRIVER
  }

  private final Reason reason;

  /** Whether this is why an endpoint failed, which a handler that sends may merely pass on. */
  boolean endedEndpoint;

  /** Creates an exception with no underlying cause. */
  public BtlException(Reason reason, String message) {
    this(reason, message, null);
  }

  /** Creates an exception that was caused by {@code cause}. */
  public BtlException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns the kind of failure. */
  public Reason reason() {
    return reason;
  }
}
