package mpi;

import static org.jbtl.mpi.internal.MpiError.present;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.datatype.TypeMaps;
import org.jspecify.annotations.Nullable;

/**
 * Which parts of a buffer make up one item of a message.
 *
 * <p>Sizes, bounds and extents count elements of the <em>base type</em>: the primitive that the
 * datatype was built from, or {@code BYTE} for structs and pairs. Any number of threads may use a
 * committed datatype, and freeing it disturbs neither pending operations nor derived types.
 */
public final class Datatype implements Freeable, Cloneable {
  static final Datatype NULL = new Datatype(null, Element.BYTE);
  static final Datatype BYTE = new Datatype(Element.BYTE);
  static final Datatype CHAR = new Datatype(Element.CHAR);
  static final Datatype SHORT = new Datatype(Element.SHORT);
  static final Datatype BOOLEAN = new Datatype(Element.BOOLEAN);
  static final Datatype INT = new Datatype(Element.INT);
  static final Datatype LONG = new Datatype(Element.LONG);
  static final Datatype FLOAT = new Datatype(Element.FLOAT);
  static final Datatype DOUBLE = new Datatype(Element.DOUBLE);
  static final Datatype PACKED = new Datatype(Element.PACKED);
  static final Datatype INT2 = new Datatype(Element.INT2);
  static final Datatype SHORT_INT = new Datatype(Element.SHORT_INT);
  static final Datatype LONG_INT = new Datatype(Element.LONG_INT);
  static final Datatype FLOAT_INT = new Datatype(Element.FLOAT_INT);
  static final Datatype DOUBLE_INT = new Datatype(Element.DOUBLE_INT);
  static final Datatype FLOAT_COMPLEX = new Datatype(Element.FLOAT_COMPLEX);
  static final Datatype DOUBLE_COMPLEX = new Datatype(Element.DOUBLE_COMPLEX);

  private static final int MAX_NAME_LENGTH = 63;

  private final Element base;
  private boolean predefined;
  private @Nullable TypeMap map;
  private @Nullable TypeMap committed;
  private @Nullable Attributes attributes;
  private String name = "";

  private Datatype(Element element) {
    this(TypeMap.of(element), element.base());
    predefined = true;
    committed = map;
    name = element.nameInC();
  }

  private Datatype(@Nullable TypeMap map, Element base) {
    this.map = map;
    this.base = base;
  }

