package org.jbtl.btl.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jbtl.btl.BtlException;

/** Writes and reads the small records that ranks exchange at start-up. */
public final class Blobs {
  /** Writes a record's fields. */
  public interface Writer {
    void write(DataOutputStream out) throws IOException;
  }

  /** Reads a record's fields. */
  public interface Reader<T> {
    T read(DataInputStream in) throws IOException;
  }

  private Blobs() {}

  public static byte[] write(Writer writer) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      writer.write(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static <T> T read(byte[] blob, int offset, Reader<T> reader) {
    try {
      return reader.read(new DataInputStream(new ByteArrayInputStream(blob, offset, blob.length)));
    } catch (IOException e) {
      throw new BtlException(BtlException.Reason.PROTOCOL, "a peer's address is malformed", e);
    }
  }

  public static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > in.available()) {
      throw new IOException("a field of " + length + " bytes overruns the record");
    }
    return in.readNBytes(length);
  }
}
