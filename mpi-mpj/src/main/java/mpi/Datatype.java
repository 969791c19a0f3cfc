package mpi;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jbtl.engine.DataType;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jspecify.annotations.Nullable;

/**
 * Which elements of an array make up one item of a message. All measures count elements of the base
 * type. It needs no commit, and any number of threads may use it.
 */
public abstract class Datatype implements Freeable {
  static final int MARKER = -1;
  static final int OBJECTS = 12;

  /** MPJ Express's number for the base type. */
  public final int baseType;

  /** For objects, it is built on ints, and picks their indices. */
  final DataType handle;

  final Element base;

  private final int width;
  private boolean pair;

  @SuppressWarnings("this-escape") // the handle only keeps the reference
  Datatype(DataType handle, int baseType, Element base) {
    this.handle = handle;
    this.baseType = baseType;
    this.base = base;
    width = base.size();
    handle.attach(this);
    if (!handle.isNull()) {
      handle.commit();
    }
  }

  /** Returns {@code count} adjacent items. */
  public static Datatype Contiguous(int count, Datatype oldtype) {
    return Vector(count, 1, 1, oldtype);
  }

  /** Returns {@code count} blocks that start {@code stride} items apart. */
  public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype) {
    return oldtype.derive(old -> old.vector(count, blocklength, stride, DataType.Unit.ITEMS));
  }

  /** Returns {@code count} blocks that start {@code stride} elements apart. */
  public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype) {
    return oldtype.derive(
        old ->
            old.vector(
                count,
                blocklength,
                Math.multiplyExact(stride, oldtype.width),
                DataType.Unit.BYTES));
  }

  /** Returns blocks at displacements that count items. */
  public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype) {
    return oldtype.derive(old -> old.indexed(blocklengths, displacements, DataType.Unit.ITEMS));
  }

  /** Returns blocks at displacements that count elements. */
  public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype) {
    return oldtype.derive(
        old -> old.indexed(blocklengths, oldtype.inBytes(displacements), DataType.Unit.BYTES));
  }

  /**
   * Returns blocks of several types with one base, at displacements that count elements. {@link
   * MPI#LB} and {@link MPI#UB} set its bounds.
   */
  public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types) {
    int[] blocks =
        IntStream.range(0, blocklengths.length).filter(i -> types[i].baseType != MARKER).toArray();
    Datatype first = blocks.length == 0 ? MPI.BYTE : types[blocks[0]];
    if (Arrays.stream(blocks).anyMatch(i -> types[i].baseType != first.baseType)) {
      throw new MPIException(
          ErrorClass.TYPE.error("the types in a Struct must have one base type"));
    }
    int[] places = first.inBytes(displacements);
    OptionalInt lower =
        IntStream.range(0, blocklengths.length)
            .filter(i -> types[i].equals(MPI.LB) && blocklengths[i] > 0)
            .map(i -> places[i])
            .min();
    OptionalInt upper =
        IntStream.range(0, blocklengths.length)
            .filter(i -> types[i].equals(MPI.UB) && blocklengths[i] > 0)
            .map(i -> places[i])
            .max();
    return first.derive(
        _ -> {
          DataType data =
              DataType.struct(
                  Arrays.stream(blocks).map(i -> blocklengths[i]).toArray(),
                  Arrays.stream(blocks).map(i -> places[i]).toArray(),
                  Arrays.stream(blocks).mapToObj(i -> types[i].handle).toArray(DataType[]::new));
          int start = lower.orElse((int) data.lowerBound());
          return lower.isEmpty() && upper.isEmpty()
              ? data
              : data.resized(
                  start, upper.orElse((int) (data.lowerBound() + data.extent())) - start);
        });
  }

  /** Returns {@link #baseType}. */
  public int getType() {
    return baseType;
  }

  /** Returns the bytes of data in one item; 0 for objects. */
  public int getByteSize() {
    return isObjects() ? 0 : Size() * width;
  }

  /** Returns the distance from one item to the next. */
  public int Extent() {
    return inElements(handle::extent);
  }

  /** Returns the elements in one item. */
  public int Size() {
    return inElements(handle::size);
  }

  /** Returns the lower bound. */
  public int Lb() {
    return inElements(handle::lowerBound);
  }

  /** Returns the upper bound. */
  public int Ub() {
    return Lb() + Extent();
  }

  /** Checks the type, which is usable from the start. */
  public void Commit() {
    var _ = Size();
  }

  /** Does nothing: the collector frees a type. */
  @Override
  public void free() {}

  /** Does nothing, as in MPJ Express, whose programs may call it. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  static Datatype pairOf(Datatype element) {
    Datatype two = Contiguous(2, element);
    two.pair = true;
    return two;
  }

  final boolean isObjects() {
    return baseType == OBJECTS;
  }

  final boolean isPair() {
    return pair;
  }

  final long bytes(int elements) {
    return (long) elements * width;
  }

  /**
   * Returns what the engine takes for a buffer, which for packed data may be MPJ Express's own
   * kind.
   */
  final @Nullable Object memory(@Nullable Object buffer, int offset, int count) {
    if (buffer instanceof mpjbuf.Buffer packed) {
      return packed.bytes(offset + count);
    }
    if (buffer != null && Element.heldBy(buffer) != base) {
      throw new MPIException(
          ErrorClass.TYPE.error(
              "the datatype is made of MPI."
                  + base
                  + ", but the buffer is a "
                  + buffer.getClass().getTypeName()));
    }
    return buffer;
  }

  /** Returns the predefined type of the elements. */
  final DataType element() {
    return List.of(
            MPI.BYTE, MPI.CHAR, MPI.SHORT, MPI.BOOLEAN, MPI.INT, MPI.LONG, MPI.FLOAT, MPI.DOUBLE)
        .get(base.code())
        .handle;
  }

  private Datatype derive(UnaryOperator<DataType> constructor) {
    return new BasicType(MPI.locally(() -> constructor.apply(handle)), baseType, base);
  }

  private int[] inBytes(int[] elements) {
    return Arrays.stream(elements).map(each -> Math.multiplyExact(each, width)).toArray();
  }

  private int inElements(Supplier<Long> bytes) {
    return Math.toIntExact(MPI.locally(bytes) / width);
  }
}
