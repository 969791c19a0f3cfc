package mpjbuf;

/** Room for a {@link Buffer}, from {@link BufferFactory#create}. */
public interface RawBuffer {
  /** Returns its length in bytes. */
  int getCapacity();

  /** Does nothing: the collector frees the memory. */
  default void free() {}
}
