package org.jbtl.btl.xpmem.internal.ring;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jbtl.mpool.internal.Entropy;
import org.jbtl.mpool.internal.Uninterruptible;

/**
 * A sparse file in memory that has no name, or has one only at first: it is gone however its
 * processes end, and only the same user can reach it, through the owner's entry in {@code /proc}.
 */
public final class SharedFile implements Closeable {
  /** How another process finds the file. The token tells it from a later user of the descriptor. */
  public record Handle(long pid, int descriptor, long token) {
    /**
     * Maps part of the file until {@code arena} is closed, and returns its address.
     *
     * @param reserve whether to zero it first, which claims the memory now, with an error if there
     *     is none, rather than on first touch, with SIGBUS
     */
    public long map(long offset, long length, boolean reserve, Arena arena) throws IOException {

      try (RandomAccessFile file = open()) {
        if (offset + length > file.length()) {
          throw new IOException(path() + " is shorter than " + (offset + length) + " bytes");
        }
        if (reserve) {
          file.seek(offset);
          file.write(new byte[Math.toIntExact(length)]);
        }
        return Uninterruptible.map(file.getChannel(), offset, length, arena);
      }
    }

    /** Throws unless this process can reach the file. */
    public void check() throws IOException {
      if (!Files.readSymbolicLink(path()).toString().contains(name(token))) {
        throw new IOException(path() + " is no longer the shared memory that it was");
      }
    }

    private RandomAccessFile open() throws IOException {
      check();
      RandomAccessFile file = new RandomAccessFile(path().toFile(), "rw");
      try {
        check(); // again: the owner may have reused the descriptor in between
        return file;
      } catch (IOException e) {
        file.close();
        throw e;
      }
    }

    private Path path() {
      return Path.of("/proc/" + pid + "/fd/" + descriptor);
    }
  }

  private final Closeable keeper;
  private final Handle handle;

  private SharedFile(Closeable keeper, Handle handle) {
    this.keeper = keeper;
    this.handle = handle;
  }

  /**
   * Creates a file of {@code length} bytes, none of them reserved yet.
   *
   * @param directory a tmpfs, which serves if it has {@code headroom} bytes free; that spares the
   *     start-up of JNA, which the other way, {@code memfd_create}, needs
   * @param named whether ranks in other containers need it, which only the directory can offer
   */
  public static SharedFile create(
      long pid, long length, String directory, long headroom, boolean named) throws IOException {
    long token = ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong();
    File place = new File(directory);
    boolean fits = place.canWrite() && place.getUsableSpace() >= headroom;
    Closeable keeper =
        fits && named
            ? NamedFile.create(directory, token)
            : fits
                ? FileChannel.open(
                    Path.of(directory, name(token)),
                    Set.of(CREATE_NEW, WRITE, DELETE_ON_CLOSE), // on Linux, deleted at once
                    PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE)))
                : MemoryFile.create(name(token));
    try {
      Handle handle = find(pid, token);
      try (RandomAccessFile file = handle.open()) {
        file.setLength(length);
      }
      return new SharedFile(keeper, handle);
    } catch (IOException e) {
      keeper.close();
      throw e;
    }
  }

  public Handle handle() {
    return handle;
  }

  /** Takes away the file's name, if it has one. */
  public void unlink() {
    if (keeper instanceof NamedFile named) {
      named.unlink();
    }
  }

  /** Stops new mappings; the memory goes with the last of the existing ones. */
  @Override
  public void close() throws IOException {
    keeper.close();
  }

  private static Handle find(long pid, long token) throws IOException {
    String[] descriptors = new File("/proc/self/fd").list();
    IOException last = new IOException("/proc/self/fd cannot be listed");
    for (int i = descriptors == null ? -1 : descriptors.length - 1;
        descriptors != null && i >= 0;
        i--) {
      Handle candidate = new Handle(pid, Integer.parseInt(descriptors[i]), token);
      try {
        candidate.check();
        return candidate;
      } catch (IOException e) {
        last = e;
      }
    }
    throw last;
  }

  static String name(long token) {
    return "jbtl-" + Long.toHexString(token);
  }
}
