package org.jbtl.btl;

import java.lang.foreign.Arena;
import org.jbtl.btl.internal.rma.RmaChannel;
import org.jbtl.btl.internal.rma.RmaHost;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** Opens a module's insides to its RMA protocols, which lie in another package. */
record ModuleRmaHost(BtlModule module) implements RmaHost {
  @Override
  public void setHandler(int tag, MessageHandler handler) {
    module.setHandler(tag, handler);
  }

  @Override
  public void scheduleWork() {
    module.scheduleDeferred();
  }

  @Override
  public RmaChannel channelOf(Endpoint endpoint) {
    return endpoint.rma();
  }

  @Override
  public @Nullable Span claim(Endpoint endpoint, int tag, int length) {
    return endpoint.claimAnyTag(tag, length);
  }

  @Override
  public void send(
      Endpoint endpoint,
      int tag,
      Fragment fragment,
      @Nullable Registration lender,
      Completion done) {
    fragment.lender = lender;
    endpoint.sendAnyTag(tag, fragment, done);
  }

  @Override
  public boolean isObstructed(Endpoint endpoint) {
    return endpoint.isObstructed();
  }

  @Override
  public long messagesSent(Endpoint endpoint) {
    return endpoint.counters().messagesSent;
  }

  @Override
  public void deliverData(Endpoint endpoint, long data) {
    endpoint.deliverData(data);
  }

  @Override
  public @Nullable Registration verify(
      int slot, long secret, long offset, long length, Access needed) {
    return module.verify(slot, secret, offset, length, needed);
  }

  @Override
  public boolean isOpen(Registration registration) {
    return registration.module != null;
  }

  @Override
  public void noteLent(Registration registration) {
    registration.wasLent = true;
  }

  @Override
  public void divertPlacement(Endpoint endpoint, Span scratch) {
    endpoint.divertPlacement(scratch);
  }

  @Override
  public void copyBodies(Endpoint endpoint, Registration lender) {
    for (Descriptor next = endpoint.oldestUnfinished(); next != null; next = next.newer) {
      if (next instanceof Fragment fragment && lender.equals(fragment.lender)) {
        Span body = fragment.body();
        Span copy = Span.of(Arena.ofAuto().allocate(body.size()));
        Span.copy(body, 0, copy, 0, body.size());
        body.wrap(copy);
        fragment.lender = null;
      }
    }
  }

  @Override
  public boolean accept(Transfer flush, Completion done) {
    return flush.endpoint().accept(flush, done);
  }

  @Override
  public void holdFlush(Transfer flush, @Nullable BtlException outcome) {
    flush.failure = outcome;
    flush.awaitsOlder = true;
  }

  @Override
  public boolean finishOldestFlush(Endpoint endpoint) {
    if (endpoint.oldestUnfinished() instanceof Transfer flush && flush.awaitsOlder) {
      flush.finish(flush.failure);
      return true;
    }
    return false;
  }

  @Override
  public Completion completionOf(Transfer transfer) {
    return transfer.completion;
  }

  @Override
  public void finish(Transfer transfer, @Nullable BtlException failure) {
    transfer.finish(failure);
  }
}
