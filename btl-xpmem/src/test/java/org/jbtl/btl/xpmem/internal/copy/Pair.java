package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;

/** Two ranks that one thread drives, so that a test decides exactly when each makes progress. */
final class Pair implements AutoCloseable {
  /** Records how an operation ended. */
  static final class Result implements Completion {
    boolean done;
    BtlException failure;

    @Override
    public void onComplete(BtlException cause) {
      done = true;
      failure = cause;
    }
  }

  final Btl[] ranks = new Btl[2];
  private final Arena arena = Arena.ofShared();
  private final Random random = new Random(7);

  /** Opens the ranks; each setting is {@code name=value}, without the {@code btl_xpmem_}. */
  Pair(String... settings) {
    Parameters values = parameters(settings);
    List<Bootstrap> bootstraps = InProcessJob.bootstraps(2);
    CompletableFuture<Btl> second =
        CompletableFuture.supplyAsync(
            () -> Btl.open(bootstraps.get(1), values),
            task -> Thread.ofPlatform().daemon().start(task));
    try {
      ranks[0] = Btl.open(bootstraps.get(0), values);
    } catch (RuntimeException e) {
      // Left to itself, the other rank would wait for ever, holding whatever it had opened.
      bootstraps.get(0).close();
      second.exceptionally(_ -> null).join();
      throw e;
    }
    ranks[1] = second.join();
  }

  /** As the constructor, with a mechanism forced. */
  static Pair on(String mechanism, String... settings) {
    List<String> all = new ArrayList<>(List.of(settings));
    all.add("single_copy=" + mechanism);
    if (mechanism.equals("xpmem")) {
      all.add("library=" + XpmemModel.library());
    }
    return new Pair(all.toArray(String[]::new));
  }

  static Parameters parameters(String... settings) {
    Parameters values =
        Parameters.defaults()
            .with("btl", "self,xpmem")
            .with("btl_xpmem_library", "/nonexistent/libxpmem.so")
            .with("btl_xpmem_help_when_oversubscribed", "true");
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      values = values.with("btl_xpmem_" + parts[0], parts[1]);
    }
    return values;
  }

  static Path compile(String resource, String... options) {
    return Prerequisites.sharedLibrary(Pair.class, resource, Path.of("target", "models"), options);
  }

  /** Runs a main class in a JVM of its own, which must succeed, and returns its output. */
  static String runAlone(Class<?> main, String... options) throws Exception {
    Path log = Path.of("target", main.getSimpleName() + ".log");
    List<String> command = new ArrayList<>(List.of(options));
    command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-Xmx256m", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean passed = process.waitFor(170, TimeUnit.SECONDS) && process.exitValue() == 0;
      assertThat(passed).as(Files.readString(log)).isTrue();
      return Files.readString(log);
    } finally {
      process.destroyForcibly();
    }
  }

  /** Returns a rank's endpoint for the other. */
  Endpoint from(int rank) {
    return ranks[rank].endpoint(1 - rank);
  }

  long count(int rank, String counter) {
    return from(rank).counters().get(counter);
  }

  Span pooled(long size) {
    return Span.of(SharedPool.allocate(size, arena));
  }

  Span unpooled(long size) {
    return Span.of(arena.allocate(size, 8));
  }

  Span filled(Span memory) {
    byte[] bytes = new byte[(int) memory.size()];
    random.nextBytes(bytes);
    Span.copy(Span.of(bytes), 0, memory, 0, bytes.length);
    return memory;
  }

  static byte[] bytes(Span memory) {
    byte[] bytes = new byte[(int) memory.size()];
    Span.copy(memory, 0, Span.of(bytes), 0, bytes.length);
    return bytes;
  }

  Registration register(int rank, Span memory) {
    return from(rank).module().register(memory, Access.READ_WRITE);
  }

  Result start(int rank, boolean put, Span local, RemoteKey key) {
    Result result = new Result();
    Endpoint to = from(rank);
    assertThat(put ? to.put(local, key, 0, result) : to.get(local, key, 0, result)).isTrue();
    return result;
  }

  /** Runs these ranks in turn until the operation ends, and returns its failure. */
  BtlException finish(Result result, int... running) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!result.done) {
      for (int rank : running) {
        ranks[rank].progress();
      }
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("the operation never completed");
      }
    }
    return result.failure;
  }

  /** Has rank 0 put and then get fresh bytes, and checks them. */
  void exchange(Span local, Span remote, int... running) {
    try (Registration registration = register(1, remote)) {
      for (boolean put : new boolean[] {true, false}) {
        byte[] expected = bytes(filled(put ? local : remote));
        assertThat(finish(start(0, put, local, registration.key()), running)).isNull();
        assertThat(bytes(put ? remote : local)).isEqualTo(expected);
      }
    }
  }

  @Override
  public void close() {
    ranks[1].close();
    ranks[0].close();
    arena.close();
  }
}
