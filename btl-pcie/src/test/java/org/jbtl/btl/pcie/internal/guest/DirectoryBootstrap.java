package org.jbtl.btl.pcie.internal.guest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jbtl.bootstrap.Bootstrap;

/** Introduces two guests that have no network, through files in a directory that both mount. */
final class DirectoryBootstrap implements Bootstrap {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final int rank;
  private final Path directory;
  private int round;

  DirectoryBootstrap(int rank, Path directory) {
    this.rank = rank;
    this.directory = directory;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return 2;
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    round++;
    try {
      Path draft = Files.write(directory.resolve("draft" + rank), mine);
      Files.move(draft, card(rank), StandardCopyOption.ATOMIC_MOVE);
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (!Files.exists(card(1 - rank))) {
        if (System.nanoTime() - deadline > 0) {
          throw new IOException("the other guest did not reach round " + round);
        }
        LockSupport.parkNanos(20_000_000);
      }
      return List.of(Files.readAllBytes(card(0)), Files.readAllBytes(card(1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void abort(int status, String reason) {
    System.err.println(reason);
    Runtime.getRuntime().halt(status);
  }

  @Override
  public void close() {}

  private Path card(int of) {
    return directory.resolve(round + "." + of);
  }
}
