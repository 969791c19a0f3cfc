package mpi;

/** Reads and writes the items of {@link MPI#SHORT_INT}. */
public final class ShortInt extends Struct {
  private static final int INDEX = 4;

  ShortInt() {
    super(Datatype.SHORT_INT);
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  /** One {@code short} value and its index. */
  public final class Data extends Struct.Data {
    /** Creates a view of nothing; programs use {@link Struct#getData}. */
    public Data() {}

    /** Returns the first field. */
    public short getValue() {
      return getShort(0);
    }

    /** Sets the first field. */
    public void putValue(short v) {
      putShort(0, v);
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
