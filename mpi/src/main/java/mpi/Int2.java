package mpi;

/** Reads and writes the items of {@link MPI#INT2}. */
public final class Int2 extends Struct {
  private static final int INDEX = 4;

  Int2() {
    super(Datatype.INT2);
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  /** One {@code int} value and its index. */
  public final class Data extends Struct.Data {
    /** Creates a view of nothing; programs use {@link Struct#getData}. */
    public Data() {}

    /** Returns the first field. */
    public int getValue() {
      return getInt(0);
    }

    /** Sets the first field. */
    public void putValue(int v) {
      putInt(0, v);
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
