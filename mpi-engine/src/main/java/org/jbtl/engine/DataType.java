package org.jbtl.engine;

import static org.jbtl.engine.MpiError.present;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.internal.datatype.ArraySlices;
import org.jbtl.engine.internal.datatype.Packing;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.engine.internal.datatype.TypeMaps;
import org.jspecify.annotations.Nullable;

/**
 * A program's handle of a datatype. All measures are bytes. Any number of threads may use a
 * committed one, and freeing it disturbs neither pending operations nor derived types.
 */
public final class DataType {
  /** What strides and displacements count. */
  public enum Unit {
    ITEMS,
    BYTES
  }

  private final Element base;
  private boolean predefined;
  private @Nullable TypeMap map;
  private @Nullable TypeMap committed;
  private @Nullable Attributes attributes;
  private @Nullable Object attachment;
  private String name = "";

  /** The threads that are in a user function with this type, for which it outlives its free. */
  private final List<Thread> borrowers = new ArrayList<>(0);

  private @Nullable TypeMap lent;

  private DataType(@Nullable TypeMap map, Element base) {
    this.map = map;
    this.base = base;
  }

  /** Returns a new handle of a predefined type. */
  public static DataType of(Element element) {
    DataType type = new DataType(TypeMap.of(element), element.base());
    type.predefined = true;
    type.committed = type.map;
    type.name = element.nameInC();
    return type;
  }

  /** Returns a handle that stands for no type. */
  public static DataType none() {
    return new DataType(null, Element.BYTE);
  }

  /** Returns blocks of different types at displacements in bytes. */
  public static DataType struct(
      int @Nullable [] blockLengths, int @Nullable [] displacements, DataType @Nullable [] types) {
    DataType[] parts = present(types, "types");
    int[] lengths = present(blockLengths, "blockLengths");
    TypeMap[] maps = new TypeMap[Math.min(parts.length, lengths.length)];
    for (int i = 0; i < maps.length; i++) {
      maps[i] = parts[i].map();
    }
    return new DataType(
        TypeMaps.struct(lengths, present(displacements, "displacements"), maps), Element.BYTE);
  }

  /** Returns {@code count} blocks of this type that start {@code stride} apart. */
  public DataType vector(int count, int blockLength, int stride, Unit unit) {
    return derive(TypeMaps.vector(count, blockLength, stride, bytesOf(unit), map()));
  }

  /** Returns blocks of this type at any displacements. */
  public DataType indexed(
      int @Nullable [] blockLengths, int @Nullable [] displacements, Unit unit) {
    TypeMap item = map();
    return derive(
        TypeMaps.indexed(
            present(blockLengths, "blockLengths"),
            present(displacements, "displacements"),
            bytesOf(unit),
            item));
  }

  public DataType resized(int lowerBound, int extent) {
    return derive(TypeMaps.resized(map(), lowerBound, extent));
  }

  public DataType subarray(
      int @Nullable [] sizes, int @Nullable [] subsizes, int @Nullable [] starts, int order) {
    return derive(
        ArraySlices.subarray(
            present(sizes, "sizes"),
            present(subsizes, "subsizes"),
            present(starts, "starts"),
            order,
            map()));
  }

  public DataType distributed(
      int size,
      int rank,
      int @Nullable [] sizes,
      int @Nullable [] distributions,
      int @Nullable [] arguments,
      int @Nullable [] grid,
      int order) {
    return derive(
        ArraySlices.distributed(
            size,
            rank,
            present(sizes, "gsizes"),
            present(distributions, "distribs"),
            present(arguments, "dargs"),
            present(grid, "psizes"),
            order,
            map()));
  }

  /** Returns a copy with the same attributes, committed if this one is. */
  public synchronized DataType duplicate() {
    DataType copy = derive(map());
    copy.committed = committed;
    copy.attributes = attributes == null ? null : attributes.copy();
    copy.setName("Dup " + name);
    return copy;
  }

  /** Returns a handle that outlives this one's {@link #free}, and may be freed on its own. */
  public DataType retained() {
    if (predefined) {
      return this;
    }
    DataType copy = derive(map());
    copy.committed = committed;
    return copy;
  }

