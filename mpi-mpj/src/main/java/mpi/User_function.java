package mpi;

/** The function of an {@link Op}. One reduction may call it many times, on pieces of the data. */
public abstract class User_function {
  /** Creates the function. */
  public User_function() {}

  /**
   * Computes {@code inoutvec[i] = invec[i] op inoutvec[i]} for {@code count} items, in arrays of
   * the datatype's base type.
   */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype);
}
