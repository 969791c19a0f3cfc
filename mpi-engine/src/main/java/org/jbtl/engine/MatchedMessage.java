package org.jbtl.engine;

import org.jbtl.engine.internal.p2p.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/** A message that a matched probe has taken. One thread uses an instance at a time. */
public final class MatchedMessage {
  @Nullable Messaging owner;
  @Nullable UnexpectedMessage message;

  public MatchedMessage() {}

  /** Returns whether no message has been probed, or it has been received. */
  public boolean isNull() {
    return owner == null;
  }

  /** Returns whether the probe was of the null process. */
  public boolean isFromNobody() {
    return owner != null && message == null;
  }

  /** Starts to receive the message. */
  public <R extends RequestHandle> R startReceive(
      Engine engine, @Nullable Object buffer, long offset, long count, DataType type, R request) {
    if (owner == null) {
      throw engine.local().raise(ErrorClass.REQUEST.error("the message is null: probe first"));
    }
    return owner.startReceive(buffer, offset, count, type, this, request);
  }
}
