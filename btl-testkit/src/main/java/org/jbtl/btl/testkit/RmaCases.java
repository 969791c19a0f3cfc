package org.jbtl.btl.testkit;

import static org.jbtl.btl.AtomicOperation.COMPARE_AND_SWAP;
import static org.jbtl.btl.AtomicOperation.FETCH_ADD;
import static org.jbtl.btl.AtomicOperation.SWAP;
import static org.jbtl.btl.testkit.Case.Needs.ANY_JOB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Convertor;
import org.jbtl.btl.Layout;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.testkit.Rank.Memory;
import org.jbtl.btl.testkit.Remote.Window;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;

/** Puts, gets and atomic operations that are allowed. */
final class RmaCases {
  private static final int GAP = 5;

  private RmaCases() {}

  static List<Case> all() {
    List<Case> cases = new ArrayList<>();
    addRoutes(cases, "put and get move every size and kind of memory", RmaCases::sizes);
    addRoutes(cases, "vectors may be cut differently on each side", RmaCases::vectors);
    addRoutes(cases, "strided data is put and got", RmaCases::strided);
    addRoutes(cases, "completion data follows the bytes", RmaCases::completionData);
    addRoutes(cases, "atomic operations fetch and change words", RmaCases::atomics);
    addRoutes(cases, "both sides may flood each other", RmaCases::flood);
    cases.add(new Case("injects are visible after a flush", ANY_JOB, RmaCases::inject));
    cases.add(new Case("counters show the protocols in messages", ANY_JOB, RmaCases::protocols));
    cases.add(new Case("counters show the native paths", ANY_JOB, RmaCases::nativePaths));
    cases.add(new Case("steady RMA in messages allocates nothing", ANY_JOB, RmaCases::steadyState));
    return cases;
  }

  static void addRoutes(List<Case> cases, String name, BiConsumer<Rank, Route> body) {
    cases.add(new Case(name, ANY_JOB, rank -> body.accept(rank, Route.BEST)));
    cases.add(new Case(name + ", in messages", ANY_JOB, rank -> body.accept(rank, Route.MESSAGES)));
  }

  private static void sizes(Rank rank, Route route) {
    Remote remote = new Remote(rank);
    int inline = rank.limits.inline();
    int big = rank.longLength();
    // The protocols change where a header of 16 or 56 bytes no longer fits beside the data.
    int[] lengths = {
      0,
      1,
      8,
      61,
      inline - 56,
      inline - 55,
      inline - 16,
      inline - 15,
      4096,
      rank.randomLength(big),
      rank.randomLength(big),
      big,
      big,
      big,
      big
    };
    int size = IntStream.of(lengths).sum() + GAP * lengths.length;
    for (int kind = 0; kind < Memory.values().length; kind++) {
      Window window = remote.open(Memory.pick(kind), size, route);
      for (int i = 0, at = GAP; i < lengths.length; at += lengths[i++] + GAP) {
        byte[] contents = Bytes.pattern(rank.me(), i, lengths[i]);
        remote.put(rank.allocate(Memory.pick(kind + i), contents), window.key(), at);
      }
      remote.settle();
      byte[] expected = new byte[size];
      List<Span> fetched = new ArrayList<>();
      for (int i = 0, at = GAP; i < lengths.length; at += lengths[i++] + GAP) {
        System.arraycopy(Bytes.pattern(rank.other(), i, lengths[i]), 0, expected, at, lengths[i]);
        fetched.add(rank.allocate(Memory.pick(kind + i), lengths[i]));
        remote.get(fetched.getLast(), window.key(), at);
      }
      Bytes.assertHolds(expected, window.memory(), "puts into " + Memory.pick(kind));
      remote.settle();
      for (int i = 0; i < lengths.length; i++) {
        byte[] contents = Bytes.pattern(rank.me(), i, lengths[i]);
        Bytes.assertHolds(contents, fetched.get(i), "a get from " + Memory.pick(kind));
      }
    }
  }

