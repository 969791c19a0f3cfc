package org.jbtl.btl.internal;

import java.util.Objects;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** A reusable cursor that cuts a transfer into pieces that are contiguous on both sides. */
public final class Pieces {
  private @Nullable Transfer transfer;
  private int localIndex;
  private int remoteIndex;
  private long localOffset;
  private long intoRemote;
  private long length;
  private long position;

  /** Stands before the first piece of {@code whole}. */
  public void start(Transfer whole) {
    transfer = whole;
    localIndex = 0;
    remoteIndex = 0;
    localOffset = 0;
    intoRemote = 0;
    length = 0;
    position = 0;
  }

  /** Moves to the next piece, of at most {@code maxLength} bytes; false when there is none. */
  public boolean next(long maxLength) {
    Transfer whole = transfer();
    position += length;
    localOffset += length;
    intoRemote += length;
    length = 0;
    if (position == whole.length()) {
      return false;
    }
    for (; localOffset == local().size(); localIndex++) {
      localOffset = 0;
    }
    for (; intoRemote == whole.remoteLength(remoteIndex); remoteIndex++) {
      intoRemote = 0;
    }
    long remoteLeft = whole.remoteLength(remoteIndex) - intoRemote;
    length = Math.min(maxLength, Math.min(local().size() - localOffset, remoteLeft));
    return true;
  }

  public long length() {
    return length;
  }

  /** Returns whether the transfer ends with this piece. */
  public boolean isLast() {
    return position + length == transfer().length();
  }

  public int localIndex() {
    return localIndex;
  }

  /** Returns the local range that holds the piece. */
  public Span local() {
    return transfer().local(localIndex);
  }

  /** Returns where the piece starts in {@link #local()}. */
  public long localOffset() {
    return localOffset;
  }

  public int remoteIndex() {
    return remoteIndex;
  }

  public RemoteKey key() {
    return transfer().key(remoteIndex);
  }

  /** Returns where the piece starts in the memory of {@link #key()}. */
  public long remoteOffset() {
    return transfer().remoteOffset(remoteIndex) + intoRemote;
  }

  private Transfer transfer() {
    return Objects.requireNonNull(transfer);
  }
}
