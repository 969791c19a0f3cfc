package org.jbtl.launch.internal.local;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import org.jbtl.mpool.internal.Entropy;

/**
 * Owns a private directory and a list of processes, and removes both when this JVM ends, even by
 * SIGKILL. It is a shell that waits for its input to close, so it also reaches ranks that are
 * stopped, or have yet to run any code of ours.
 */
public final class Reaper implements AutoCloseable {
  private static final String SCRIPT =
      """
      trap '' HUP INT QUIT TERM
      pids=
      while read -r verb pid; do
        if [ "$verb" = watch ]; then
          pids="$pids $pid"
        else
          rest=
          for other in $pids; do [ "$other" = "$pid" ] || rest="$rest $other"; done
          pids=$rest
        fi
      done
      [ -z "$pids" ] || kill -s KILL $pids
      [ ! -d "$1" ] || rm -rf -- "$1"
      """;

  /** Leaves room for a socket's name in the 108 bytes of its address. */
  private static final int MAX_PARENT_LENGTH = 64;

  private final Path directory;
  private final Process shell;

  private Reaper(Path directory, Process shell) {
    this.directory = directory;
    this.shell = shell;
  }

  public static Reaper start() throws IOException {
    Path directory = parent().resolve("jbtl-" + HexFormat.of().formatHex(Entropy.bytes(8)));
    Process shell =
        new ProcessBuilder("/bin/sh", "-c", SCRIPT, "janitor", directory.toString())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    try {
      Files.createDirectory(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (IOException e) {
      shell.destroyForcibly();
      throw new IOException("cannot create " + directory + "; set TMPDIR to another place", e);
    }
    return new Reaper(directory, shell);
  }

  /** Returns a directory that only this user can enter. */
  public Path directory() {
    return directory;
  }

  public void watch(long pid) {
    tell("watch " + pid);
  }

  /** Drops a process that has ended, whose id may go to another. */
  public void forget(long pid) {
    tell("forget " + pid);
  }

  @Override
  public synchronized void close() {
    try {
      shell.getOutputStream().close();
      shell.waitFor();
    } catch (IOException e) {
      shell.destroyForcibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void tell(String line) {
    try {
      shell.getOutputStream().write((line + "\n").getBytes(US_ASCII));
      shell.getOutputStream().flush();
    } catch (IOException e) {
      // The shell is gone. Ranks that have joined still notice for themselves when we are.
    }
  }

  private static Path parent() throws IOException {
    for (String name : new String[] {System.getenv("TMPDIR"), "/tmp", "/dev/shm"}) {
      if (name != null && name.startsWith("/") && name.length() <= MAX_PARENT_LENGTH) {
        Path candidate = Path.of(name);
        if (Files.isDirectory(candidate) && Files.isWritable(candidate)) {
          return candidate;
        }
      }
    }
    throw new IOException("no writable temporary directory; set TMPDIR to a short absolute path");
  }
}