  private static void vectors(Rank rank, Route route) {
    Remote remote = new Remote(rank);
    int size = rank.longLength() + GAP * Transfer.MAX_RANGES;
    for (int round = 0; round < 8; round++) {
      // The first rounds keep to native memory, so that the transport gets them.
      boolean mixed = round >= 4;
      int length = round % 2 == 0 ? rank.longLength() : rank.randomLength(rank.longLength());
      Window[] windows = {
        remote.open(Memory.MODULE, size, route),
        remote.open(mixed ? Memory.pick(round) : Memory.MODULE, size, route)
      };
      int[] remoteCuts = cuts(rank, length);
      Transfer put = remote.transfer();
      Transfer get = remote.transfer();
      byte[] mine = Bytes.pattern(rank.me(), round, length);
      byte[] theirs = Bytes.pattern(rank.other(), round, length);
      byte[][] expected = new byte[2][size];
      for (int i = 1; i < remoteCuts.length; i++) {
        int from = remoteCuts[i - 1];
        put.addRemote(windows[i % 2].key(), from + GAP * i, remoteCuts[i] - from);
        get.addRemote(windows[i % 2].key(), from + GAP * i, remoteCuts[i] - from);
        System.arraycopy(theirs, from, expected[i % 2], from + GAP * i, remoteCuts[i] - from);
      }
      addPieces(rank, put, mine, mixed);
      List<Span> fetched = addPieces(rank, get, new byte[length], mixed);
      put.put(remote.outcomes.next());
      remote.settle();
      get.get(remote.outcomes.next());
      remote.settle();
      Bytes.assertHolds(expected[0], windows[0].memory(), "the first window");
      Bytes.assertHolds(expected[1], windows[1].memory(), "the second window");
      int at = 0;
      for (Span piece : fetched) {
        int end = at + (int) piece.size();
        Bytes.assertHolds(Arrays.copyOfRange(mine, at, end), piece, "a range of the get");
        at = end;
      }
      windows[0].registration().close();
      windows[1].registration().close();
    }
  }

  /** Returns the bounds of one to four ranges, some of which may be empty. */
  private static int[] cuts(Rank rank, int length) {
    int[] cuts = new int[2 + rank.random.nextInt(Transfer.MAX_RANGES)];
    for (int i = 1; i < cuts.length; i++) {
      cuts[i] = rank.random.nextInt(5) == 0 ? cuts[i - 1] : rank.random.nextInt(length + 1);
    }
    cuts[cuts.length - 1] = length;
    Arrays.sort(cuts);
    return cuts;
  }

  private static List<Span> addPieces(Rank rank, Transfer transfer, byte[] whole, boolean mixed) {
    int[] cuts = cuts(rank, whole.length);
    List<Span> pieces = new ArrayList<>();
    for (int i = 1; i < cuts.length; i++) {
      Memory kind = mixed ? Memory.pick(i) : Memory.MODULE;
      pieces.add(rank.allocate(kind, Arrays.copyOfRange(whole, cuts[i - 1], cuts[i])));
      transfer.addLocal(pieces.getLast());
    }
    return pieces;
  }

  private static void strided(Rank rank, Route route) {
    Remote remote = new Remote(rank);
    int blocks = rank.limits.maxSend() / 4;
    Layout layout = Layout.strided(blocks, 6, 8);
    Window window = remote.open(Memory.MODULE, 6 * blocks, route);
    byte[] contents = Bytes.pattern(rank.me(), 0, 8 * blocks);
    Convertor out = new Convertor().prepare(contents, 0, layout, 1, 0);
    while (out.remaining() > 0) {
      long at = out.position();
      Transfer put = rank.obtain("a transfer", () -> rank.peer.prepareSource(out, Long.MAX_VALUE));
      put.addRemote(window.key(), at, put.length()).put(remote.outcomes.next());
    }
    remote.settle();
    Span back = rank.allocate(Memory.LONGS, contents.length);
    Convertor in = new Convertor().prepare(back, 0, layout, 1, 0);
    while (in.remaining() > 0) {
      long at = in.position();
      Transfer get =
          rank.obtain("a transfer", () -> rank.peer.prepareDestination(in, Long.MAX_VALUE));
      get.addRemote(window.key(), at, get.length()).get(remote.outcomes.next());
    }
    remote.settle();
    for (int i = 0; i < contents.length; i++) {
      contents[i] = i % 8 < 6 ? contents[i] : 0;
    }
    Bytes.assertHolds(contents, back, "the data that came back");
  }

