package org.jbtl.engine.internal.p2p;

import java.util.List;
import org.jbtl.btl.RemoteKey;
import org.jbtl.engine.internal.match.Entry;
import org.jbtl.engine.internal.rail.RailKeys;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** A message that no receive has taken yet: its envelope, and whatever data came with it. */
public final class UnexpectedMessage {
  final Entry<UnexpectedMessage> entry = new Entry<>(this);
  final Span storage;
  Lane lane;

  /** The source and tag, as on the wire. */
  long pair;

  long length;
  long stored;
  int flags;
  long sendId;
  @Nullable RemoteKey key;
  List<RailKeys.Path> paths = List.of();

  UnexpectedMessage(Lane lane, int capacity) {
    this.lane = lane;
    this.storage = Span.of(new byte[capacity]);
  }

  public long context() {
    return entry.context();
  }

  public int source() {
    return Wire.source(pair);
  }

  public int tag() {
    return Wire.tag(pair);
  }

  public long length() {
    return length;
  }

  /** Returns the data that has come so far, valid until the next progress. */
  public Span data() {
    return new Span().wrap(storage, 0, stored);
  }

  /** Returns whether the sender waits to hear of it. */
  boolean isAwaited() {
    return (flags & (Wire.EAGER | Wire.SYNCHRONOUS)) != Wire.EAGER;
  }

  /** Returns whether all its data is here, and to receive it is only to copy that. */
  boolean isWholeAndUnawaited() {
    return (flags & ~Wire.CONTIGUOUS) == Wire.EAGER && stored == length;
  }

  void store(Span bytes, long offset, long count) {
    Wire.expect(count <= length - stored, "more data than it announced");
    Span.copy(bytes, offset, storage, stored, count);
    stored += count;
  }
}
