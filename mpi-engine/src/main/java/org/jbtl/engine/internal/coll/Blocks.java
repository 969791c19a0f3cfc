package org.jbtl.engine.internal.coll;

import org.jbtl.btl.Convertor;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.datatype.FlatMemory;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * One side of a collective call: a buffer, divided into a block for each peer. Describing it checks
 * every block and copies the program's arrays. A side that is not described is absent: it does not
 * matter on this rank, or the call works in place.
 */
public final class Blocks implements Store {
  /** Pieces are cut between cache lines where the elements allow it. */
  private static final int LINE = 64;

  private final boolean writable;
  private final Convertor whole = new Convertor();
  private final Packed inPlace = new Packed(whole.memory(), this);
  private @Nullable Object buffer;

  /** The {@link FlatMemory} place from which blocks are counted, and how much lies there. */
  private long start = FlatMemory.NONE;

  private long reach;

  /** Whether {@link #whole} is prepared. Short calls on flat memory do without it. */
  private boolean bound;

  /** The array in which {@link #start} lies, unless that is the buffer. */
  private @Nullable Object array;

  /** Whether the blocks all lie flat in the program's buffer. */
  private boolean located;

  /** What these blocks are pieces of, unless they are a side of the call. */
  private @Nullable Packed cutFrom;

  private boolean present;
  private boolean even;
  private boolean reachesBack;
  private int number;
  private long total;

  private TypeMap type = TypeMap.BYTES;
  private long count;
  private long origin;
  private long end;

  private TypeMap[] types = {};
  private long[] counts = {};
  private long[] offsets = {};

  Blocks(boolean writable) {
    this.writable = writable;
  }

  /** Describes a single block of {@code count} items, from an offset in bytes. */
  public void one(@Nullable Object buffer, long offset, long count, TypeMap type) {
    even(buffer, offset, count, type, 1);
  }

  /** Describes {@code number} blocks of {@code count} items, one after the other. */
  public void even(@Nullable Object buffer, long offset, long count, TypeMap type, int number) {
    clear();
    long items = count < 0 ? count : count * number;
    reach = type.shortRun(items);
    start = FlatMemory.locate(buffer, offset, reach, writable);
    located = start != FlatMemory.NONE;
    total = located ? reach : bindWhole(buffer, offset, items, type);
    if (!this.type.equals(type)) {
      this.type = type; // only on change, to skip the collector's write barrier
    }
    this.count = count;
    origin = offset;
    describe(buffer, number, true);
  }

  /** Describes blocks with their own counts, at displacements that count extents of the type. */
  public void varying(
      @Nullable Object buffer,
      long offset,
      int @Nullable [] counts,
      int @Nullable [] displacements,
      TypeMap type,
      int number) {
    int[] lengths = entries(counts, number, ErrorClass.COUNT, "counts");
    int[] starts = entries(displacements, number, ErrorClass.ARG, "displacements");
    beginUneven(buffer, number);
    for (int i = 0; i < number; i++) {
      define(i, offset + starts[i] * type.extent(), lengths[i], type);
    }
    endUneven();
  }

  /** Describes blocks with their own counts and types, at displacements in bytes. */
  public void mixed(
      @Nullable Object buffer,
      long offset,
      int @Nullable [] counts,
      int @Nullable [] displacements,
      TypeMap[] types) {
    int[] lengths = entries(counts, types.length, ErrorClass.COUNT, "counts");
    int[] starts = entries(displacements, types.length, ErrorClass.ARG, "displacements");
    beginUneven(buffer, types.length);
    for (int i = 0; i < types.length; i++) {
      define(i, offset + starts[i], lengths[i], types[i]);
    }
    endUneven();
  }

  /** Returns the sum of the first {@code number} counts, having checked that none is negative. */
  public static long sum(int @Nullable [] counts, int number) {
    int[] lengths = entries(counts, number, ErrorClass.COUNT, "counts");
    long sum = 0;
    for (int i = 0; i < number; i++) {
      if (lengths[i] < 0) {
        throw ErrorClass.COUNT.error("count " + i + " is negative: " + lengths[i]);
      }
      sum += lengths[i];
    }
    return sum;
  }

  @Override
  public Convertor bind(Convertor into, long at, long length) {
    int index = (int) at;
    return even
        ? type.bind(into, buffer, origin + offset(index), count, writable)
        : types[index].bind(into, buffer, offsets[index], counts[index], writable);
  }

  @Override
  public @Nullable Blocks side() {
    return cutFrom == null ? this : cutFrom.side();
  }

  /** Returns the owner of every {@link #place}. */
  @Nullable Object owner() {
    return array != null ? array : buffer;
  }

  long start() {
    return start;
  }

  /** Returns whether it is absent, or {@link #describeAgain} could do for another buffer. */
  boolean isRepeatable() {
    return !present || located;
  }

  /** Describes the same blocks as last time, at a place in another buffer of the same class. */
  void describeAgain(@Nullable Object newBuffer, long offset, long place, long bytes) {
    buffer = newBuffer;
    origin = offset;
    start = place;
    total = bytes;
    present = true;
    if (!even) {
      bound = true;
      endUneven();
    }
  }

  /**
   * Returns how far flat blocks reach: even ones from the first, others from the buffer's start.
   */
  long extent() {
    return even ? total : end;
  }

  @Override
  public long place(long at, long length) {
    int index = (int) at;
    if (even) {
      return placeOfBytes(index * count * type.size(), length);
    }
    return types[index].isDense() && !reachesBack
        ? placeOfBytes(offsets[index], length)
        : FlatMemory.NONE;
  }

