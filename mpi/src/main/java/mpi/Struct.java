package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a record whose fields lie back to back, and gives access to such records in buffers.
 *
 * <p>A subclass adds its fields, keeps the offsets that come back, and extends {@link Data} with
 * accessors. The first use fixes the fields; from then on any thread may use the description.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // existing sources assign getData without a cast
public abstract class Struct {
  private record Field(Datatype type, int offset, int length) {}

  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final List<Field> fields = new ArrayList<>();
  private volatile @Nullable Datatype datatype;
  private int extent;

  /** Creates a record with no fields yet. */
  public Struct() {}

  Struct(Datatype predefined) {
    datatype = predefined;
    extent = (int) predefined.handle.extent();
  }

  /** Returns a new, unattached instance of the subclass's {@link Data}. */
  protected abstract Data newData();

  /** Returns the committed datatype of one record. */
  public final Datatype getType() throws MPIException {
    Datatype type = datatype;
    return type != null ? type : fixFields();
  }

  /** Returns the bytes from one record to the next, padded as in C. */
  public final int getExtent() throws MPIException {
    if (datatype == null) {
      fixFields();
    }
    return extent;
  }

  /** Views the first record in {@code buffer}, which needs native byte order. */
  public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
    return getData(buffer, 0);
  }

  /** Views a record in {@code buffer}, which needs native byte order. */
  public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
    return view(buffer, Math.multiplyExact(index, getExtent()));
  }

  /** Views the first record in {@code array}. */
  public final <T extends Data> T getData(byte[] array) throws MPIException {
    return getData(array, 0);
  }

  /** Views a record in {@code array}. */
  public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
    return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
  }

  /** Leaves a gap, so that the next field starts at {@code offset}. */
  public final Struct setOffset(int offset) {
    checkOpen();
    if (offset < extent) {
      throw new IllegalArgumentException(
          "offset " + offset + " lies inside the earlier fields, which end at " + extent);
    }
    extent = offset;
    return this;
  }

  /** Adds one {@code byte} and returns its offset. */
  public final int addByte() {
    return addByte(1);
  }

  /** Adds an array of {@code byte} and returns its offset. */
  public final int addByte(int length) {
    return add(Datatype.BYTE, length);
  }

  /** Adds one {@code char} and returns its offset. */
  public final int addChar() {
    return addChar(1);
  }

  /** Adds an array of {@code char} and returns its offset. */
  public final int addChar(int length) {
    return add(Datatype.CHAR, length);
  }

  /** Adds one {@code short} and returns its offset. */
  public final int addShort() {
    return addShort(1);
  }

  /** Adds an array of {@code short} and returns its offset. */
  public final int addShort(int length) {
    return add(Datatype.SHORT, length);
  }

  /** Adds one {@code int} and returns its offset. */
  public final int addInt() {
    return addInt(1);
  }

  /** Adds an array of {@code int} and returns its offset. */
  public final int addInt(int length) {
    return add(Datatype.INT, length);
  }

  /** Adds one {@code long} and returns its offset. */
  public final int addLong() {
    return addLong(1);
  }

  /** Adds an array of {@code long} and returns its offset. */
  public final int addLong(int length) {
    return add(Datatype.LONG, length);
  }

  /** Adds one {@code float} and returns its offset. */
  public final int addFloat() {
    return addFloat(1);
  }

  /** Adds an array of {@code float} and returns its offset. */
  public final int addFloat(int length) {
    return add(Datatype.FLOAT, length);
  }

  /** Adds one {@code double} and returns its offset. */
  public final int addDouble() {
    return addDouble(1);
  }

  /** Adds an array of {@code double} and returns its offset. */
  public final int addDouble(int length) {
    return add(Datatype.DOUBLE, length);
  }

  /** Adds one nested record and returns its offset. */
  public final int addStruct(Struct struct) throws MPIException {
    return addStruct(struct, 1);
  }

  /** Adds an array of nested records and returns its offset. */
  public final int addStruct(Struct struct, int length) throws MPIException {
    return addData(struct.getType(), length);
  }

  /** Adds one item of any datatype and returns its offset. */
  public final int addData(Datatype type) throws MPIException {
    return addData(type, 1);
  }

  /** Adds an array of any datatype and returns its offset. */
  public final int addData(Datatype type, int length) throws MPIException {
    // A copy, because the program may free its datatype before the fields are fixed.
    return add(Datatype.createContiguous(1, type), length);
  }

  private int add(Datatype type, int length) {
    checkOpen();
    if (length < 0) {
      throw new IllegalArgumentException("the length of a field is negative: " + length);
    }
    int offset = extent;
    extent = Math.toIntExact(offset + length * type.handle.extent());
    fields.add(new Field(type, offset, length));
    return offset;
  }

  private void checkOpen() {
    if (datatype != null) {
      throw new AssertionError("a Struct cannot change once it has been used");
    }
  }

  private synchronized Datatype fixFields() throws MPIException {
    if (datatype == null) {
      int[] lengths = new int[fields.size()];
      int[] offsets = new int[fields.size()];
      Datatype[] types = new Datatype[fields.size()];
      for (int i = 0; i < types.length; i++) {
        lengths[i] = fields.get(i).length;
        offsets[i] = fields.get(i).offset;
        types[i] = fields.get(i).type;
      }
      Datatype type = Datatype.createStruct(lengths, offsets, types);
      type.commit();
      extent = type.extentInBytes();
      datatype = type;
    }
    return datatype;
  }

  @SuppressWarnings("unchecked") // the caller names the class that newData returns
  private <T extends Data> T view(ByteBuffer buffer, int offset) {
    Data data = newData();
    data.buffer = buffer;
    data.offset = offset;
    return (T) data;
  }

  /** A view of one record. A {@code field} is an offset that an {@code add} method returned. */
  @SuppressWarnings("ClassCanBeStatic") // existing subclasses pass it their Struct
  public abstract class Data {
    private ByteBuffer buffer = NOTHING;
    private int offset;

    /** Creates a view of nothing, which {@link Struct#getData} attaches to a record. */
    public Data() {}

    /** Returns a buffer that starts at this record, to pass to a call. */
    public final ByteBuffer getBuffer() {
      return from(offset);
    }

    /** Returns a buffer that starts at a field that {@link Struct#addData} added. */
    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return from(offset + field);
    }

    /** Returns a buffer that starts at an item of an array that {@link Struct#addData} added. */
    protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
      return from(at(field, index, type.extentInBytes()));
    }

    /** Views a nested record. */
    protected final <T extends Data> T getData(Struct struct, int field) {
      return getData(struct, field, 0);
    }

    /** Views one of an array of nested records. */
    protected final <T extends Data> T getData(Struct struct, int field, int index) {
      return struct.view(buffer, at(field, index, struct.extent));
    }

    /** Reads a {@code byte} field. */
    protected final byte getByte(int field) {
      return getByte(field, 0);
    }

    /** Reads from a {@code byte} array. */
    protected final byte getByte(int field, int index) {
      return buffer.get(at(field, index, Byte.BYTES));
    }

    /** Writes a {@code byte} field. */
    protected final void putByte(int field, byte v) {
      putByte(field, 0, v);
    }

    /** Writes into a {@code byte} array. */
    protected final void putByte(int field, int index, byte v) {
      buffer.put(at(field, index, Byte.BYTES), v);
    }

    /** Reads a {@code char} field. */
    protected final char getChar(int field) {
      return getChar(field, 0);
    }

    /** Reads from a {@code char} array. */
    protected final char getChar(int field, int index) {
      return buffer.getChar(at(field, index, Character.BYTES));
    }

    /** Writes a {@code char} field. */
    protected final void putChar(int field, char v) {
      putChar(field, 0, v);
    }

    /** Writes into a {@code char} array. */
    protected final void putChar(int field, int index, char v) {
      buffer.putChar(at(field, index, Character.BYTES), v);
    }

    /** Reads a {@code short} field. */
    protected final short getShort(int field) {
      return getShort(field, 0);
    }

    /** Reads from a {@code short} array. */
    protected final short getShort(int field, int index) {
      return buffer.getShort(at(field, index, Short.BYTES));
    }

    /** Writes a {@code short} field. */
    protected final void putShort(int field, short v) {
      putShort(field, 0, v);
    }

    /** Writes into a {@code short} array. */
    protected final void putShort(int field, int index, short v) {
      buffer.putShort(at(field, index, Short.BYTES), v);
    }

    /** Reads an {@code int} field. */
    protected final int getInt(int field) {
      return getInt(field, 0);
    }

    /** Reads from an {@code int} array. */
    protected final int getInt(int field, int index) {
      return buffer.getInt(at(field, index, Integer.BYTES));
    }

    /** Writes an {@code int} field. */
    protected final void putInt(int field, int v) {
      putInt(field, 0, v);
    }

    /** Writes into an {@code int} array. */
    protected final void putInt(int field, int index, int v) {
      buffer.putInt(at(field, index, Integer.BYTES), v);
    }

    /** Reads a {@code long} field. */
    protected final long getLong(int field) {
      return getLong(field, 0);
    }

    /** Reads from a {@code long} array. */
    protected final long getLong(int field, int index) {
      return buffer.getLong(at(field, index, Long.BYTES));
    }

    /** Writes a {@code long} field. */
    protected final void putLong(int field, long v) {
      putLong(field, 0, v);
    }

    /** Writes into a {@code long} array. */
    protected final void putLong(int field, int index, long v) {
      buffer.putLong(at(field, index, Long.BYTES), v);
    }

    /** Reads a {@code float} field. */
    protected final float getFloat(int field) {
      return getFloat(field, 0);
    }

    /** Reads from a {@code float} array. */
    protected final float getFloat(int field, int index) {
      return buffer.getFloat(at(field, index, Float.BYTES));
    }

    /** Writes a {@code float} field. */
    protected final void putFloat(int field, float v) {
      putFloat(field, 0, v);
    }

    /** Writes into a {@code float} array. */
    protected final void putFloat(int field, int index, float v) {
      buffer.putFloat(at(field, index, Float.BYTES), v);
    }

    /** Reads a {@code double} field. */
    protected final double getDouble(int field) {
      return getDouble(field, 0);
    }

    /** Reads from a {@code double} array. */
    protected final double getDouble(int field, int index) {
      return buffer.getDouble(at(field, index, Double.BYTES));
    }

    /** Writes a {@code double} field. */
    protected final void putDouble(int field, double v) {
      putDouble(field, 0, v);
    }

    /** Writes into a {@code double} array. */
    protected final void putDouble(int field, int index, double v) {
      buffer.putDouble(at(field, index, Double.BYTES), v);
    }

    private int at(int field, int index, int size) {
      return offset + field + index * size;
    }

    private ByteBuffer from(int start) {
      return buffer.slice(start, buffer.limit() - start).order(buffer.order());
    }
  }
}
