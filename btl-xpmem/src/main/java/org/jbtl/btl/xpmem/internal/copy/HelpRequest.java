package org.jbtl.btl.xpmem.internal.copy;

/**
 * The message that invites a peer to copy part of a transfer.
 *
 * <pre>
 *  0 ticket   8 key secret   16 offset in the key's memory   24 length
 * 32 the initiator's address   40 key slot (4)   44 chunk size (4)   48 flags (4)
 * </pre>
 */
public final class HelpRequest {
  /** The ring tag, which the core does not use. */
  public static final int TAG = 254;

  public static final int BYTES = 52;

  static final int TICKET = 0;
  static final int SECRET = 8;
  static final int OFFSET = 16;
  static final int LENGTH = 24;
  static final int ADDRESS = 32;
  static final int SLOT = 40;
  static final int CHUNK = 44;
  static final int FLAGS = 48;

  static final int IS_PUT = 1;
  static final int IS_POOLED = 2;

  private HelpRequest() {}
}
