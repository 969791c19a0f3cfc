package mpjbuf;

import java.util.Arrays;

/**
 * The data of {@code Comm.Pack}, which is sent and received as {@code MPI.PACKED}. It grows as
 * needed. One thread uses it at a time.
 */
public class Buffer {
  private byte[] bytes;

  /** Creates a buffer with room for {@code capacity} bytes. */
  public Buffer(int capacity) {
    bytes = new byte[capacity];
  }

  /** Creates a buffer with as much room as {@code raw}. */
  public Buffer(RawBuffer raw, int offset, int capacity) {
    this(Math.max(raw.getCapacity(), capacity));
  }

  /** Does nothing: the positions that a program passes say what is read and written. */
  public void commit() {}

  /** Zeroes the data. */
  public void clear() {
    Arrays.fill(bytes, (byte) 0);
  }

  /** Gives the memory up. */
  public void free() {
    bytes = new byte[0];
  }

  /** Returns the buffer's own array, grown to at least {@code length}. */
  public byte[] bytes(int length) {
    if (length > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length, 2 * bytes.length));
    }
    return bytes;
  }
}
