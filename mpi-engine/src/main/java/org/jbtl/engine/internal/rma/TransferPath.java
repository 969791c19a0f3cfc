package org.jbtl.engine.internal.rma;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.op.Reduction;
import org.jbtl.engine.internal.rail.StripedTransfer;
import org.jbtl.mpool.Span;

/** Puts, gets and atomics as the transport's own transfers. */
final class TransferPath {
  private final Worker worker;

  TransferPath(Worker worker) {
    this.worker = worker;
  }

  /** Starts to move one run, to or from {@code local}, which lasts as long as the access. */
  void move(RmaAccess access, Transfer.Kind kind, Span local) {
    if (access.bytes >= worker.layer().stripeSize() && access.target().rails.size() > 1) {
      access.beginPart();
      worker.track(
          new StripedTransfer(
              kind,
              access.target().rails,
              local,
              access.offset + access.type.trueLowerBound(),
              access.bytes,
              access));
      worker.expectAbsence(access.bytes);
      return;
    }
    Transfer transfer =
        take(access)
            .addLocal(local, 0, access.bytes)
            .addRemote(access.key, access.offset + access.type.trueLowerBound(), access.bytes);
    access.beginPart();
    if (kind == Transfer.Kind.PUT) {
      transfer.put(access);
    } else {
      transfer.get(access);
    }
  }

  /** Changes a word, and returns what it held. */
  long atomic(RmaAccess access, AtomicOperation what, long value) {
    Span fetched = access.staging.take(Long.BYTES);
    Transfer transfer =
        take(access).addLocal(fetched).addRemote(access.key, access.offset, Long.BYTES);
    access.beginPart();
    transfer.atomic(what, value, 0, access);
    worker.await(access);
    return fetched.getLong(0);
  }

  /**
   * Starts a fetching accumulate of one word, or returns false if the transport's atomics cannot do
   * it now.
   */
  boolean tryAccumulate(RmaAccess access, int operation) {
    Target target = access.target();
    AtomicOperation what = Reduction.asAtomic(operation, access.bytes);
    if (what == null
        || target.unfinished > 0
        || target.needsFlush
        || !access.key.isExposed()
        || !access.type.isDense()
        || (access.key.address() + access.offset) % access.bytes != 0) {
      return false;
    }
    Transfer transfer = target.endpoint.newTransfer();
    if (transfer == null) {
      return false;
    }
    long value;
    long expected;
    try {
      Span operands = MappedPath.copyOf(access.origin, access.origin.size(), access.staging);
      value = wordAt(operands, 0, access.bytes);
      expected = wordAt(operands, operands.size() - access.bytes, access.bytes);
    } catch (RuntimeException e) {
      transfer.free();
      throw e;
    }
    access.landing = access.staging.take(access.bytes);
    target.atomic = access;
    access.beginPart();
    transfer
        .addLocal(access.landing)
        .addRemote(access.key, access.offset, access.bytes)
        .atomic(what, value, expected, access);
    return true;
  }

  /** Waits until no accumulate to the target is under way as one of the transport's atomics. */
  void awaitAtomic(RmaAccess later) {
    for (int polls = 0; later.target().atomic != null; polls++) {
      worker.pause(polls, later);
    }
  }

  private static long wordAt(Span words, long offset, long bytes) {
    return bytes == Long.BYTES ? words.getLong(offset) : words.getInt(offset);
  }

  private Transfer take(RmaAccess access) {
    Endpoint endpoint = access.target().endpoint;
    Transfer transfer = endpoint.newTransfer();
    for (int polls = 0; transfer == null; polls++) {
      worker.pause(polls, access);
      transfer = endpoint.newTransfer();
    }
    return transfer;
  }
}
