package org.jbtl.btl.pcie.internal;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/** A window that is mapped into this process. Mapping neither creates, extends nor writes it. */
final class Window implements AutoCloseable {
  private final WindowFile file;
  private final @Nullable Arena arena;
  private final long address;

  private Window(WindowFile file, @Nullable Arena arena, long address) {
    this.file = file;
    this.arena = arena;
    this.address = address;
  }

  /** Maps what {@code btl_pcie_aperture} names, finding devices under {@code sysfs}. */
  static Window map(String name, Path sysfs) throws UnavailableException {
    try {
      WindowFile file = WindowFile.find(name, sysfs);
      return file.kind() == WindowFile.Kind.DAX ? mapDevice(file) : mapFile(file);
    } catch (NoSuchFileException e) {
      throw refusal(name, "it does not exist; make a file with 'truncate -s 64M FILE'");
    } catch (AccessDeniedException e) {
      throw refusal(name, "this user may not read and write " + e.getFile());
    } catch (IOException | InvalidPathException | LinkageError e) {
      throw refusal(name, String.valueOf(e.getMessage()));
    }
  }

  WindowFile file() {
    return file;
  }

  long address() {
    return address;
  }

  long size() {
    return file.size();
  }

  @Override
  public void close() {
    if (arena == null) {
      Libc.munmap(address, size());
    } else {
      arena.close();
    }
  }

  @Override
  public String toString() {
    return "the window " + file.path();
  }

  private static Window mapFile(WindowFile file) throws IOException {
    try (FileChannel channel = FileChannel.open(file.path(), READ, WRITE)) {
      if (file.kind() == WindowFile.Kind.FILE
          && file.path().toFile().getUsableSpace() < file.size()) {
        reserve(file);
      }
      Arena arena = Arena.ofShared();
      long address = Uninterruptible.map(channel, 0, file.size(), arena);
      return new Window(file, arena, address);
    }
  }

  /** {@link FileChannel#map} would try to extend a device, whose size it takes for zero. */
  private static Window mapDevice(WindowFile file) throws IOException {
    int fd = open(file);
    long address =
        Libc.mmap(0, file.size(), Libc.PROT_READ | Libc.PROT_WRITE, Libc.MAP_SHARED, fd, 0);
    int errno = Libc.errno();
    Libc.close(fd);
    if (address == Libc.MAP_FAILED) {
      throw new IOException("mmap failed: " + Libc.describe(errno));
    }
    return new Window(file, null, address);
  }

  /** A store into a hole that the file system cannot fill would be a SIGBUS. */
  private static void reserve(WindowFile file) throws IOException {
    int fd = open(file);
    boolean full = Libc.fallocate(fd, 0, 0, file.size()) < 0 && Libc.errno() == Libc.ENOSPC;
    Libc.close(fd);
    if (full) {
      throw new IOException("its file system has no room for all " + file.size() + " bytes");
    }
  }

  private static int open(WindowFile file) throws IOException {
    int fd = Libc.open(file.path().toString(), Libc.O_RDWR | Libc.O_CLOEXEC);
    if (fd < 0) {
      throw new IOException("open failed: " + Libc.lastError());
    }
    return fd;
  }

  private static UnavailableException refusal(String name, String why) {
    return new UnavailableException("cannot map the window " + name + ": " + why);
  }
}
