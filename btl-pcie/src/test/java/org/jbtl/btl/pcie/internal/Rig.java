package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;

/** The ranks of a job, all driven by the test's thread, which take each other for other hosts. */
final class Rig implements AutoCloseable {
  /** Opens one rank's driver. */
  interface Opener {
    Driver open(Job job) throws UnavailableException;
  }

  /** Remembers how operations ended. */
  static final class Outcomes implements Completion {
    final List<BtlException> failures = new ArrayList<>();
    int count;

    @Override
    public void onComplete(BtlException failure) {
      count++;
      if (failure != null) {
        failures.add(failure);
      }
    }
  }

  static final int TAG = 7;
  private static final Duration DEADLINE = Duration.ofSeconds(60);

  final List<Driver> drivers = new ArrayList<>();
  private final List<BtlModule> modules = new ArrayList<>();
  private final List<BtlModule> running = new ArrayList<>();
  private final List<List<byte[]>> received = new ArrayList<>();
  private final Endpoint[][] endpoints;

  Rig(List<Job> jobs, Opener opener) throws UnavailableException {
    endpoints = new Endpoint[jobs.size()][jobs.size()];
    try {
      for (Job job : jobs) {
        drivers.add(opener.open(job));
        BtlModule module = PcieModule.over(drivers.getLast(), job);
        List<byte[]> reader = new ArrayList<>();
        module.onMessage(TAG, (_, message) -> reader.add(bytes(message.segment())));
        modules.add(module);
        running.add(module);
        received.add(reader);
      }
      for (int from = 0; from < jobs.size(); from++) {
        for (int to = 0; to < jobs.size(); to++) {
          if (from != to) {
            add(from, to);
          }
        }
      }
    } catch (UnavailableException e) {
      close();
      throw e;
    }
  }

  static Rig onAperture(int ranks, Parameters values) throws UnavailableException {
    return new Rig(jobs(ranks, values), ApertureDriver::open);
  }

  static List<Job> jobs(int ranks, Parameters values) {
    Job[] jobs = new Job[ranks];
    InProcessJob.run(ranks, DEADLINE, rank -> jobs[rank.rank()] = Job.join(rank, values));
    return List.of(jobs);
  }

  /** Makes a sparse file, and returns the parameters that name it as the window. */
  static Parameters window(Path file, long size) throws IOException {
    try (RandomAccessFile opened = new RandomAccessFile(file.toFile(), "rw")) {
      opened.setLength(size);
    }
    return Parameters.defaults().with("btl_pcie_aperture", file.toString());
  }

  static MemorySegment map(Path file, Arena arena) throws IOException {
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), arena);
    }
  }

  static Peer elsewhere(int rank) {
    return new Peer(rank, "host" + rank, 1, false, false);
  }

  static byte[] random(int length, long seed) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  static byte[] bytes(MemorySegment memory) {
    return memory.toArray(ValueLayout.JAVA_BYTE);
  }

  void add(int from, int to) throws UnavailableException {
    endpoints[from][to] = module(from).addPeer(elsewhere(to), module(to).address());
  }

  BtlModule module(int rank) {
    return modules.get(rank);
  }

  Endpoint endpoint(int from, int to) {
    return endpoints[from][to];
  }

  List<byte[]> received(int rank) {
    return received.get(rank);
  }

  /** Stops calling a rank's {@code progress}, as if it were computing. */
  void pause(int rank) {
    running.remove(module(rank));
  }

  void resume(int rank) {
    running.add(module(rank));
  }

  void await(BooleanSupplier done) {
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("still waiting after " + DEADLINE);
      }
      if (running.stream().mapToInt(BtlModule::progress).sum() == 0) {
        LockSupport.parkNanos(20_000);
      }
    }
  }

  void runFor(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    await(() -> System.nanoTime() - end > 0);
  }

  BtlException awaitFailure(int from, int to) {
    await(() -> module(from).endpoints().stream().noneMatch(endpoint(from, to)::equals));
    return endpoint(from, to).failure();
  }

  /** Passes a short and a long message between every two ranks. */
  void checkMessages() {
    for (int from = 0; from < modules.size(); from++) {
      for (int to = 0; to < modules.size(); to++) {
        if (from != to) {
          checkMessage(from, to, random(8, 100L * from + to));
          checkMessage(from, to, random(module(from).limits().maxSend(), 100L * to + from));
        }
      }
    }
  }

  @Override
  public void close() {
    for (BtlModule module : modules) {
      module.endpoints().forEach(module::removePeer); // nobody is left to answer a goodbye
      module.close();
    }
  }

  private void checkMessage(int from, int to, byte[] message) {
    await(() -> endpoint(from, to).sendInline(TAG, Span.of(message)));
    await(() -> !received(to).isEmpty());
    assertThat(received(to)).containsExactly(message);
    received(to).clear();
  }
}
