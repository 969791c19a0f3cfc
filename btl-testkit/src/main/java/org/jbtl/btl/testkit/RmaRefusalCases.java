package org.jbtl.btl.testkit;

import static org.jbtl.btl.AtomicOperation.FETCH_ADD;
import static org.jbtl.btl.testkit.Case.Needs.ANY_JOB;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.btl.testkit.Remote.Window;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;

/** Accesses that the target must refuse, leaving its memory alone and both sides working. */
final class RmaRefusalCases {
  private static final int SCRIBBLE = 0x5A;

  private RmaRefusalCases() {}

  static List<Case> all() {
    List<Case> cases = new ArrayList<>();
    RmaCases.addRoutes(cases, "a refused access changes no byte", RmaRefusalCases::refusals);
    cases.add(new Case("a flush reports a refused inject", ANY_JOB, RmaRefusalCases::inject));
    cases.add(new Case("a key may be revoked during a put", ANY_JOB, RmaRefusalCases::revokePut));
    cases.add(new Case("a key may be revoked during a get", ANY_JOB, RmaRefusalCases::revokeGet));
    return cases;
  }

  private static void refusals(Rank rank, Route route) {
    Remote remote = new Remote(rank);
    int size = rank.longLength();
    byte[] contents = Bytes.pattern(rank.me(), 0, size);
    Window open = remote.open(Memory.MODULE, contents, Access.READ_WRITE, route);
    Window readable = remote.open(Memory.MODULE, contents, Access.READ, route);
    Window writable = remote.open(Memory.MODULE, contents, Access.WRITE, route);
    Window revoked = remote.open(Memory.MODULE, contents, Access.READ_WRITE, route);
    // A transport may have cached what it learnt of the key while it was good.
    remote.get(rank.allocate(Memory.MODULE, size), revoked.key(), 0);
    remote.settle();
    revoked.registration().close();
    Window successor = remote.open(Memory.MODULE, contents, Access.READ_WRITE, route);

    for (int length : new int[] {Long.BYTES, size / 2}) {
      Attempts attempts = new Attempts(remote, rank.allocate(Memory.MODULE, length));
      attempts.all("past the end", open.key(), size - length + 1);
      attempts.all("before the start", open.key(), -8);
      attempts.all("at an offset that overflows", open.key(), Long.MAX_VALUE - 7);
      attempts.all("with an empty key", new RemoteKey(), 0);
      attempts.write("to read-only memory", readable.key(), 0);
      attempts.read("of write-only memory", writable.key(), 0);
      RemoteKey longer = forge(open, key -> key.putLong(Route.LENGTH, Long.MAX_VALUE));
      attempts.all("with a revoked key", revoked.key(), 0);
      attempts.all("with a wrong secret", forge(open, key -> key.putLong(Route.SECRET, 77)), 0);
      attempts.all("with a wrong slot", forge(open, key -> key.putInt(Route.SLOT, 1 << 30)), 0);
      attempts.all("with a stretched key", longer, (size - length + 8) & -8);
      attempts.write("with added rights", forge(readable, key -> key.putInt(Route.RIGHTS, 3)), 0);
      remote
          .transfer()
          .addLocal(attempts.local)
          .addRemote(open.key(), 0, length / 2)
          .addRemote(revoked.key(), 0, length - length / 2)
          .put(remote.outcomes.next());
      remote.outcomes.awaitRefusal("a put with one good range and one bad");
      Bytes.assertHolds(new byte[length], attempts.local, "the memory of refused gets");
    }
    Span word = rank.allocate(Memory.MODULE, Long.BYTES);
    remote.transfer(word, open.key(), 4).atomic(FETCH_ADD, 1, 0, remote.outcomes.next());
    remote.outcomes.awaitRefusal("an atomic operation on a misaligned word");

    rank.barrier();
    for (Window window : List.of(open, readable, writable, revoked, successor)) {
      Bytes.assertHolds(contents, window.memory(), "memory after refused accesses");
    }
    Span back = rank.allocate(Memory.MODULE, size);
    remote.get(back, open.key(), 0);
    remote.settle();
    Bytes.assertHolds(Bytes.pattern(rank.other(), 0, size), back, "a get after the refusals");
    Traffic.assertWorks(rank);
  }

