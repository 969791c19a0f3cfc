package mpjbuf;

/** Makes room for packed data. Thread-safe. */
public abstract class BufferFactory {
  private BufferFactory() {}

  /** Returns room of this many bytes. */
  public static RawBuffer create(int size) {
    return () -> size;
  }

  /** Frees room. */
  public static void destroy(RawBuffer buffer) {
    buffer.free();
  }
}