  private static void completionData(Rank rank, Route route) {
    Remote remote = new Remote(rank);
    int big = rank.longLength();
    // Each length goes confirmed and then unconfirmed; the last two come from an array.
    int[] lengths = {0, 0, 40, 40, big / 4, big / 4, big, big, big, big};
    long mark = 0x8123_4567L << 32; // devices may carry only 32 bits
    Window window = remote.open(Memory.MODULE, big * lengths.length, route);
    List<Integer> announced = new ArrayList<>();
    rank.module.onRemoteData(
        (from, data) -> {
          int i = (int) data;
          assertEquals(rank.peer, from);
          assertEquals(i % 3 == 0 ? mark | i : i, data, "the completion data");
          Span range = Bytes.slice(window.memory(), (long) i * big, lengths[i]);
          Bytes.assertHolds(Bytes.pattern(rank.other(), i, lengths[i]), range, "announced bytes");
          announced.add(i);
        });
    rank.barrier();
    for (int i = 0; i < lengths.length; i++) {
      Memory kind = i >= lengths.length - 2 ? Memory.BYTES : Memory.MODULE;
      Span source = rank.allocate(kind, Bytes.pattern(rank.me(), i, lengths[i]));
      Transfer put = remote.transfer(source, window.key(), (long) i * big);
      long data = i % 3 == 0 ? mark | i : i;
      (i % 2 == 0 ? put.withData(data) : put.withDataUnconfirmed(data)).put(remote.outcomes.next());
    }
    rank.await("completion data", () -> announced.size() >= lengths.length);
    remote.settle();
    assertEquals(List.of(0, 1, 2, 3, 4, 5, 6, 7, 8, 9), announced.stream().sorted().toList());
  }

  private static void atomics(Rank rank, Route route) {
    Remote remote = new Remote(rank);
    for (Memory kind : Memory.values()) {
      Window window = remote.open(kind, 32, route);
      RemoteKey key = window.key();
      for (int width : new int[] {Integer.BYTES, Long.BYTES}) {
        long at = width == Long.BYTES ? 16 : 4;
        long big = width == Long.BYTES ? 0x7654_3210_FEDC_BA98L : Integer.MAX_VALUE;
        assertEquals(0, remote.atomic(FETCH_ADD, width, key, at, -1, 0));
        assertEquals(-1, remote.atomic(FETCH_ADD, width, key, at, 3, 0), "a carry out of the word");
        assertEquals(2, remote.atomic(SWAP, width, key, at, big, 0));
        assertEquals(big, remote.atomic(COMPARE_AND_SWAP, width, key, at, 5, 2));
        assertEquals(big, remote.atomic(COMPARE_AND_SWAP, width, key, at, -6, big));
        assertEquals(-6, remote.atomic(COMPARE_AND_SWAP, width, key, at, -7 - rank.me(), -6));
      }
      rank.barrier();
      Span expected =
          Span.of(new byte[32]).putInt(4, -7 - rank.other()).putLong(16, -7L - rank.other());
      Bytes.assertHolds(Bytes.of(expected), window.memory(), "the words in " + kind);
    }
  }

