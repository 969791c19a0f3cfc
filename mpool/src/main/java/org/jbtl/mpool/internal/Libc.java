package org.jbtl.mpool.internal;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/**
 * The C library, for 64-bit Linux. Calls keep their C names and results; pointers are addresses.
 * Those without a string allocate nothing. Any thread may call them.
 *
 * <p>The first call loads JNA, which is slow and may throw a {@link LinkageError}; naming a
 * constant does not. Symbols resolve as they would for C code, so a preloaded library can replace
 * them.
 */
public final class Libc {
  public static final int EPERM = 1;
  public static final int ESRCH = 3;
  public static final int EINTR = 4;
  public static final int EAGAIN = 11;
  public static final int ENOMEM = 12;
  public static final int EACCES = 13;
  public static final int EFAULT = 14;
  public static final int EBUSY = 16;
  public static final int EINVAL = 22;
  public static final int ENOSPC = 28;
  public static final int ENOSYS = 38;

  public static final int O_RDONLY = 0;
  public static final int O_RDWR = 2;
  public static final int O_CLOEXEC = 0x80000;

  public static final int PROT_NONE = 0;
  public static final int PROT_READ = 1;
  public static final int PROT_WRITE = 2;
  public static final int MAP_SHARED = 1;
  public static final int MAP_PRIVATE = 2;
  public static final int MAP_FIXED = 0x10;
  public static final int MAP_ANONYMOUS = 0x20;
  public static final int MAP_NORESERVE = 0x4000;
  public static final long MAP_FAILED = -1;

  public static final int MADV_REMOVE = 9;
  public static final int MADV_DONTDUMP = 16;
  public static final int MFD_CLOEXEC = 1;
  public static final int SEEK_END = 2;
  public static final int LOCK_SH = 1;
  public static final int LOCK_EX = 2;
  public static final int LOCK_NB = 4;

  static {
    Native.register(Libc.class, NativeLibrary.getProcess());
  }

  /** JNA binds all of a class or none, so what an older library lacks stands apart. */
  private static final class Recent {
    static final boolean BOUND = bind();

    static native int memfd_create(String name, int flags);

    private static boolean bind() {
      try {
        Native.register(Recent.class, NativeLibrary.getProcess());
        return true;
      } catch (UnsatisfiedLinkError e) {
        return false;
      }
    }
  }

  private Libc() {}

  /** Returns the {@code errno} of this thread's last call through JNA, to any library. */
  public static int errno() {
    return Native.getLastError();
  }

  /** Describes {@link #errno()}, as in "No such file or directory (errno 2)". */
  public static String lastError() {
    return describe(errno());
  }

  /** Describes an error number, as in "No such file or directory (errno 2)". */
  public static String describe(int errno) {
    return strerror(errno) + " (errno " + errno + ")";
  }

  public static native String strerror(int errno);

  public static native int open(String path, int flags);

  public static native int open(String path, int flags, int mode);

  public static native int close(int fd);

  public static native long lseek(int fd, long offset, int whence);

  public static native int ftruncate(int fd, long length);

  public static native int fallocate(int fd, int mode, long offset, long length);

  public static native int fchmod(int fd, int mode);

  public static native int flock(int fd, int operation);

  /** Fails with {@code ENOSYS} before glibc 2.27. */
  public static int memfd_create(String name, int flags) {
    if (!Recent.BOUND) {
      Native.setLastError(ENOSYS);
      return -1;
    }
    return Recent.memfd_create(name, flags);
  }

  public static native int ioctl(int fd, long request, long argument);

  public static native long mmap(
      long address, long length, int protection, int flags, int fd, long offset);

  public static native int munmap(long address, long length);

  public static native int madvise(long address, long length, int advice);

  public static native long malloc(long size);

  public static native void free(long address);

  public static native int setenv(String name, String value, int overwrite);

  public static native int sigaction(int signal, long action, long oldAction);

  public static native int prctl(int option, long second, long third, long fourth, long fifth);

  public static native long syscall(long number, long first, long second, long third);

  public static native long process_vm_readv(
      int pid, long local, long localCount, long remote, long remoteCount, long flags);

  public static native long process_vm_writev(
      int pid, long local, long localCount, long remote, long remoteCount, long flags);
}
