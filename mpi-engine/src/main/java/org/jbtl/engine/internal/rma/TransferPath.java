package org.jbtl.engine.internal.rma;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.internal.Worker;
import org.jbtl.mpool.Span;

/** Puts, gets and atomics as the transport's own transfers. */
final class TransferPath {
  private final Worker worker;

  TransferPath(Worker worker) {
    this.worker = worker;
  }

  /** Starts to move one run, to or from {@code local}, which lasts as long as the access. */
  void move(RmaAccess access, Transfer.Kind kind, Span local) {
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
