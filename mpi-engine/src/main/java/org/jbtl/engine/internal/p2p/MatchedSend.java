package org.jbtl.engine.internal.p2p;

import org.jbtl.btl.Capability;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Receive} knows of an announced message, while that is on its way. It is reusable,
 * and apart so that a receive which only waits is small.
 */
final class MatchedSend {
  static final long NO_ID = -1;

  /** Null between messages. */
  @Nullable Lane lane;

  int flags;
  long sendId;
  long received;
  long receiveId = NO_ID;
  boolean askedForStream;

  private @Nullable RemoteKey origin;
  private @Nullable Registration registration;

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  /** Returns the place of the sender's key. */
  RemoteKey origin() {
    if (origin == null) {
      origin = new RemoteKey();
    }
    return origin;
  }

  /** Returns a key for the sender to put with, or null if the data had better come in pieces. */
  @Nullable RemoteKey offerKey(Endpoint endpoint, Span memory, long length) {
    if (!has(Wire.CONTIGUOUS)
        || !endpoint.module().has(Capability.PUT)
        || length < endpoint.rmaThreshold(memory)) {
      return null;
    }
    if (registration == null) {
      registration = new Registration();
    }
    RemoteKey key = endpoint.module().register(memory, Access.WRITE, registration).key();
    if (!key.isExposed()) {
      withdrawKey();
      return null;
    }
    return key;
  }

  void withdrawKey() {
    if (registration != null) {
      registration.close();
    }
  }
}
