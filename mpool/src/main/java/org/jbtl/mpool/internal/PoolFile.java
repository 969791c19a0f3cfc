package org.jbtl.mpool.internal;

import static org.jbtl.mpool.internal.Libc.MAP_FAILED;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One mapping of a process's shareable pool: a sparse memfd, mapped whole, whose first word is a
 * random token. The token tells a peer that it opened the file that it meant to.
 *
 * @param fd the descriptor in the owning process
 * @param base where this process has mapped it
 */
public record PoolFile(int fd, long base, long size, long token) {
  /** Only address space; it is halved until it fits the process's limits. */
  private static final long MOST_BYTES = 256L << 30;

  private static final long FEWEST_BYTES = 16 << 20;
  private static final int OWNER_ONLY = 0600;

  // Whoever holds pool memory has seen this written, and for other memory either value will do.
  private static @Nullable PoolFile own;
  private static String failure = "";

  /** Returns this process's pool, or null if it has none. It never opens one. */
  public static @Nullable PoolFile own() {
    return own;
  }

  /** Returns whether a range lies in this process's pool. It never opens one. */
  public static boolean holds(long address, long length) {
    PoolFile file = own;
    return file != null && KeyTable.fits(address - file.base, length, file.size);
  }

  /** Returns this process's pool, making it first if need be; or null, with a {@link #failure}. */
  public static synchronized @Nullable PoolFile open() {
    if (own == null && failure.isEmpty()) {
      try {
        own = create();
      } catch (IOException e) {
        failure = String.valueOf(e.getMessage());
      } catch (LinkageError e) {
        failure = "the C library cannot be called: " + e;
      }
    }
    return own;
  }

  /** Returns why {@link #open} gave null. */
  public static synchronized String failure() {
    return failure;
  }

  /** Maps the pool that process {@code pid} described with these values, until {@link #unmap}. */
  public static PoolFile mapFrom(long pid, int fd, long size, long token) throws IOException {
    String path = "/proc/" + pid + "/fd/" + fd;
    int opened = Libc.open(path, Libc.O_RDWR | Libc.O_CLOEXEC);
    if (opened < 0) {
      throw new IOException("cannot open " + path + ": " + Libc.lastError());
    }
    try {
      // A load past the end of a file raises SIGBUS, so the size is not taken on trust.
      if (size < FEWEST_BYTES || Libc.lseek(opened, 0, Libc.SEEK_END) != size) {
        throw new IOException(path + " is not a pool of " + size + " bytes");
      }
      long base = map(opened, size);
      if (base == MAP_FAILED) {
        throw new IOException("cannot map " + path + ": " + Libc.lastError());
      }
      PoolFile file = new PoolFile(fd, base, size, token);
      if (Raw.getLong(base) != token) {
        file.unmap();
        throw new IOException(path + " is another process's pool");
      }
      return file;
    } finally {
      Libc.close(opened);
    }
  }

  /** Ends a mapping that {@link #mapFrom} made. */
  public void unmap() {
    Libc.munmap(base, size);
  }

  /** Gives whole pages back to the system, in every process that maps them; they read as zero. */
  public void discard(long address, long length) {
    if (Libc.madvise(address, length, Libc.MADV_REMOVE) != 0) {
      Raw.ALL.asSlice(address, length).fill((byte) 0);
    }
  }

  private static PoolFile create() throws IOException {
    int fd = Libc.memfd_create("jbtl-pool", Libc.MFD_CLOEXEC);
    if (fd < 0) {
      throw new IOException("memfd_create failed: " + Libc.lastError());
    }
    Libc.fchmod(fd, OWNER_ONLY);
    for (long size = MOST_BYTES; size >= FEWEST_BYTES; size /= 2) {
      long base = Libc.ftruncate(fd, size) == 0 ? map(fd, size) : MAP_FAILED;
      if (base != MAP_FAILED) {
        long token = new Entropy().nextLong() | 1;
        Raw.putLong(base, token);
        return new PoolFile(fd, base, size, token);
      }
    }
    String cause = Libc.lastError();
    Libc.close(fd);
    throw new IOException("cannot map a memfd: " + cause);
  }

  private static long map(int fd, long size) {
    long base =
        Libc.mmap(
            0, size, Libc.PROT_READ | Libc.PROT_WRITE, Libc.MAP_SHARED | Libc.MAP_NORESERVE, fd, 0);
    if (base != MAP_FAILED) {
      Libc.madvise(base, size, Libc.MADV_DONTDUMP); // a core dump would fill every hole
    }
    return base;
  }
}
