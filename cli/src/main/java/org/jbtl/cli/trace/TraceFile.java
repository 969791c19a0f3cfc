package org.jbtl.cli.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A timeline in Chrome's trace event format: a JSON array, to which each rank appends whole lines.
 * Readers take it without its end, too.
 */
public final class TraceFile {
  private TraceFile() {}

  public static void begin(Path file) throws IOException {
    Files.writeString(file, "[\n");
  }

  public static void end(Path file) throws IOException {
    Files.writeString(
        file,
        "{\"ph\":\"M\",\"name\":\"end\",\"pid\":0,\"args\":{}}]\n",
        StandardOpenOption.APPEND);
  }

  /** Opens the file to append to; the first rank to come begins it, unless the launcher has. */
  static OutputStream join(Path file) throws IOException {
    try (FileChannel channel =
            FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        FileLock _ = channel.lock()) {
      if (channel.size() == 0) {
        channel.write(ByteBuffer.wrap("[\n".getBytes(UTF_8)));
      }
    }
    return new FileOutputStream(file.toFile(), true);
  }
}
