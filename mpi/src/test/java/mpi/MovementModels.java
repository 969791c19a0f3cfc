package mpi;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Calls the collectives that only move data, having worked out what each must deliver. */
final class MovementModels {
  /** Stands for every receiver, where all get the same data. */
  private static final int ALL = -1;

  private static final int JUNK = -99;

  private MovementModels() {}

  /** A buffer of blocks: equal and in order, or of any lengths, shuffled and with gaps. */
  private static final class Side {
    final Trial trial;
    final boolean varying;
    final int[] lengths;
    final int[] starts;
    final Items items;

    Side(Trial trial, int blocks, boolean varying, IntUnaryOperator length) {
      this.trial = trial;
      this.varying = varying;
      lengths = IntStream.range(0, blocks).map(length).toArray();
      starts = new int[blocks];
      List<Integer> order = new ArrayList<>(IntStream.range(0, blocks).boxed().toList());
      if (varying) {
        Collections.shuffle(order, trial.own);
      }
      int end = 0;
      for (int block : order) {
        starts[block] = end + (varying ? trial.own.nextInt(2) : 0);
        end = starts[block] + lengths[block];
      }
      items = trial.items(end);
    }

    static Side single(Trial trial, int length) {
      return new Side(trial, 1, false, _ -> length);
    }

    Side fill(int block, int from, int to) {
      for (int i = 0; i < lengths[block]; i++) {
        items.set(starts[block] + i, trial.value(from, to, i));
      }
      return this;
    }

    Side expect(int block, int from, int to) {
      for (int i = 0; i < lengths[block]; i++) {
        items.expect(starts[block] + i, trial.value(from, to, i));
      }
      return this;
    }

    Object[] arguments() throws MPIException {
      Items.Shape shape = items.shape;
      return varying
          ? new Object[] {items, shape.counts(lengths), shape.counts(starts), shape.type()}
          : new Object[] {items, shape.count(lengths.length == 0 ? 1 : lengths[0]), shape.type()};
    }

    Object[] argumentsInBytes() throws MPIException {
      Items.Shape shape = items.shape;
      Datatype[] types = new Datatype[lengths.length];
      int[] counts = shape.counts(lengths);
      for (int i = 0; i < types.length; i++) {
        boolean paired = shape == Items.Shape.FLAT && i % 2 == 0;
        types[i] = paired ? Items.Shape.PAIRED.type() : shape.type();
        counts[i] = paired ? lengths[i] : counts[i];
      }
      int[] offsets = Arrays.stream(starts).map(at -> at * shape.extent * Integer.BYTES).toArray();
      return new Object[] {items, counts, offsets, types};
    }
  }

  static void barrier(Trial t) throws Exception {
    t.call("barrier");
  }

  static void bcast(Trial t) throws Exception {
    int source = t.rootProcess();
    int root = t.root(source);
    Side data = Side.single(t, t.length());
    Object[] arguments = root == MPI.PROC_NULL ? junk(false) : data.arguments();
    if (source == t.me) {
      data.fill(0, source, ALL);
    } else if (root >= 0) {
      data.expect(0, source, ALL);
    }
    if (t.own.nextInt(3) == 0) {
      arguments[1] = (long) (Integer) arguments[1];
    }
    t.call("bcast", join(arguments, root));
  }

  static void gather(Trial t) throws Exception {
    rooted(t, "gather", false);
  }

  static void gatherv(Trial t) throws Exception {
    rooted(t, "gather", true);
  }

  static void scatter(Trial t) throws Exception {
    rooted(t, "scatter", false);
  }

  static void scatterv(Trial t) throws Exception {
    rooted(t, "scatter", true);
  }

  static void allGather(Trial t) throws Exception {
    allGather(t, false);
  }

  static void allGatherv(Trial t) throws Exception {
    allGather(t, true);
  }

  static void allToAll(Trial t) throws Exception {
    Side[] sides = personal(t, false, t.peers, t.peers);
    t.call("allToAll", join(sides[0].arguments(), sides[1].arguments()));
  }

  static void allToAllv(Trial t) throws Exception {
    Side[] sides = personal(t, true, t.peers, t.peers);
    t.call("allToAllv", join(sides[0].arguments(), sides[1].arguments()));
  }