  private static void flood(Rank rank, Route route) {
    Remote remote = new Remote(rank);
    int count = rank.order.tiny() ? 90 : 450;
    int stride = 4096 + 1024;
    int big = rank.longLength();
    byte[] theirs = Bytes.pattern(rank.other(), 0, big);
    Window read = remote.open(Memory.MODULE, Bytes.pattern(rank.me(), 0, big), Access.READ, route);
    Window written = remote.open(Memory.MODULE, count / 3 * stride, route);
    Window counter = remote.open(Memory.MODULE, Long.BYTES, route);
    Span sources = rank.allocate(Memory.MODULE, Bytes.pattern(rank.me(), 1, count / 3 * stride));
    Span words = rank.allocate(Memory.MODULE, count * Long.BYTES);
    for (int i = 0; i < count; i += 3) {
      long at = (long) i / 3 * stride;
      remote.put(Bytes.slice(sources, at, stride), written.key(), at);
      int length = i % 45 == 0 ? big : rank.randomLength(stride);
      Span target = rank.allocate(Memory.pick(i), length);
      Runnable check = () -> Bytes.assertHolds(Arrays.copyOf(theirs, length), target, "a get");
      remote.transfer(target, read.key(), 0).get(remote.outcomes.next(check));
      Span word = Bytes.slice(words, (long) i * Long.BYTES, Long.BYTES);
      remote.transfer(word, counter.key(), 0).atomic(FETCH_ADD, 1, 0, remote.outcomes.next());
    }
    remote.flush(() -> assertEquals(0, remote.outcomes.pending(), "operations older than a flush"));
    remote.settle();
    assertEquals(count / 3, counter.memory().getLong(0), "the sum of the additions");
    Bytes.assertHolds(Bytes.pattern(rank.other(), 1, count / 3 * stride), written.memory(), "puts");
  }

  private static void inject(Rank rank) {
    Remote remote = new Remote(rank);
    int limit = rank.module.injectLimit();
    int count = 24;
    Window window = remote.open(Memory.MODULE, count * limit, Route.BEST);
    List<Long> announced = new ArrayList<>();
    rank.module.onRemoteData((from, data) -> announced.add(data));
    rank.barrier();
    Span tooLong = Span.of(new byte[limit + 1]);
    assertThrows(IllegalArgumentException.class, () -> rank.peer.inject(tooLong, window.key(), 0));
    byte[] expected = new byte[count * limit];
    for (int i = 0; i < count; i++) {
      int length = i < 2 ? limit : rank.randomLength(limit);
      long at = (long) i * limit;
      Span source = rank.allocate(Memory.pick(i), Bytes.pattern(rank.me(), i, length));
      boolean withData = i % 2 == 1;
      rank.await(
          "room to inject",
          () ->
              withData
                  ? rank.peer.inject(source, window.key(), at, -at)
                  : rank.peer.inject(source, window.key(), at));
      Bytes.fill(source, -1);
      System.arraycopy(Bytes.pattern(rank.other(), i, length), 0, expected, i * limit, length);
    }
    remote.flush(() -> {});
    remote.settle();
    Bytes.assertHolds(expected, window.memory(), "the injected bytes");
    assertEquals(
        IntStream.range(0, count / 2).mapToObj(i -> -(2L * i + 1) * limit).toList(), announced);
  }

  private static void protocols(Rank rank) {
    Remote remote = new Remote(rank);
    int beyondWindow = rank.order.tiny() ? rank.longLength() : 5 << 20;
    Window window = remote.open(Memory.DIRECT, beyondWindow, Route.MESSAGES);
    RemoteKey key = window.key();
    Span small = rank.allocate(Memory.DIRECT, Long.BYTES);
    assertCounts(rank, remote, "rma_eager_write", () -> remote.put(small, key, 0));
    assertCounts(rank, remote, "rma_short_read", () -> remote.get(small, key, 0));
    assertCounts(rank, remote, "rma_atomic", () -> remote.atomic(SWAP, 8, key, 0, 1, 0));
    Span large = rank.allocate(Memory.MODULE, Bytes.pattern(rank.me(), 0, beyondWindow));
    long writes = rank.count("rma_long_write") + rank.count("rma_write_by_read");
    remote.put(large, key, 0);
    remote.settle();
    assertEquals(writes + 1, rank.count("rma_long_write") + rank.count("rma_write_by_read"));
    Bytes.assertHolds(Bytes.pattern(rank.other(), 0, beyondWindow), window.memory(), "a long put");
    long credits = rank.count("rma_credits");
    long inPlace = rank.count("rma_bytes_sent_in_place");
    rank.barrier();
    assertCounts(rank, remote, "rma_long_read", () -> remote.get(large, key, 0));
    Bytes.assertHolds(Bytes.pattern(rank.me(), 0, beyondWindow), large, "a long get");
    assertTrue(rank.count("rma_credits") > credits, "a get beyond the window needs credits");
    assertEquals(
        rank.module.has(Capability.SEND_IN_PLACE),
        rank.count("rma_bytes_sent_in_place") > inPlace,
        "whether long data was sent in place");
  }

