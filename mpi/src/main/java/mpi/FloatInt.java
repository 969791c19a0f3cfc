package mpi;

/** Reads and writes the items of {@link MPI#FLOAT_INT}. */
public final class FloatInt extends Struct {
  private static final int INDEX = 4;

  FloatInt() {
    super(Datatype.FLOAT_INT);
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  /** One {@code float} value and its index. */
  public final class Data extends Struct.Data {
    /** Creates a view of nothing; programs use {@link Struct#getData}. */
    public Data() {}

    /** Returns the first field. */
    public float getValue() {
      return getFloat(0);
    }

    /** Sets the first field. */
    public void putValue(float v) {
      putFloat(0, v);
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