  static void allToAllw(Trial t) throws Exception {
    Side[] sides = personal(t, true, t.peers, t.peers);
    t.call("allToAllw", join(sides[0].argumentsInBytes(), sides[1].argumentsInBytes()));
  }

  /** Makes any of the four neighbourhood calls, on a topology without parallel edges. */
  static void neighbors(Trial t, int[] sources, int[] destinations) throws Exception {
    boolean varying = t.shared.nextBoolean();
    String suffix = varying ? "v" : "";
    if (t.shared.nextBoolean()) {
      Side[] sides = personal(t, varying, sources, destinations);
      t.call("neighborAllToAll" + suffix, join(sides[0].arguments(), sides[1].arguments()));
    } else {
      int even = t.length();
      Side mine = Side.single(t, varying ? t.length(t.me, ALL) : even).fill(0, t.me, ALL);
      Side all = common(t, varying, even, sources);
      t.call("neighborAllGather" + suffix, join(mine.arguments(), all.arguments()));
    }
  }

  private static void rooted(Trial t, String call, boolean varying) throws Exception {
    boolean gather = call.equals("gather");
    int rootProcess = t.rootProcess();
    int root = t.root(rootProcess);
    int even = t.length();
    boolean isRoot = rootProcess == t.me;
    boolean shortForm = t.own.nextBoolean();
    IntUnaryOperator length = process -> varying ? t.length(process, ALL) : even;

    Object[] own = junk(false);
    if (root >= 0 && !(isRoot && shortForm)) {
      Side mine = Side.single(t, length.applyAsInt(t.me));
      own = (gather ? mine.fill(0, t.me, ALL) : mine.expect(0, t.me, ALL)).arguments();
    }
    Object[] all = junk(varying);
    if (isRoot) {
      Side blocks = new Side(t, t.peers.length, varying, i -> length.applyAsInt(t.peers[i]));
      for (int i = 0; i < t.peers.length; i++) {
        if (gather && !(shortForm && i == root)) {
          blocks.expect(i, t.peers[i], ALL);
        } else {
          blocks.fill(i, t.peers[i], ALL);
        }
      }
      all = blocks.arguments();
    }
    Object[] both = gather ? join(own, all) : join(all, own);
    t.call(call + (varying ? "v" : ""), join(shortForm ? (isRoot ? all : own) : both, root));
  }

  private static void allGather(Trial t, boolean varying) throws Exception {
    String name = varying ? "allGatherv" : "allGather";
    int even = t.length();
    Side all = common(t, varying, even, t.peers);
    if (t.inPlace()) {
      t.call(name, all.fill(t.rank, t.me, ALL).arguments());
    } else {
      Side mine = Side.single(t, varying ? t.length(t.me, ALL) : even).fill(0, t.me, ALL);
      t.call(name, join(mine.arguments(), all.arguments()));
    }
  }

  /** Returns room for the block that each source sends to everyone. */
  private static Side common(Trial t, boolean varying, int even, int[] sources) {
    Side all =
        new Side(t, sources.length, varying, i -> varying ? t.length(sources[i], ALL) : even);
    for (int i = 0; i < sources.length; i++) {
      if (sources[i] != MPI.PROC_NULL) {
        all.expect(i, sources[i], ALL);
      }
    }
    return all;
  }

  /** Returns the blocks for the destinations, and room for those from the sources. */
  private static Side[] personal(Trial t, boolean varying, int[] sources, int[] destinations) {
    int even = t.length();
    Side out =
        new Side(
            t, destinations.length, varying, i -> varying ? t.length(t.me, destinations[i]) : even);
    Side in =
        new Side(t, sources.length, varying, i -> varying ? t.length(sources[i], t.me) : even);
    for (int i = 0; i < destinations.length; i++) {
      out.fill(i, t.me, destinations[i]);
    }
    for (int i = 0; i < sources.length; i++) {
      if (sources[i] != MPI.PROC_NULL) {
        in.expect(i, sources[i], t.me);
      }
    }
    return new Side[] {out, in};
  }

  private static Object[] junk(boolean varying) {
    return varying ? new Object[4] : new Object[] {null, JUNK, null};
  }

  private static Object[] join(Object[] first, Object... second) {
    Object[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }
}
