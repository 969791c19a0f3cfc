package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Idler;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Libc;

/** Two connected modules, both driven by the test's thread. */
final class Pair implements AutoCloseable {
  static final int TAG = 3;

  final EfaModule near;
  final EfaModule far;
  final EfaEndpoint toFar;
  final EfaEndpoint toNear;

  private final Idler idler = new Idler(true);

  /** The first word of each message that the far module has received. */
  final List<Long> received = new ArrayList<>();

  /** Opens a pair with settings of the form {@code name=value}, less the {@code btl_efa_}. */
  Pair(Provider provider, String... settings) throws UnavailableException {
    this(parameters(provider, settings), () -> {});
  }

  /** Runs {@code between} after opening the near module and before opening the far one. */
  Pair(Parameters values, Runnable between) throws UnavailableException {
    List<Job> jobs = jobs(values);
    near = open(jobs.get(0));
    between.run();
    far = open(jobs.get(1));
    toFar = (EfaEndpoint) near.addPeer(jobs.get(0).peers().get(1), far.address());
    toNear = (EfaEndpoint) far.addPeer(jobs.get(1).peers().get(0), near.address());
    far.onMessage(TAG, (_, message) -> received.add(message.getLong(0)));
  }

  static Parameters parameters(Provider provider, String... settings) {
    Libc.setenv("FI_TCP_IFACE", "lo", 1);
    Parameters values = Parameters.defaults().with("btl_efa_receive_memory", "256k");
    for (Map.Entry<String, String> entry : provider.parameters().entrySet()) {
      values = values.with(entry.getKey(), entry.getValue());
    }
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      values = values.with("btl_efa_" + parts[0], parts[1]);
    }
    return values;
  }

  /** Returns the two ranks' views of a new job. */
  static List<Job> jobs(Parameters values) {
    List<Bootstrap> ranks = InProcessJob.bootstraps(2);
    CompletableFuture<Job> second =
        CompletableFuture.supplyAsync(
            () -> Job.join(ranks.get(1), values), task -> new Thread(task).start());
    return List.of(Job.join(ranks.get(0), values), second.join());
  }

  static EfaModule open(Job job) throws UnavailableException {
    return (EfaModule) new EfaComponent().open(job).getFirst();
  }

  static Span memory(long size) {
    return Span.of(Arena.ofAuto().allocate(size, Long.BYTES));
  }

  static Span randomMemory(int size, long seed) {
    byte[] bytes = new byte[size];
    new Random(seed).nextBytes(bytes);
    Span memory = memory(size);
    Span.copy(Span.of(bytes), 0, memory, 0, size);
    return memory;
  }

  static byte[] bytesOf(Span memory) {
    byte[] bytes = new byte[(int) memory.size()];
    Span.copy(memory, 0, Span.of(bytes), 0, bytes.length);
    return bytes;
  }

  void await(BooleanSupplier condition) {
    idler.reset();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("nothing came within a minute: " + near + "; " + far);
      }
      idler.idle(near.progress() + far.progress());
    }
  }

  void send(long word) {
    await(() -> toFar.sendInline(TAG, Span.of(new long[] {word})));
  }

  /** Sends a message and waits for it, which also makes the provider connect. */
  void assertWorks() {
    int count = received.size();
    send(42);
    await(() -> received.size() > count);
    assertThat(received.getLast()).isEqualTo(42);
  }

  /** Starts an operation and returns how it ended. */
  BtlException outcomeOf(Consumer<Completion> operation) {
    List<BtlException> outcomes = new ArrayList<>();
    operation.accept(outcomes::add);
    await(() -> !outcomes.isEmpty());
    return outcomes.getFirst();
  }

  void succeed(Consumer<Completion> operation) {
    assertThat(outcomeOf(operation)).isNull();
  }

  long count(String counter) {
    return toFar.counters().get(counter) + near.counters().get(counter);
  }

  /** Removes the peers first: with one thread, neither module could answer the other's goodbye. */
  @Override
  public void close() {
    near.removePeer(toFar);
    far.removePeer(toNear);
    near.close();
    far.close();
  }
}
