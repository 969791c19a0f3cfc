package org.jbtl.btl.testkit;

import org.jbtl.btl.RemoteKey;
import org.jbtl.mpool.Span;

/** The two ways in which a put, a get or an atomic operation may travel. */
enum Route {
  /** With the key as its owner made it: natively, if the transport can. */
  BEST,
  /** With a key that says that the memory is not exposed. */
  MESSAGES;

  // Where the fields lie in a key's bytes.
  static final int SLOT = 0;
  static final int RIGHTS = 4;
  static final int SECRET = 8;
  static final int LENGTH = 16;
  private static final int DETAIL = 40;

  RemoteKey of(RemoteKey key) {
    return this == BEST ? key : new RemoteKey().readFrom(bytesOf(key).putLong(DETAIL, 0), 0);
  }

  static Span bytesOf(RemoteKey key) {
    Span bytes = Span.of(new byte[RemoteKey.BYTES]);
    key.writeTo(bytes, 0);
    return bytes;
  }
}
