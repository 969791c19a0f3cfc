package mpi;

import java.util.Arrays;
import java.util.function.LongBinaryOperator;

/** Calls the reductions, having folded every rank's items in rank order to see what must come. */
final class ReductionModels {
  private final Trial t;
  private final Items.Shape shape;
  private final Datatype type;
  private final Op op;
  private final LongBinaryOperator model;

  ReductionModels(Trial trial) throws MPIException {
    t = trial;
    shape = t.shape(t.shared);
    type = shape.type();
    boolean commutes = t.shared.nextInt(3) == 0 || shape == Items.Shape.FLAT;
    model = commutes ? ReductionModels::add : ReductionModels::compose;
    op = shape == Items.Shape.FLAT ? MPI.SUM : new Op(new Function(shape, model), commutes);
  }

  /** Reads pairs as maps {@code x -> a * x + b}, whose composition does not commute. */
  private static long compose(long f, long g) {
    return Items.pair(Items.first(f) * Items.first(g), Items.first(f) * (int) g + (int) f);
  }

  private static long add(long a, long b) {
    return Items.pair(Items.first(a) + Items.first(b), (int) a + (int) b);
  }

  private static final class Function extends UserFunction {
    private final Items.Shape shape;
    private final LongBinaryOperator operator;

    Function(Items.Shape shape, LongBinaryOperator operator) {
      this.shape = shape;
      this.operator = operator;
    }

    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
      int[] in = (int[]) inVec;
      int[] inOut = (int[]) inOutVec;
      for (int i = 0; i < count; i++) {
        int a = i * shape.extent + shape.first;
        int b = i * shape.extent + shape.second;
        long result =
            operator.applyAsLong(Items.pair(in[a], in[b]), Items.pair(inOut[a], inOut[b]));
        inOut[a] = Items.first(result);
        inOut[b] = (int) result;
      }
    }
  }

  void reduce() throws Exception {
    int rootProcess = t.rootProcess();
    int root = t.root(rootProcess);
    int length = t.length();
    boolean isRoot = rootProcess == t.me;
    if (root == MPI.PROC_NULL) {
      t.call("reduce", null, null, -1, null, null, root);
    } else if (t.own.nextBoolean()) {
      Items both = operands(length);
      expect(both, 0, isRoot ? length : 0, t.peers.length);
      t.call("reduce", both, shape.count(length), type, op, root);
    } else {
      Items in = root >= 0 ? operands(length) : null;
      Items out = isRoot ? expect(t.items(shape, length), 0, length, t.peers.length) : null;
      t.call("reduce", in, out, shape.count(length), type, op, root);
    }
  }

  void allReduce() throws Exception {
    everywhere("allReduce", t.peers.length);
  }

  void scan() throws Exception {
    everywhere("scan", t.rank + 1);
  }

  void exScan() throws Exception {
    everywhere("exScan", t.rank);
  }

  void reduceScatter() throws Exception {
    // Both groups of an intercommunicator must come to the same total.
    int total = t.length() * 3;
    int[] cuts = new int[t.size + 1];
    for (int i = 1; i < t.size; i++) {
      cuts[i] = (int) ((t.value(i, t.size, 0) >>> 8) % (total + 1));
    }
    cuts[t.size] = total;
    Arrays.sort(cuts);
    int[] lengths = new int[t.size];
    Arrays.setAll(lengths, i -> cuts[i + 1] - cuts[i]);
    scattered("reduceScatter", total, cuts[t.rank], lengths[t.rank], shape.counts(lengths));
  }

  void reduceScatterBlock() throws Exception {
    int length = t.length() * (t.inter ? t.peers.length : 1);
    scattered("reduceScatterBlock", length * t.size, length * t.rank, length, shape.count(length));
  }

  private void everywhere(String name, int contributors) throws Exception {
    int length = t.length();
    int results = contributors == 0 ? 0 : length;
    Items in = operands(length);
    if (t.inPlace()) {
      t.call(name, expect(in, 0, results, contributors), shape.count(length), type, op);
    } else {
      Items out =
          contributors == 0 ? null : expect(t.items(shape, length), 0, length, contributors);
      t.call(name, in, out, shape.count(length), type, op);
    }
  }

  private void scattered(String name, int total, int start, int length, Object counts)
      throws Exception {
    Items in = operands(total);
    if (t.inPlace()) {
      t.call(name, expect(in, start, length, t.peers.length), counts, type, op);
    } else {
      Items out = expect(t.items(shape, length), start, length, t.peers.length);
      t.call(name, in, out, counts, type, op);
    }
  }

  private Items operands(int length) {
    Items items = t.items(shape, length);
    for (int i = 0; i < length; i++) {
      items.set(i, t.value(t.me, 0, i));
    }
    return items;
  }

  private Items expect(Items out, int start, int length, int contributors) {
    for (int i = 0; i < length; i++) {
      long result = t.value(t.peers[0], 0, start + i);
      for (int peer = 1; peer < contributors; peer++) {
        result = model.applyAsLong(result, t.value(t.peers[peer], 0, start + i));
      }
      out.expect(i, result);
    }
    return out;
  }
}