  /** Tries operations that must be refused; atomic ones too, if the memory is a word. */
  private record Attempts(Remote remote, Span local) {
    void all(String what, RemoteKey key, long offset) {
      write(what, key, offset);
      read(what, key, offset);
    }

    void write(String what, RemoteKey key, long offset) {
      remote.put(local, key, offset);
      remote.outcomes.awaitRefusal("a put of " + local.size() + " bytes " + what);
      if (local.size() == Long.BYTES) {
        remote.transfer(local, key, offset).atomic(FETCH_ADD, 1, 0, remote.outcomes.next());
        remote.outcomes.awaitRefusal("an atomic operation " + what);
      }
    }

    void read(String what, RemoteKey key, long offset) {
      remote.get(local, key, offset);
      remote.outcomes.awaitRefusal("a get of " + local.size() + " bytes " + what);
    }
  }

  private static RemoteKey forge(Window window, UnaryOperator<Span> change) {
    return new RemoteKey().readFrom(change.apply(Route.bytesOf(window.key())), 0);
  }

  private static void inject(Rank rank) {
    Remote remote = new Remote(rank);
    Window window = remote.open(Memory.MODULE, 16, Route.BEST);
    Span word = Span.of(new long[] {-1});
    rank.module.onRemoteData(
        (from, data) -> {
          throw new AssertionError("a refused inject passed on its data");
        });
    rank.barrier();
    rank.await("room", () -> rank.peer.inject(word, window.key(), 9, 1));
    rank.await("room", () -> rank.peer.inject(word, window.key(), 0));
    remote.flush(() -> {});
    remote.outcomes.awaitRefusal("the flush after an inject past the end");
    rank.await("room", () -> rank.peer.inject(word, window.key(), 0));
    remote.flush(() -> {});
    remote.settle();
    Bytes.assertHolds(Bytes.of(Span.of(new long[] {-1, 0})), window.memory(), "the window");
  }

  private static void revokePut(Rank rank) {
    Remote remote = new Remote(rank);
    int length = lengthBeyondWindow(rank);
    Window window = remote.open(Memory.DIRECT, length, Route.MESSAGES);
    long fetches = rank.count("native_get");
    Span source = rank.allocate(Memory.BYTES, Bytes.pattern(rank.me(), 0, length));
    revokeUnderWay(rank, window, () -> remote.put(source, window.key(), 0));
    byte[] atRevocation = Bytes.of(window.memory());
    assertRefusedIfAtAll(remote);
    rank.barrier();
    if (rank.count("native_get") == fetches) { // what has begun natively may finish
      Bytes.assertHolds(atRevocation, window.memory(), "memory whose key was revoked");
    }
    Traffic.assertWorks(rank);
  }

  private static void revokeGet(Rank rank) {
    Remote remote = new Remote(rank);
    int length = lengthBeyondWindow(rank);
    Window window = remote.open(Memory.DIRECT, length, Route.MESSAGES);
    Span target = rank.allocate(Memory.DIRECT, length);
    revokeUnderWay(rank, window, () -> remote.get(target, window.key(), 0));
    Bytes.fill(window.memory(), SCRIBBLE);
    assertRefusedIfAtAll(remote);
    long leaked = 0;
    for (byte value : Bytes.of(target)) {
      leaked += value == SCRIBBLE ? 1 : 0;
    }
    assertEquals(0, leaked, "bytes read after the key had been revoked");
    rank.barrier();
    Traffic.assertWorks(rank);
  }

  private static int lengthBeyondWindow(Rank rank) {
    return rank.order.tiny() ? 3500 : 5 << 20;
  }

  /** Starts an operation, and revokes the key as soon as the peer's has arrived. */
  private static void revokeUnderWay(Rank rank, Window window, Runnable start) {
    rank.quietBarrier();
    long received = rank.count("messages_received");
    start.run();
    rank.await("the peer's request", () -> rank.count("messages_received") > received);
    window.registration().close();
  }

  private static void assertRefusedIfAtAll(Remote remote) {
    for (BtlException failure : remote.outcomes.awaitAll()) {
      assertEquals(BtlException.Reason.ACCESS, failure.reason(), failure.getMessage());
    }
  }
}
