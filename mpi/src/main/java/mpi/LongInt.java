package mpi;

/** Reads and writes the items of {@link MPI#LONG_INT}. */
public final class LongInt extends Struct {
  private static final int INDEX = 8;

  LongInt() {
    super(Datatype.LONG_INT);
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  /** One {@code long} value and its index. */
  public final class Data extends Struct.Data {
    /** Creates a view of nothing; programs use {@link Struct#getData}. */
    public Data() {}

    /** Returns the first field. */
    public long getValue() {
      return getLong(0);
    }

    /** Sets the first field. */
    public void putValue(long v) {
      putLong(0, v);
    }

    /** Returns the second field. */
    public int getIndex() {
      return getInt(INDEX);
    }

    /** Sets the second field. */
    public void putIndex(int v) {
      putInt(INDEX, v);
    }
  }
}