  /** Returns {@code count} adjacent items of {@code oldType}. */
  public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
    return createVector(count, 1, 1, oldType);
  }

  /** Returns {@code count} blocks that start {@code stride} items of {@code oldType} apart. */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    Library.check();
    try {
      TypeMap item = map(oldType);
      return oldType.derive(TypeMaps.vector(count, blockLength, stride, item.extent(), item));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns {@code count} blocks that start {@code stride} bytes apart. */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    Library.check();
    try {
      TypeMap item = map(oldType);
      return oldType.derive(TypeMaps.vector(count, blockLength, stride, 1, item));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns blocks at displacements that count items of {@code oldType}. */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    Library.check();
    try {
      TypeMap item = map(oldType);
      return oldType.derive(
          TypeMaps.indexed(
              present(blockLengths, "blockLengths"),
              present(displacements, "displacements"),
              item.extent(),
              item));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns blocks at displacements in bytes. */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    Library.check();
    try {
      TypeMap item = map(oldType);
      return oldType.derive(
          TypeMaps.indexed(
              present(blockLengths, "blockLengths"),
              present(displacements, "displacements"),
              1,
              item));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns blocks of different types at displacements in bytes. The base type is {@code BYTE}. */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    Library.check();
    try {
      TypeMap[] maps =
          new TypeMap
              [Math.min(
                  present(types, "types").length, present(blockLengths, "blockLengths").length)];
      for (int i = 0; i < maps.length; i++) {
        maps[i] = map(types[i]);
      }
      return BYTE.derive(
          TypeMaps.struct(blockLengths, present(displacements, "displacements"), maps));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the data of {@code oldType} with a new lower bound and extent, both in bytes. */
  public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
    Library.check();
    try {
      TypeMap item = map(oldType);
      return oldType.derive(TypeMaps.resized(item, lb, extent));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns a new key for attributes of datatypes. */
  public static int createKeyval() throws MPIException {
    Library.check();
    return Attributes.createKeyval(Attributes.Kind.TYPE);
  }

  /** Releases a key from {@link #createKeyval}. */
  public static void freeKeyval(int keyval) throws MPIException {
    Library.check();
    try {
      Attributes.freeKeyval(Attributes.Kind.TYPE, keyval);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Makes this datatype usable in communication. */
  public void commit() throws MPIException {
    committed = live();
  }

  /** Releases this datatype, which must not be predefined, and makes it null. */
  @Override
  public void free() throws MPIException {
    live();
    if (predefined) {
      throw Library.raise(ErrorClass.TYPE.error("a predefined datatype cannot be freed"));
    }
    map = null;
    committed = null;
    attributes = null;
  }

  /** Returns whether this is {@link MPI#DATATYPE_NULL} or has been freed. */
  public boolean isNull() {
    return map == null;
  }

  /** Returns a copy with the same attributes, committed if this one is. */
  public Datatype dup() throws MPIException {
    Datatype copy = derive(live());
    copy.committed = committed;
    copy.attributes = attributes().copy();
    copy.setName("Dup " + name);
    return copy;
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
    return inElements(live().size());
  }

  /** Returns the lower bound. */
  public int getLb() throws MPIException {
    return inElements(live().lowerBound());
  }

  /** Returns the distance from one item to the next. */
  public int getExtent() throws MPIException {
    return inElements(live().extent());
  }

  /** Returns where the data starts, whatever the bounds. */
  public int getTrueLb() throws MPIException {
    return inElements(live().trueLowerBound());
  }

  /** Returns the distance from the start of the data to its end, whatever the bounds. */
  public int getTrueExtent() throws MPIException {
    return inElements(live().trueExtent());
  }

  /** Returns the name, which is empty for a new derived type. */
  public String getName() throws MPIException {
    live();
    return name;
  }

  /** Sets the name, cut to fit {@link MPI#MAX_OBJECT_NAME}. */
  public void setName(String name) throws MPIException {
    live();
    try {
      this.name = present(name, "name").substring(0, Math.min(name.length(), MAX_NAME_LENGTH));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Stores a copy of a serialisable value under a key from {@link #createKeyval}. */
  public void setAttr(int keyval, Object value) throws MPIException {
    live();
    try {
      attributes().set(keyval, value);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the value stored under a key, or null. */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    live();
    try {
      return attributes().get(keyval);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Removes the value stored under a key. */
  public void deleteAttr(int keyval) throws MPIException {
    live();
    try {
      attributes().delete(keyval);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the map of a datatype that data may be moved with. */
  static TypeMap committed(@Nullable Datatype type) {
    TypeMap ready = type == null ? null : type.committed;
    if (ready == null) {
      throw unusable(type);
    }
    return ready;
  }

  /** Returns the map of a datatype, committed or not. */
  static TypeMap map(@Nullable Datatype type) {
    TypeMap known = type == null ? null : type.map;
    if (known == null) {
      throw unusable(type);
    }
    return known;
  }

  Element base() {
    return base;
  }

  int baseSize() {
    return base.size();
  }

  int extentInBytes() throws MPIException {
    return Math.toIntExact((map != null ? map : live()).extent());
  }

  /** Returns a handle that outlives this one's {@link #free()}, and may be freed on its own. */
  Datatype retained() {
    if (predefined) {
      return this;
    }
    Datatype copy = derive(map(this));
    copy.committed = committed;
    return copy;
  }

  private Datatype derive(TypeMap derived) {
    return new Datatype(derived, base);
  }

  private synchronized Attributes attributes() {
    if (attributes == null) {
      attributes = new Attributes(Attributes.Kind.TYPE);
    }
    return attributes;
  }

  private TypeMap live() throws MPIException {
    Library.check();
    if (map == null) {
      throw Library.raise(unusable(this));
    }
    return map;
  }

  private int inElements(long bytes) {
    long elements = bytes / base.size();
    return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
  }

  private static MpiError unusable(@Nullable Datatype type) {
    return ErrorClass.TYPE.error(
        type == null || type.isNull()
            ? "the datatype is null or has been freed"
            : "the datatype has not been committed");
  }
}
