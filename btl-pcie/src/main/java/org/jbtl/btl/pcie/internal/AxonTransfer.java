package org.jbtl.btl.pcie.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Pieces;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** A transfer on its way through an {@link AxonEngine}, with its local registrations. Reusable. */
final class AxonTransfer {
  private final RegistrationCache<Long> cache;
  private final List<@Nullable Entry<Long>> pins =
      new ArrayList<>(Collections.nCopies(Transfer.MAX_RANGES, null));
  private final Region[] targets = Region.forTransfer();
  private final Pieces pieces = new Pieces();
  private @Nullable Transfer transfer;
  private boolean put;
  private int descriptors;
  private long size;
  int inFlight;
  @Nullable BtlException failure;

  AxonTransfer(RegistrationCache<Long> cache) {
    this.cache = cache;
  }

  /** Registers the local memory, or returns false with nothing held. */
  boolean begin(Transfer next, Region[] remote) {
    put = next.kind() == Transfer.Kind.PUT;
    for (int i = 0; i < next.localCount(); i++) {
      Span memory = next.local(i);
      if (memory.size() > 0) {
        Access access = put ? Access.READ : Access.WRITE;
        pins.set(i, memory.isNative() ? cache.acquire(memory, access) : null);
        if (pins.get(i) == null) {
          release();
          return false;
        }
      }
    }
    for (int i = 0; i < next.remoteCount(); i++) {
      targets[i].set(remote[i]);
    }
    transfer = next;
    failure = null;
    pieces.start(next);
    return true;
  }

  Endpoint endpoint() {
    return transfer().endpoint();
  }

  /** Writes the scatter-gather lists for up to {@code limit} further bytes. */
  void describeNext(AxonDevice device, long limit) {
    descriptors = 0;
    size = 0;
    while (descriptors < AxonAbi.DESCRIPTORS && size < limit && pieces.next(limit - size)) {
      device.describe(
          descriptors++,
          Objects.requireNonNull(pins.get(pieces.localIndex())).handle(),
          pieces.local().address() + pieces.localOffset(),
          targets[pieces.remoteIndex()].handle,
          Region.addressOf(pieces, transfer(), targets),
          pieces.length());
      size += pieces.length();
    }
  }

  /** Offers what was described last; see {@link AxonDevice#issue}. */
  int issue(AxonDevice device, int statusWord) {
    return device.issue(put, descriptors, size, statusWord);
  }

  boolean isAllDescribed() {
    return pieces.isLast();
  }

  void complete() {
    Transfer done = transfer();
    release();
    done.complete(failure);
  }

  /** Gives the registrations back. Doing so again does nothing. */
  void release() {
    transfer = null;
    for (int i = 0; i < pins.size(); i++) {
      Entry<Long> pin = pins.set(i, null);
      if (pin != null) {
        cache.release(pin);
      }
    }
  }

  private Transfer transfer() {
    return Objects.requireNonNull(transfer);
  }
}
