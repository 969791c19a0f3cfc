package org.jbtl.btl.xpmem.internal.ring;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import org.jbtl.btl.internal.Log;
import org.jbtl.mpool.internal.Libc;

/**
 * A {@link SharedFile} for ranks in separate containers, which cannot see each other's descriptors.
 * It has a name until they have opened it. Its owner holds a lock on it, which tells them that it
 * is alive.
 */
public final class NamedFile implements Closeable {
  private static final int OWNER_ONLY = 0600;
  private static final int CREATE_NEW = 0xC0;

  /** A younger file's owner may be about to take its lock. */
  private static final long LEFTOVER_MILLIS = 60_000;

  private final File path;
  private final long token;
  private final boolean owned;
  private int descriptor;

  private NamedFile(File path, long token, boolean owned) throws IOException {
    this.path = path;
    this.token = token;
    this.owned = owned;
    descriptor =
        Libc.open(
            path.getPath(), Libc.O_RDWR | Libc.O_CLOEXEC | (owned ? CREATE_NEW : 0), OWNER_ONLY);
    if (descriptor < 0) {
      throw new IOException("cannot open " + path + ": " + Libc.lastError());
    }
  }

  static NamedFile create(String directory, long token) throws IOException {
    removeLeftovers(directory);
    NamedFile file = new NamedFile(new File(directory, SharedFile.name(token)), token, true);
    Libc.flock(file.descriptor, Libc.LOCK_EX);
    return file;
  }

  /** Opens a peer's file. */
  public static NamedFile open(String directory, long token) throws IOException {
    return new NamedFile(new File(directory, SharedFile.name(token)), token, false);
  }

  /** Returns how this process, whose id is {@code pid}, reaches the file from now on. */
  public SharedFile.Handle handle(long pid) {
    return new SharedFile.Handle(pid, descriptor, token);
  }

  /** Returns whether the owner has closed the file, or has ended. */
  public boolean isAbandoned() {
    return Libc.flock(descriptor, Libc.LOCK_SH | Libc.LOCK_NB) == 0;
  }

  void unlink() {
    boolean _ = path.delete(); // it may have gone already
  }

  @Override
  public void close() {
    if (descriptor >= 0) {
      if (owned) {
        unlink();
      }
      Libc.close(descriptor);
      descriptor = -1;
    }
  }

  /** Removes the files of ranks that were killed before their peers had opened them. */
  private static void removeLeftovers(String directory) {
    File[] files = new File(directory).listFiles((_, name) -> name.matches("jbtl-\\p{XDigit}+"));
    for (File file : files == null ? new File[0] : files) {
      try (NamedFile found = new NamedFile(file, 0, false)) {
        if (System.currentTimeMillis() - file.lastModified() > LEFTOVER_MILLIS
            && found.isAbandoned()) {
          found.unlink();
        }
      } catch (IOException e) {
        Log.debug("a file of another user's stays: " + e.getMessage());
      }
    }
  }
}
