package mpi;

import java.util.Arrays;
import org.jbtl.engine.AttributeKeys;
import org.jbtl.engine.Attributes;
import org.jbtl.engine.DataType;
import org.jbtl.engine.DataType.Unit;
import org.jbtl.engine.Element;
import org.jspecify.annotations.Nullable;

/**
 * Which parts of a buffer make up one item of a message.
 *
 * <p>Sizes, bounds and extents count elements of the <em>base type</em>: the primitive that the
 * datatype was built from, or {@code BYTE} for structs and pairs. Any number of threads may use a
 * committed datatype, and freeing it disturbs neither pending operations nor derived types.
 */
public final class Datatype implements Freeable, Cloneable {
  static final Datatype NULL = new Datatype(DataType.none());
  static final Datatype BYTE = new Datatype(DataType.of(Element.BYTE));
  static final Datatype CHAR = new Datatype(DataType.of(Element.CHAR));
  static final Datatype SHORT = new Datatype(DataType.of(Element.SHORT));
  static final Datatype BOOLEAN = new Datatype(DataType.of(Element.BOOLEAN));
  static final Datatype INT = new Datatype(DataType.of(Element.INT));
  static final Datatype LONG = new Datatype(DataType.of(Element.LONG));
  static final Datatype FLOAT = new Datatype(DataType.of(Element.FLOAT));
  static final Datatype DOUBLE = new Datatype(DataType.of(Element.DOUBLE));
  static final Datatype PACKED = new Datatype(DataType.of(Element.PACKED));
  static final Datatype INT2 = new Datatype(DataType.of(Element.INT2));
  static final Datatype SHORT_INT = new Datatype(DataType.of(Element.SHORT_INT));
  static final Datatype LONG_INT = new Datatype(DataType.of(Element.LONG_INT));
  static final Datatype FLOAT_INT = new Datatype(DataType.of(Element.FLOAT_INT));
  static final Datatype DOUBLE_INT = new Datatype(DataType.of(Element.DOUBLE_INT));
  static final Datatype FLOAT_COMPLEX = new Datatype(DataType.of(Element.FLOAT_COMPLEX));
  static final Datatype DOUBLE_COMPLEX = new Datatype(DataType.of(Element.DOUBLE_COMPLEX));

  final DataType handle;

  private Datatype(DataType handle) {
    this.handle = handle;
    handle.attach(this);
  }