  long placeOfBytes(long offset, long length) {
    return offset >= 0 && length <= reach - offset
        ? FlatMemory.locatePart(start, offset, length)
        : FlatMemory.NONE;
  }

  /** Returns the memory that holds all the blocks. */
  Span memory() {
    if (!bound && present) {
      bound = true;
      FlatMemory.prepare(whole, buffer, start, reach);
    }
    return whole.memory();
  }

  /** Cuts {@code bytes} of {@code data} into nearly equal pieces, at multiples of {@code unit}. */
  Blocks cut(Packed data, long bytes, long unit, int number) {
    long grain = LINE % unit == 0 ? LINE : unit;
    long piece = Math.ceilDiv(bytes, grain * number) * grain;
    beginPieces(data, number);
    for (int i = 0; i < number; i++) {
      long start = Math.min(bytes, i * piece);
      append(i, Math.min(piece, bytes - start));
    }
    return this;
  }

  /** Cuts {@code data} into pieces of {@code counts} items, or of {@code count} if that is null. */
  Blocks cut(Packed data, int @Nullable [] counts, long count, long itemBytes, int number) {
    beginPieces(data, number);
    for (int i = 0; i < number; i++) {
      append(i, (counts == null ? count : counts[i]) * itemBytes);
    }
    return this;
  }

  /** Copies the blocks back to back into {@code copy}, and describes that from now on. */
  void moveTo(Packed copy) {
    located = false;
    bound = true;
    long at = 0;
    for (int i = 0; i < number; i++) {
      long length = bytes(i);
      bind(whole, i, length).pack(copy.span(), at, length);
      at += length;
      if (!even) {
        offsets[i] = at - length;
        counts[i] = length;
        types[i] = TypeMap.BYTES;
      }
    }
    count = bytes(0);
    origin = 0;
    type = TypeMap.BYTES;
    buffer = copy.span();
    whole.prepare(copy.span(), 0, total);
    locateWhole();
  }

  /** Returns the memory of even blocks if it has no gaps, otherwise null. */
  @Nullable Packed inPlace() {
    return (!bound || whole.isContiguous()) ? inPlace : null;
  }

  /** Returns whether some of these blocks may share memory with some of {@code other}. */
  boolean overlaps(Blocks other) {
    if (total == 0 || other.total == 0) {
      return false;
    }
    return (bound || other.bound)
        ? memory().overlaps(other.memory())
        : FlatMemory.overlap(buffer, start, reach, other.buffer, other.start, other.reach);
  }

  /** Refuses an operand of a reduction whose datatype is not that of its elements. */
  void checkComputable() {
    if (total > 0) {
      type.checkComputableIn(Element.heldBy(buffer));
    }
  }

  boolean isPresent() {
    return present;
  }

  boolean isEven() {
    return even;
  }

  long bytes(int index) {
    return even ? count * type.size() : counts[index] * types[index].size();
  }

  long offset(int index) {
    return even ? index * count * type.extent() : offsets[index];
  }

  long total() {
    return total;
  }

  /** Lets go of the program's memory, and makes this side absent. */
  void clear() {
    if (present) {
      present = false;
      buffer = null;
      total = 0;
      start = FlatMemory.NONE;
      if (bound) {
        bound = false;
        array = null;
        whole.clear();
      }
    }
  }

  private long bindWhole(@Nullable Object buffer, long offset, long items, TypeMap type) {
    TypeMap.retain(type.bind(whole, buffer, offset, items, writable));
    locateWhole();
    return whole.size();
  }

  private void locateWhole() {
    Span memory = whole.memory();
    bound = true;
    array = memory.array();
    start = whole.isContiguous() ? FlatMemory.locate(memory) : FlatMemory.NONE;
    reach = memory.size();
  }

  private void beginPieces(Packed data, int number) {
    cutFrom = data;
    beginUneven(data.span(), number);
    whole.prepare(data.span());
    locateWhole();
  }

  private void describe(@Nullable Object buffer, int number, boolean even) {
    this.buffer = buffer;
    this.number = number;
    this.even = even;
    present = true;
  }

  private void beginUneven(@Nullable Object buffer, int number) {
    if (types.length < number) {
      types = new TypeMap[number];
      counts = new long[number];
      offsets = new long[number];
    }
    located = true;
    end = 0;
    reachesBack = false;
    bound = true;
    start = FlatMemory.NONE;
    total = 0;
    describe(buffer, number, false);
  }

  private void define(int index, long offset, long count, TypeMap type) {
    long bytes = type.shortRun(count);
    boolean flat = FlatMemory.locate(buffer, offset, bytes, writable) != FlatMemory.NONE;
    total += flat ? bytes : type.bind(whole, buffer, offset, count, writable).size();
    reachesBack |= offset < 0 || type.reachesBack();
    located &= flat && !reachesBack;
    end = Math.max(end, offset + bytes);
    offsets[index] = offset;
    counts[index] = count;
    types[index] = type;
  }

  private void append(int index, long bytes) {
    offsets[index] = total;
    counts[index] = bytes;
    types[index] = TypeMap.BYTES;
    total += bytes;
  }

  private void endUneven() {
    if (total > 0 && buffer != null) {
      Span all = whole.memory();
      if (reachesBack) {
        all.wrapSliced(buffer);
      } else {
        all.wrap(buffer);
      }
      TypeMap.retain(whole.prepare(all));
      locateWhole();
    }
  }

  private static int[] entries(int @Nullable [] array, int number, ErrorClass kind, String what) {
    if (array == null && number == 0) {
      return new int[0];
    }
    if (array == null || array.length < number) {
      String found = array == null ? "is null" : "holds " + array.length;
      throw kind.error("the call needs " + number + " " + what + ", but the array " + found);
    }
    return array;
  }
}
