package org.jbtl.launch.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stream that several writers share without ever sharing a line. Thread-safe. */
public final class LineSink {
  private final OutputStream target;
  private final Consumer<IOException> onFailure;
  private @Nullable LinePump midLine;
  private boolean failed;

  public LineSink(OutputStream target, Consumer<IOException> onFailure) {
    this.target = target;
    this.onFailure = onFailure;
  }

  public void println(String line) {
    byte[] bytes = (line + "\n").getBytes(UTF_8);
    write(null, bytes, bytes.length);
  }

  @SuppressWarnings("ReferenceEquality") // a writer has no other identity
  synchronized void write(@Nullable LinePump writer, byte[] bytes, int length) {
    if (failed || length == 0) {
      return;
    }
    try {
      if (midLine != null && midLine != writer) {
        target.write('\n');
      }
      target.write(bytes, 0, length);
      target.flush();
      midLine = bytes[length - 1] == '\n' ? null : writer;
    } catch (IOException e) {
      failed = true;
      onFailure.accept(e);
    }
  }
}