  /** Returns {@code count} adjacent items of {@code oldType}. */
  public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
    return createVector(count, 1, 1, oldType);
  }

  /** Returns {@code count} blocks that start {@code stride} items of {@code oldType} apart. */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return new Datatype(
        Library.local().ask(() -> typeOf(oldType).vector(count, blockLength, stride, Unit.ITEMS)));
  }

  /** Returns {@code count} blocks that start {@code stride} bytes apart. */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return new Datatype(
        Library.local().ask(() -> typeOf(oldType).vector(count, blockLength, stride, Unit.BYTES)));
  }

  /** Returns blocks at displacements that count items of {@code oldType}. */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return new Datatype(
        Library.local()
            .ask(() -> typeOf(oldType).indexed(blockLengths, displacements, Unit.ITEMS)));
  }

  /** Returns blocks at displacements in bytes. */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return new Datatype(
        Library.local()
            .ask(() -> typeOf(oldType).indexed(blockLengths, displacements, Unit.BYTES)));
  }

  /** Returns blocks of one length, at displacements that count items of {@code oldType}. */
  public static Datatype createIndexedBlock(int blockLength, int[] displacements, Datatype oldType)
      throws MPIException {
    int[] lengths = new int[displacements == null ? 0 : displacements.length];
    Arrays.fill(lengths, blockLength);
    return createIndexed(lengths, displacements, oldType);
  }

  /**
   * Returns a box within an array of several dimensions, with the extent of the whole array.
   *
   * @param order {@link MPI#ORDER_C} or {@link MPI#ORDER_FORTRAN}
   */
  public static Datatype createSubarray(
      int[] sizes, int[] subsizes, int[] starts, int order, Datatype oldType) throws MPIException {
    return new Datatype(
        Library.local().ask(() -> typeOf(oldType).subarray(sizes, subsizes, starts, order)));
  }

  /**
   * Returns one rank's share of an array that is distributed over a grid of {@code size} processes,
   * with the extent of the whole array.
   *
   * @param distribs an {@code MPI.DISTRIBUTE_} constant for each dimension
   * @param dargs the length of a block, or {@link MPI#DISTRIBUTE_DFLT_DARG}
   * @param psizes the grid, in row-major order
   */
  public static Datatype createDarray(
      int size,
      int rank,
      int[] gsizes,
      int[] distribs,
      int[] dargs,
      int[] psizes,
      int order,
      Datatype oldType)
      throws MPIException {
    return new Datatype(
        Library.local()
            .ask(
                () ->
                    typeOf(oldType)
                        .distributed(size, rank, gsizes, distribs, dargs, psizes, order)));
  }

  /** Returns blocks of different types at displacements in bytes. The base type is {@code BYTE}. */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return new Datatype(
        Library.local().ask(() -> DataType.struct(blockLengths, displacements, typesOf(types))));
  }

  /** Returns the data of {@code oldType} with a new lower bound and extent, both in bytes. */
  public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
    return new Datatype(Library.local().ask(() -> typeOf(oldType).resized(lb, extent)));
  }

  /** Returns a new key for attributes of datatypes. */
  public static int createKeyval() throws MPIException {
    return Library.engine().attributeKeys().create(AttributeKeys.Kind.TYPE);
  }

  /** Releases a key from {@link #createKeyval}. */
  public static void freeKeyval(int keyval) throws MPIException {
    Library.freeKey(AttributeKeys.Kind.TYPE, keyval);
  }

  /** Makes this datatype usable in communication. */
  public void commit() throws MPIException {
    Library.local().run(handle::commit);
  }

  /** Releases this datatype, which must not be predefined, and makes it null. */
  @Override
  public void free() throws MPIException {
    Library.local().run(handle::free);
  }

  /** Returns whether this is {@link MPI#DATATYPE_NULL} or has been freed. */
  public boolean isNull() {
    return handle.isNull();
  }

  /** Returns a copy with the same attributes, committed if this one is. */
  public Datatype dup() throws MPIException {
    return new Datatype(Library.local().ask(handle::duplicate));
  }

  /** Like {@link #dup()}, but a failure is unchecked. */
  @Override
  public Datatype clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Returns the amount of data in one item, or {@link MPI#UNDEFINED} if no int holds it. */
  public int getSize() throws MPIException {
    return inElements(Library.local().ask(handle::size));
  }

  /** Returns the lower bound. */
  public int getLb() throws MPIException {
    return inElements(Library.local().ask(handle::lowerBound));
  }

  /** Returns the distance from one item to the next. */
  public int getExtent() throws MPIException {
    return inElements(Library.local().ask(handle::extent));
  }

  /** Returns where the data starts, whatever the bounds. */
  public int getTrueLb() throws MPIException {
    return inElements(Library.local().ask(handle::trueLowerBound));
  }

  /** Returns the distance from the start of the data to its end, whatever the bounds. */
  public int getTrueExtent() throws MPIException {
    return inElements(Library.local().ask(handle::trueExtent));
  }

  /** Returns the name, which is empty for a new derived type. */
  public String getName() throws MPIException {
    return Library.local().ask(handle::name);
  }

  /** Sets the name, cut to fit {@link MPI#MAX_OBJECT_NAME}. */
  public void setName(String name) throws MPIException {
    Library.local().run(() -> handle.setName(name));
  }

  /** Stores a copy of a serialisable value under a key from {@link #createKeyval}. */
  public void setAttr(int keyval, Object value) throws MPIException {
    Attributes attributes = attributes();
    Library.local().run(() -> attributes.set(keyval, value));
  }

  /** Returns the value stored under a key, or null. */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    Attributes attributes = attributes();
    return Library.local().<@Nullable Object>ask(() -> attributes.get(keyval));
  }

  /** Removes the value stored under a key. */
  public void deleteAttr(int keyval) throws MPIException {
    Attributes attributes = attributes();
    Library.local().run(() -> attributes.delete(keyval));
  }

  /** Returns the program's object for a handle, or a new one if it has none. */
  static Datatype of(DataType handle) {
    return handle.attachment() instanceof Datatype known ? known : new Datatype(handle);
  }

  static DataType typeOf(@Nullable Datatype type) {
    return (type == null ? NULL : type).handle;
  }

  static DataType @Nullable [] typesOf(@Nullable Datatype @Nullable [] types) {
    if (types == null) {
      return null;
    }
    DataType[] handles = new DataType[types.length];
    for (int i = 0; i < types.length; i++) {
      handles[i] = typeOf(types[i]);
    }
    return handles;
  }

  int extentInBytes() throws MPIException {
    return Math.toIntExact(isNull() ? Library.local().ask(handle::extent) : handle.extent());
  }

  /** Returns a handle that outlives this one's {@link #free()}, and may be freed on its own. */
  Datatype retained() {
    return of(handle.retained());
  }

  /** Turns bytes into elements of the base type. */
  int inElements(long bytes) {
    long elements = bytes / handle.base().size();
    return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
  }

  private Attributes attributes() throws MPIException {
    AttributeKeys keys = Library.engine().attributeKeys();
    return Library.local().ask(() -> handle.attributes(keys));
  }
}
