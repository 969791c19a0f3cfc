package org.jbtl.junit;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.opentest4j.TestAbortedException;

/**
 * Where the first rank to fail leaves its failure. Those that fail later have mostly only lost that
 * rank.
 */
record FailureFile(Path path) implements AutoCloseable {
  static FailureFile create() throws IOException {
    return new FailureFile(Files.createTempFile("jbtl-junit", ".failure"));
  }

  void offer(String rank, Throwable failure) throws IOException {
    byte[] bytes;
    try {
      bytes = serialise(rank, failure);
    } catch (NotSerializableException e) {
      Throwable plain = new AssertionError(failure.toString());
      plain.setStackTrace(failure.getStackTrace());
      bytes = serialise(rank, plain);
    }
    try (FileChannel file = FileChannel.open(path, StandardOpenOption.APPEND);
        FileLock _ = file.lock()) {
      if (file.size() == 0) {
        file.write(ByteBuffer.wrap(bytes));
      }
    }
  }

  /**
   * Throws the failure, if there is one, with the rank's own trace. A failed assumption stays one.
   */
  void throwFirst() throws Throwable {
    if (Files.size(path) == 0) {
      return;
    }
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(path))) {
      String rank = in.readUTF();
      Throwable failure = (Throwable) in.readObject();
      if (failure instanceof TestAbortedException) {
        throw failure;
      }
      AssertionError report = new AssertionError("rank " + rank + " failed: " + failure, failure);
      report.setStackTrace(failure.getStackTrace());
      throw report;
    }
  }

  @Override
  public void close() throws IOException {
    Files.delete(path);
  }

  private static byte[] serialise(String rank, Throwable failure) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeUTF(rank);
      out.writeObject(failure);
    }
    return bytes.toByteArray();
  }
}
