package org.jbtl.engine;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.engine.internal.Operation;
import org.jspecify.annotations.Nullable;

/** Distinct processes in rank order, each named by an id that all processes agree on. Immutable. */
public final class ProcessGroup {
  public static final int UNDEFINED = -32766;
  public static final int IDENT = 0;
  public static final int CONGRUENT = 1;
  public static final int SIMILAR = 2;
  public static final int UNEQUAL = 3;
  public static final ProcessGroup EMPTY = range(0, 0);

  /** Null if the ids are evenly spaced, which takes no memory however many they are. */
  private final long @Nullable [] listed;

  private final long first;
  private final long stride;
  private final int size;

  private ProcessGroup(long @Nullable [] listed, long first, long stride, int size) {
    this.listed = listed;
    this.stride = stride;
    this.first = first;
    this.size = size;
  }

  public static ProcessGroup range(long first, int size) {
    return new ProcessGroup(null, first, 1, size);
  }

  /** Takes over {@code processes}. */
  public static ProcessGroup of(long[] processes) {
    long stride = processes.length < 2 ? 1 : processes[1] - processes[0];
    boolean even = processes.length > 0 && stride != 0;
    for (int rank = 2; even && rank < processes.length; rank++) {
      even = processes[rank] - processes[rank - 1] == stride;
    }
    return even
        ? new ProcessGroup(null, processes[0], stride, processes.length)
        : new ProcessGroup(processes, 0, 0, processes.length);
  }

  /** Returns an argument, or throws ERR_GROUP if it is null. */
  public static ProcessGroup present(@Nullable ProcessGroup group) {
    if (group == null) {
      throw ErrorClass.GROUP.error("the group is null or has been freed");
    }
    return group;
  }

  public int size() {
    return size;
  }

  public long processAt(int rank) {
    checkRank(rank);
    return listed == null ? first + rank * stride : listed[rank];
  }

  /** Returns the rank of a process, or {@link #UNDEFINED}. */
  public int rankOf(long process) {
    if (listed == null) {
      long rank = (process - first) / stride;
      return rank >= 0 && rank < size && first + rank * stride == process ? (int) rank : UNDEFINED;
    }
    for (int rank = 0; rank < size; rank++) {
      if (listed[rank] == process) {
        return rank;
      }
    }
    return UNDEFINED;
  }

  public long[] toArray() {
    long[] processes = new long[size];
    for (int rank = 0; rank < size; rank++) {
      processes[rank] = processAt(rank);
    }
    return processes;
  }

  /** Returns the ranks in {@code to} of the processes that have {@code ranks} here. */
  public int[] translate(int @Nullable [] ranks, ProcessGroup to) {
    Map<Long, Integer> index = to.index();
    int[] translated = MpiError.present(ranks, "ranks").clone();
    for (int i = 0; i < translated.length; i++) {
      if (translated[i] != Operation.PROC_NULL) {
        translated[i] = index.getOrDefault(processAt(translated[i]), UNDEFINED);
      }
    }
    return translated;
  }

  /** Returns {@link #IDENT}, {@link #SIMILAR} or {@link #UNEQUAL}. */
  public int compareWith(ProcessGroup other) {
    if (Arrays.equals(toArray(), other.toArray())) {
      return IDENT;
    }
    return size == other.size && contains(other) ? SIMILAR : UNEQUAL;
  }

  public boolean contains(ProcessGroup part) {
    return equals(part) || part.difference(this).size == 0;
  }

  public ProcessGroup union(ProcessGroup other) {
    ProcessGroup rest = other.difference(this);
    long[] both = Arrays.copyOf(toArray(), size + rest.size);
    System.arraycopy(rest.toArray(), 0, both, size, rest.size);
    return of(both);
  }

  public ProcessGroup intersection(ProcessGroup other) {
    return filter(other, true);
  }

  public ProcessGroup difference(ProcessGroup other) {
    return filter(other, false);
  }

  /** Returns the processes with the first {@code count} ranks. */
  public ProcessGroup prefix(int count) {
    return listed == null
        ? new ProcessGroup(null, first, stride, count)
        : of(Arrays.copyOf(listed, count));
  }

  /** Returns the processes with the given distinct ranks, in that order. */
  public ProcessGroup include(int @Nullable [] ranks) {
    int[] wanted = MpiError.present(ranks, "ranks");
    BitSet named = new BitSet();
    long[] chosen = new long[wanted.length];
    for (int i = 0; i < wanted.length; i++) {
      chosen[i] = processAt(wanted[i]);
      if (named.get(wanted[i])) {
        throw ErrorClass.RANK.error("rank " + wanted[i] + " is named twice");
      }
      named.set(wanted[i]);
    }
    return of(chosen);
  }

  public ProcessGroup exclude(int @Nullable [] ranks) {
    return difference(include(ranks));
  }

  /** Returns the ranks that triples of first rank, last rank and stride stand for. */
  public int[] expand(int @Nullable [] @Nullable [] ranges) {
    int[] ranks = new int[size];
    int count = 0;
    for (int[] range : MpiError.present(ranges, "ranges")) {
      if (range == null || range.length < 3) {
        throw ErrorClass.ARG.error(
            "a range is a first rank, a last rank and a stride, not " + Arrays.toString(range));
      }
      long distance = (long) range[1] - checkRank(range[0]);
      int stride = range[2];
      if (stride == 0 || Long.signum(distance) * Integer.signum(stride) < 0) {
        throw ErrorClass.RANK.error("the range " + Arrays.toString(range) + " never ends");
      }
      for (long step = 0; step <= distance / stride; step++) {
        int rank = checkRank((int) (range[0] + step * stride));
        if (count == ranks.length) {
          throw ErrorClass.RANK.error("the ranges name a rank twice");
        }
        ranks[count++] = rank;
      }
    }
    return Arrays.copyOf(ranks, count);
  }

  private ProcessGroup filter(ProcessGroup other, boolean inOther) {
    Map<Long, Integer> index = other.index();
    long[] kept = new long[size];
    int count = 0;
    for (long process : toArray()) {
      if (index.containsKey(process) == inOther) {
        kept[count++] = process;
      }
    }
    return of(Arrays.copyOf(kept, count));
  }

  private Map<Long, Integer> index() {
    Map<Long, Integer> ranks = HashMap.newHashMap(size);
    for (int rank = 0; rank < size; rank++) {
      ranks.put(processAt(rank), rank);
    }
    return ranks;
  }

  private int checkRank(int rank) {
    if (rank < 0 || rank >= size) {
      throw ErrorClass.RANK.error("rank " + rank + " is not in a group of " + size);
    }
    return rank;
  }
}