  public void commit() {
    committed = map();
  }

  public synchronized void free() {
    map();
    if (predefined) {
      throw ErrorClass.TYPE.error("a predefined datatype cannot be freed");
    }
    map = null;
    committed = null;
    attributes = null;
  }

  public boolean isNull() {
    return map == null && lentMap() == null;
  }

  public boolean isPredefined() {
    return predefined;
  }

  /** Returns the primitive that the type was built from, or {@code BYTE} for structs and pairs. */
  public Element base() {
    return base;
  }

  public long size() {
    return map().size();
  }

  public long lowerBound() {
    return map().lowerBound();
  }

  public long extent() {
    return map().extent();
  }

  public long trueLowerBound() {
    return map().trueLowerBound();
  }

  public long trueExtent() {
    return map().trueExtent();
  }

  /** Returns the whole items in a message, or -1 if it ends inside one. */
  public long itemsIn(long bytes) {
    long size = size();
    return size == 0 ? 0 : bytes % size == 0 ? bytes / size : -1;
  }

  /** Returns the basic elements in a message, or -1 if it ends inside one. */
  public long elementsIn(long bytes) {
    return map().elementsIn(bytes);
  }

  public long bytesOfElements(long elements) {
    if (elements < 0) {
      throw ErrorClass.COUNT.error("the count is negative: " + elements);
    }
    return map().bytesOfElements(elements);
  }

  /** Appends data to {@code packed} at {@code position}, and returns the position after it. */
  public int pack(
      @Nullable Object buffer, long offset, long count, byte @Nullable [] packed, int position) {
    return Packing.pack(
        committed().bind(new Convertor(), buffer, offset, count, false),
        present(packed, "outbuf"),
        position);
  }

  /** Takes data from {@code packed} at {@code position}, and returns the position after it. */
  public int unpack(
      byte @Nullable [] packed, int position, @Nullable Object buffer, long offset, long count) {
    Convertor data = committed().bind(new Convertor(), buffer, offset, count, true);
    return Packing.unpack(present(packed, "inbuf"), position, data);
  }

  public int packedSize(int count) {
    return Packing.size(count, map());
  }

  public String name() {
    map();
    return name;
  }

  public void setName(@Nullable String newName) {
    map();
    name = Engine.fitName(newName);
  }

  public synchronized Attributes attributes(AttributeKeys keys) {
    map();
    if (attributes == null) {
      attributes = new Attributes(keys, AttributeKeys.Kind.TYPE);
    }
    return attributes;
  }

  /** Keeps the API's object for this handle, which a user function is to be given. */
  public void attach(Object owner) {
    attachment = owner;
  }

  public @Nullable Object attachment() {
    return attachment;
  }

  /** Returns the map of a type that data may be moved with. */
  TypeMap committed() {
    TypeMap ready = committed;
    return ready != null ? ready : requireLent();
  }

  @Nullable TypeMap committedOrNull() {
    return committed;
  }

  TypeMap map() {
    TypeMap known = map;
    return known != null ? known : requireLent();
  }

  /** Keeps the type usable on this thread until {@link #endLoan}, whoever frees it. */
  void lend(TypeMap committedMap) {
    if (!predefined) {
      synchronized (this) {
        borrowers.add(Thread.currentThread());
        lent = committedMap;
      }
    }
  }

  void endLoan() {
    if (!predefined) {
      synchronized (this) {
        borrowers.remove(Thread.currentThread());
        lent = borrowers.isEmpty() ? null : lent;
      }
    }
  }

  private synchronized @Nullable TypeMap lentMap() {
    return borrowers.contains(Thread.currentThread()) ? lent : null;
  }

  private TypeMap requireLent() {
    TypeMap borrowed = lentMap();
    if (borrowed == null) {
      throw unusable();
    }
    return borrowed;
  }

  private long bytesOf(Unit unit) {
    return unit == Unit.BYTES ? 1 : map().extent();
  }

  private DataType derive(TypeMap derived) {
    return new DataType(derived, base);
  }

  private MpiError unusable() {
    return ErrorClass.TYPE.error(
        isNull()
            ? "the datatype is null or has been freed"
            : "the datatype has not been committed");
  }
}
