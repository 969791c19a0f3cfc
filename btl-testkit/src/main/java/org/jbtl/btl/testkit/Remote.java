package org.jbtl.btl.testkit;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;

/** Starts operations on the peer's memory, retrying under back-pressure. */
final class Remote {
  /** Memory that this rank has opened, and the key to the peer's counterpart. */
  record Window(Span memory, Registration registration, RemoteKey key) {}

  final Outcomes outcomes;
  private final Rank rank;

  Remote(Rank rank) {
    this.rank = rank;
    this.outcomes = new Outcomes(rank);
  }

  /** Opens a window on every rank. */
  Window open(Memory kind, byte[] contents, Access access, Route route) {
    Span memory = rank.allocate(kind, contents);
    Registration registration = rank.register(memory, access);
    return new Window(memory, registration, route.of(rank.peerKey(registration)));
  }

  Window open(Memory kind, int size, Route route) {
    return open(kind, new byte[size], Access.READ_WRITE, route);
  }

  Transfer transfer() {
    return rank.obtain("a transfer", rank.peer::newTransfer);
  }

  Transfer transfer(Span local, RemoteKey key, long offset) {
    return transfer().addLocal(local).addRemote(key, offset, local.size());
  }

  /** The source is overwritten once the put has completed. */
  void put(Span source, RemoteKey key, long offset) {
    transfer(source, key, offset).put(outcomes.next(() -> Bytes.fill(source, -1)));
  }

  void get(Span target, RemoteKey key, long offset) {
    transfer(target, key, offset).get(outcomes.next());
  }

  /** Runs an atomic operation to its end and returns the word that it fetched. */
  long atomic(
      AtomicOperation what, int width, RemoteKey key, long offset, long operand, long expected) {
    Span fetched = rank.allocate(Memory.pick((int) operand & 3), width);
    transfer(fetched, key, offset).atomic(what, operand, expected, outcomes.next());
    outcomes.awaitSuccess();
    return width == Long.BYTES ? fetched.getLong(0) : fetched.getInt(0);
  }

  void flush(Runnable onSuccess) {
    var done = outcomes.next(onSuccess);
    rank.await("room to flush", () -> rank.peer.flush(done));
  }

  /** Waits until the operations of every rank have succeeded. */
  void settle() {
    outcomes.awaitSuccess();
    rank.barrier();
  }
}
