package org.jbtl.btl.xpmem.internal.ring;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jbtl.btl.WakeUp;
import org.jbtl.btl.internal.Log;

/**
 * The pipe on which a rank sleeps. A futex would do, but a pipe can be awaited together with
 * sockets, and needs no native call. Peers reach it through the owner's entry in {@code /proc}.
 */
public final class WakeUpPipe implements Closeable {
  private static final int ATTEMPTS = 8;

  private final Pipe pipe;
  private final long name;
  private final ByteBuffer drained = ByteBuffer.allocateDirect(64);

  private WakeUpPipe(Pipe pipe, long name) {
    this.pipe = pipe;
    this.name = name;
  }

  /** The JDK does not tell a pipe's descriptor, so it is found as the one that is new. */
  public static synchronized WakeUpPipe open() throws IOException {
    for (int i = 0; i < ATTEMPTS; i++) {
      Map<Long, Integer> before = descriptorsByInode();
      Pipe pipe = Pipe.open();
      Map<Long, Integer> added = descriptorsByInode();
      added.keySet().removeAll(before.keySet());
      if (added.size() == 1) {
        Map.Entry<Long, Integer> only = added.entrySet().iterator().next();
        pipe.source().configureBlocking(false);
        return new WakeUpPipe(pipe, only.getKey() << Integer.SIZE | only.getValue());
      }
      new WakeUpPipe(pipe, 0).close();
    }
    throw new IOException("the pipe cannot be told from those that other threads open");
  }

  /** Wakes the process that has published {@code name}, unless it has closed its pipe. */
  public static void wake(long pid, long name) {
    Path path = Path.of("/proc/" + pid + "/fd/" + (int) name);
    if (inodeOf(path) != name >>> Integer.SIZE) {
      return;
    }
    // Opened for reading too, it neither blocks nor raises SIGPIPE.
    try (RandomAccessFile end = new RandomAccessFile(path.toFile(), "rw")) {
      // Again: the owner may have reused the descriptor in between.
      if (inodeOf(path) == name >>> Integer.SIZE) {
        end.write(0);
      }
    } catch (IOException e) {
      Log.debug("cannot wake process " + pid + ": " + e); // it polls five times a second anyway
    }
  }

  /** Returns the inode and descriptor by which peers find the pipe; never 0. */
  public long name() {
    return name;
  }

  /** Forgets earlier wake-ups, and returns whether the next will end the wait. */
  public boolean watch(WakeUp wakeUp) throws IOException {
    pipe.source().read(drained.clear());
    return wakeUp.watch(pipe.source(), SelectionKey.OP_READ);
  }

  @Override
  public void close() throws IOException {
    try (Pipe.SinkChannel _ = pipe.sink()) {
      pipe.source().close();
    }
  }

  private static Map<Long, Integer> descriptorsByInode() throws IOException {
    Map<Long, Integer> pipes = new HashMap<>();
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        pipes.put(inodeOf(descriptor), Integer.valueOf(descriptor.getFileName().toString()));
      }
    }
    pipes.remove(0L);
    return pipes;
  }

  /** Returns 0 unless the descriptor is an open pipe. */
  private static long inodeOf(Path descriptor) {
    try {
      String target = Files.readSymbolicLink(descriptor).toString();
      return target.startsWith("pipe:[")
          ? Long.parseLong(target, "pipe:[".length(), target.length() - 1, 10) & 0xFFFFFFFFL
          : 0;
    } catch (IOException closed) {
      return 0;
    }
  }
}
