package mpi;

/** Reads and writes the items of {@link MPI#DOUBLE_INT}. */
public final class DoubleInt extends Struct {
  private static final int INDEX = 8;

  DoubleInt() {
    super(Datatype.DOUBLE_INT);
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  /** One {@code double} value and its index. */
  public final class Data extends Struct.Data {
    /** Creates a view of nothing; programs use {@link Struct#getData}. */
    public Data() {}

    /** Returns the first field. */
    public double getValue() {
      return getDouble(0);
    }

    /** Sets the first field. */
    public void putValue(double v) {
      putDouble(0, v);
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
