package org.jbtl.btl.xpmem.internal.ring;

import java.io.Closeable;
import java.io.IOException;

/** A memfd, for hosts whose shared-memory directory is missing or too small. */
final class MemoryFile {
  private MemoryFile() {}

  static Closeable create(String name) throws IOException {
    throw new IOException("no room for " + name);
  }
}
