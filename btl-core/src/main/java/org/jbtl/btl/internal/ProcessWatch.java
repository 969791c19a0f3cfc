package org.jbtl.btl.internal;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Tells a dead process on this host from one that is only slow or stopped. The open file stays tied
 * to that process even if its id is reused, and a look allocates nothing.
 */
public final class ProcessWatch implements AutoCloseable {
  private final byte[] text = new byte[64];
  private final @Nullable RandomAccessFile stat;

  public ProcessWatch(long pid) {
    stat = open(pid);
  }

  public boolean isAlive() {
    if (stat == null) {
      return false;
    }
    try {
      stat.seek(0);
      int end = stat.read(text) - 1;
      while (end > 0 && text[end] != ')') { // "PID (NAME) STATE ...", and NAME may hold anything
        end--;
      }
      return end > 0 && text[end + 2] != 'Z' && text[end + 2] != 'X';
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void close() {
    try {
      if (stat != null) {
        stat.close();
      }
    } catch (IOException e) {
      Log.debug("cannot close a process's status file: " + e);
    }
  }

  private static @Nullable RandomAccessFile open(long pid) {
    String path = "/proc/" + pid + "/stat";
    try {
      return new RandomAccessFile(path, "r");
    } catch (IOException e) {
      if (new File(path).exists()) {
        throw new UncheckedIOException(e);
      }
      return null;
    }
  }
}
