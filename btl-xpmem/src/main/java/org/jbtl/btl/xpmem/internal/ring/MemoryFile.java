package org.jbtl.btl.xpmem.internal.ring;

import java.io.Closeable;
import java.io.IOException;
import org.jbtl.mpool.internal.Libc;

/** A memfd, for hosts whose shared-memory directory is missing or too small. */
final class MemoryFile implements Closeable {
  private static final int OWNER_ONLY = 0600;

  private int descriptor;

  private MemoryFile(int descriptor) {
    this.descriptor = descriptor;
  }

  static Closeable create(String name) throws IOException {
    try {
      int descriptor = Libc.memfd_create(name, Libc.MFD_CLOEXEC);
      if (descriptor < 0) {
        throw new IOException("memfd_create failed: " + Libc.lastError());
      }
      Libc.fchmod(descriptor, OWNER_ONLY);
      return new MemoryFile(descriptor);
    } catch (LinkageError e) {
      throw new IOException("memfd_create cannot be called: " + e, e);
    }
  }

  @Override
  public void close() {
    if (descriptor >= 0) {
      Libc.close(descriptor);
      descriptor = -1;
    }
  }
}
