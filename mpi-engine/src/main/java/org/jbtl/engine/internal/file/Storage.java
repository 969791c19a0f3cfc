package org.jbtl.engine.internal.file;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Future;
import org.jbtl.engine.Direction;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jspecify.annotations.Nullable;

/** One rank's descriptor of a file, with failures as MPI's error classes. Thread-safe. */
public final class Storage {
  private static final int ZEROS_BYTES = 1 << 20;

  private interface Call<T extends @Nullable Object> {
    T run() throws IOException;
  }

  private final Path path;

  /** Used synchronously: unlike a FileChannel, it is not closed when its caller is interrupted. */
  private final AsynchronousFileChannel channel;

  /** Opens the file. Only the rank that goes {@code first} may create it. */
  Storage(String name, AccessMode mode, boolean first) {
    Path file = pathOf(name);
    Set<OpenOption> options = new HashSet<>();
    if (!mode.has(AccessMode.WRONLY)) {
      options.add(READ);
    }
    if (!mode.has(AccessMode.RDONLY)) {
      options.add(WRITE);
    }
    if (first && mode.has(AccessMode.CREATE)) {
      options.add(mode.has(AccessMode.EXCL) ? CREATE_NEW : CREATE);
    }
    path = file;
    channel =
        attempt(
            "open", file, () -> AsynchronousFileChannel.open(file, options, new DirectExecutor()));
  }

  /** Removes a file by name. */
  public static void delete(String name) {
    Path file = pathOf(name);
    if (!attempt("delete", file, () -> Files.deleteIfExists(file))) {
      throw ErrorClass.NO_SUCH_FILE.error("cannot delete " + file + ": there is no such file");
    }
  }

  /** Fills {@code target} from {@code offset}, as far as the file goes, and returns the count. */
  int read(ByteBuffer target, long offset) {
    int start = target.position();
    while (target.hasRemaining()) {
      long at = offset + target.position() - start;
      if (attempt("read", path, () -> countOf(channel.read(target, at))) < 0) {
        break;
      }
    }
    return target.position() - start;
  }

  void write(ByteBuffer source, long offset) {
    for (long next = offset; source.hasRemaining(); ) {
      long at = next;
      next += attempt("write", path, () -> countOf(channel.write(source, at)));
    }
  }

  long size() {
    return attempt("measure", path, channel::size);
  }

  void resize(long size) {
    if (size > size()) {
      write(ByteBuffer.allocate(1), size - 1);
    } else {
      attempt("truncate", path, () -> channel.truncate(size));
    }
  }

  /** Grows the file with blocks that really exist, which {@link #resize} does not promise. */
  void allocate(long size) {
    ByteBuffer zeros = ByteBuffer.allocate(Math.clamp(size, 0, ZEROS_BYTES));
    for (long at = size(); at < size; at += ZEROS_BYTES) {
      write(zeros.clear().limit((int) Math.min(ZEROS_BYTES, size - at)), at);
    }
  }

  /** Returns a lock on a range of bytes, or null if another process or thread is in the way. */
  @Nullable FileLock tryLock(long offset, long length, Direction direction) {
    try {
      return Storage.<@Nullable FileLock>attempt(
          "lock", path, () -> channel.tryLock(offset, length, direction == Direction.READ));
    } catch (OverlappingFileLockException heldInThisProcess) {
      return null;
    }
  }

  void unlock(FileLock lock) {
    attempt(
        "unlock",
        path,
        () -> {
          lock.release();
          return lock;
        });
  }

  void sync() {
    attempt(
        "sync",
        path,
        () -> {
          channel.force(false);
          return channel;
        });
  }

  void close() {
    attempt(
        "close",
        path,
        () -> {
          channel.close();
          return channel;
        });
  }

  void deleteIfPresent() {
    attempt("delete", path, () -> Files.deleteIfExists(path));
  }

  private static Path pathOf(String name) {
    if (name.isEmpty()) {
      throw ErrorClass.NO_SUCH_FILE.error("the file name is empty");
    }
    Path file;
    try {
      file = Path.of(name);
    } catch (InvalidPathException e) {
      throw new MpiError(ErrorClass.BAD_FILE, "invalid file name: " + e.getMessage(), e);
    }
    if (Files.isDirectory(file)) {
      throw ErrorClass.BAD_FILE.error(name + " is a directory");
    }
    return file;
  }

  private static int countOf(Future<Integer> done) throws IOException {
    if (done.state() == Future.State.FAILED) {
      throw done.exceptionNow() instanceof IOException e ? e : new IOException(done.exceptionNow());
    }
    return done.resultNow();
  }

  private static <T extends @Nullable Object> T attempt(String verb, Path file, Call<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw classify("cannot " + verb + " " + file + ": ", e);
    }
  }

  private static MpiError classify(String prefix, IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return new MpiError(ErrorClass.NO_SUCH_FILE, prefix + "no such file or directory", failure);
    }
    if (failure instanceof FileAlreadyExistsException) {
      return new MpiError(ErrorClass.FILE_EXISTS, prefix + "the file exists", failure);
    }
    if (failure instanceof AccessDeniedException) {
      return new MpiError(ErrorClass.ACCESS, prefix + "permission denied", failure);
    }
    // Java passes on the other values of errno only as text.
    String text = failure instanceof FileSystemException e ? e.getReason() : failure.getMessage();
    String reason = text == null ? failure.toString() : text;
    ErrorClass kind =
        switch (reason) {
          case "No space left on device" -> ErrorClass.NO_SPACE;
          case "Disk quota exceeded" -> ErrorClass.QUOTA;
          case "Read-only file system" -> ErrorClass.READ_ONLY;
          case "Operation not permitted" -> ErrorClass.ACCESS;
          case "Text file busy", "Device or resource busy" -> ErrorClass.FILE_IN_USE;
          case "File name too long", "Not a directory" -> ErrorClass.BAD_FILE;
          default -> ErrorClass.IO;
        };
    return new MpiError(kind, prefix + reason, failure);
  }
}
