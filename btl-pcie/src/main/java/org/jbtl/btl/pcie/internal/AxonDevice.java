package org.jbtl.btl.pcie.internal;

import static org.jbtl.btl.pcie.internal.AxonAbi.U32;
import static org.jbtl.btl.pcie.internal.AxonAbi.U64;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.internal.Log;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * One open Axon device: every call to its kernel driver is here. Each shared memory area is used as
 * follows.
 *
 * <pre>
 *     8  where the peer's requests write their remote status; nobody reads it
 *    16  the peer's nonce
 *    64  a status word for each request of this side
 *  4096  an {@link AreaLayout}
 * </pre>
 */
final class AxonDevice implements RegistrationCache.Driver<Long>, AutoCloseable {
  static final int STATUS_WORDS = 64;

  private static final int STATUS_SINK = 8;
  private static final int GREETING = 16;
  private static final int STATUS = 64;
  private static final int AREA = 4096;

  /** The most that an {@link AreaLayout} may take. */
  static final long AREA_BYTES = AxonAbi.AREA_BYTES - AREA;

  /** What {@link #issue} returns when the engine has the request. */
  static final int STARTED = 0;

  private final String path;
  private final int fd;
  private final List<MemorySegment> mappings = new ArrayList<>();
  private final MemorySegment argument =
      Arena.ofAuto().allocate(AxonAbi.REGISTRATION.byteSize(), 8);
  private final long local;
  private final long remote;
  private final MemorySegment command;

  /** Opens, locks and maps a device, without writing to it. */
  AxonDevice(String path) throws IOException {
    this.path = path;
    fd = Libc.open(path, Libc.O_RDWR | Libc.O_CLOEXEC);
    if (fd < 0) {
      throw new IOException("cannot open " + path + ": " + Libc.lastError());
    }
    try {
      if (Libc.flock(fd, Libc.LOCK_EX | Libc.LOCK_NB) < 0 && Libc.errno() == Libc.EAGAIN) {
        throw new IOException(path + " is in use by another rank or job");
      }
      local = map(AxonAbi.LOCAL_AREA_OFFSET, AxonAbi.AREA_BYTES, Libc.MAP_SHARED).address();
      remote = map(AxonAbi.REMOTE_AREA_OFFSET, AxonAbi.AREA_BYTES, Libc.MAP_SHARED).address();
      command = map(AxonAbi.COMMAND_BLOCK_OFFSET, AxonAbi.COMMAND_BLOCK_BYTES, Libc.MAP_PRIVATE);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  String path() {
    return path;
  }

  long localArea() {
    return local + AREA;
  }

  long remoteArea() {
    return remote + AREA;
  }

  /** Leaves a nonce with whatever is at the other end of the cable. */
  void greet(long nonce) {
    AreaLayout.write(remote + GREETING, nonce);
    VarHandle.fullFence();
  }

  /** Returns the nonce that the other end left. */
  long greeting() {
    return AreaLayout.read(local + GREETING);
  }

  @Override
  public @Nullable Long register(long address, long length, Access access) {
    int permissions =
        AxonAbi.MAY_ACCESS
            | (Access.READ.isWithin(access.bits()) ? AxonAbi.MAY_READ : 0)
            | (Access.WRITE.isWithin(access.bits()) ? AxonAbi.MAY_WRITE : 0);
    argument.set(U64, AxonAbi.REGISTRATION_HANDLE, 0);
    argument.set(U64, AxonAbi.REGISTRATION_ADDRESS, address);
    argument.set(U64, AxonAbi.REGISTRATION_SIZE, length);
    argument.set(U64, AxonAbi.REGISTRATION_PERMISSIONS, permissions);
    if (Libc.ioctl(fd, AxonAbi.DMA_REGISTER, argument.address()) != 0) {
      Log.debug(path + " refuses to register " + length + " bytes: " + Libc.lastError());
      return null;
    }
    return argument.get(U64, AxonAbi.REGISTRATION_HANDLE);
  }

  @Override
  public void deregister(Long handle) {
    argument.set(U64, AxonAbi.REGISTRATION_HANDLE, handle);
    if (Libc.ioctl(fd, AxonAbi.DMA_DEREGISTER, argument.address()) != 0) {
      Log.warn(path + " keeps pages pinned until it is closed: " + Libc.lastError());
    }
  }

  /** Sets one entry of the next request's scatter-gather lists. */
  void describe(
      int index, long handle, long address, long remoteHandle, long remoteAddress, long length) {
    long at = index * AxonAbi.DESCRIPTOR.byteSize();
    setDescriptor(AxonAbi.LOCAL + at, handle, address, length);
    setDescriptor(AxonAbi.REMOTE + at, remoteHandle, remoteAddress, length);
  }

  /**
   * Offers the engine the request that was described, which may be offered again.
   *
   * @return {@link #STARTED}; {@link Libc#EAGAIN} if the engine has no room now; or another errno
   */
  int issue(boolean put, int descriptors, long size, int statusWord) {
    int status = STATUS + statusWord * Long.BYTES;
    Raw.putLong(local + status, 0);
    command.set(U32, AxonAbi.TYPE, put ? AxonAbi.TYPE_PUT : AxonAbi.TYPE_GET);
    command.set(U32, AxonAbi.FLAGS, AxonAbi.FLAG_REMOTE_STATUS);
    command.set(U32, AxonAbi.LOCAL_STATUS, status);
    command.set(U32, AxonAbi.REMOTE_STATUS, STATUS_SINK);
    command.set(U64, AxonAbi.SIZE, size);
    command.set(U32, AxonAbi.LOCAL_COUNT, descriptors);
    command.set(U32, AxonAbi.REMOTE_COUNT, descriptors);
    command.set(U32, AxonAbi.REQUEST_OFFSET, (int) AxonAbi.TYPE);
    command.set(U32, AxonAbi.STARTED, 0);
    command.set(U32, AxonAbi.AVAILABLE, 1);
    VarHandle.fullFence();
    int errno = Libc.ioctl(fd, AxonAbi.ISSUE_DMA_FAST, 0) == 0 ? Libc.EAGAIN : Libc.errno();
    if (command.get(U32, AxonAbi.STARTED) != 0) {
      return STARTED;
    }
    return errno == Libc.EINTR || errno == Libc.EBUSY || errno == STARTED ? Libc.EAGAIN : errno;
  }

  /** Returns a request's status, which is 0 until it ends. */
  long status(int statusWord) {
    return Raw.getLongAcquire(local + STATUS + (long) statusWord * Long.BYTES);
  }

  @Override
  public void close() {
    for (MemorySegment mapping : mappings) {
      Libc.munmap(mapping.address(), mapping.byteSize());
    }
    Libc.close(fd);
  }

  private void setDescriptor(long at, long handle, long address, long length) {
    command.set(U64, at + AxonAbi.DESCRIPTOR_HANDLE, handle);
    command.set(U64, at + AxonAbi.DESCRIPTOR_ADDRESS, address);
    command.set(U64, at + AxonAbi.DESCRIPTOR_SIZE, length);
  }

  private MemorySegment map(long offset, long length, int sharing) throws IOException {
    long address = Libc.mmap(0, length, Libc.PROT_READ | Libc.PROT_WRITE, sharing, fd, offset);
    if (address == Libc.MAP_FAILED) {
      throw new IOException(
          "cannot map " + path + " at 0x" + Long.toHexString(offset) + ": " + Libc.lastError());
    }
    mappings.add(Raw.ALL.asSlice(address, length));
    return mappings.getLast();
  }
}