  private static void assertCounts(Rank rank, Remote remote, String counter, Runnable operation) {
    long before = rank.count(counter);
    operation.run();
    remote.settle();
    assertEquals(before + 1, rank.count(counter), counter);
  }

  private static void nativePaths(Rank rank) {
    Remote remote = new Remote(rank);
    Map<String, Long> before = new HashMap<>();
    rank.order.expectedCounters().forEach(name -> before.put(name, rank.count(name)));
    rank.order.forbiddenCounters().forEach(name -> before.put(name, rank.count(name)));
    int length = rank.order.tiny() ? 1 << 17 : 1 << 20;
    for (Memory kind : List.of(Memory.MODULE, Memory.DIRECT)) {
      Window window = remote.open(kind, length, Route.BEST);
      Span local = rank.allocate(kind, Bytes.pattern(rank.me(), 0, length));
      long puts = rank.count("native_put");
      long gets = rank.count("native_get");
      rank.barrier();
      remote.put(local, window.key(), 0);
      remote.settle();
      remote.get(local, window.key(), 0);
      remote.settle();
      Bytes.assertHolds(Bytes.pattern(rank.me(), 0, length), local, "the data that came back");
      assertEquals(local.getLong(0), remote.atomic(FETCH_ADD, 8, window.key(), 0, 3, 0));
      if (window.key().isExposed() && rank.peer.rmaThreshold(local) <= length) {
        assertTrue(
            !rank.module.has(Capability.PUT) || rank.count("native_put") > puts,
            "a put on exposed memory is native: " + kind);
        assertTrue(
            !rank.module.has(Capability.GET) || rank.count("native_get") > gets,
            "a get on exposed memory is native: " + kind);
      }
    }
    rank.barrier();
    before.forEach(
        (name, count) ->
            assertEquals(
                rank.order.expectedCounters().contains(name),
                rank.count(name) > count,
                "whether " + name + " rose"));
  }

  private static void steadyState(Rank rank) {
    int length = Math.min(3 * rank.limits.inline(), 40_000);
    RemoteKey key = new Remote(rank).open(Memory.DIRECT, length, Route.MESSAGES).key();
    Span large = rank.allocate(Memory.DIRECT, length);
    Span word = rank.allocate(Memory.LONGS, Long.BYTES);
    int[] state = new int[2];
    Completion done = failure -> state[1] += failure == null ? 1 : 0;
    BooleanSupplier started =
        () ->
            switch (state[0] % 5) {
              case 0 -> rank.peer.put(word, key, 0, done);
              case 1 -> rank.peer.get(word, key, 0, done);
              case 2 -> rank.peer.put(large, key, 0, done);
              case 3 -> rank.peer.get(large, key, 0, done);
              default -> rank.peer.inject(word, key, 0) && rank.peer.flush(done);
            };
    BooleanSupplier finished = () -> state[1] == state[0];
    Allocation.assertSettlesAtNone(
        rank,
        rank.order.bytesPerCount(),
        () -> {
          rank.await("room", started);
          state[0]++;
          rank.await("the operation to succeed", finished);
        });
  }
}
