package org.jbtl.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jbtl.launch.internal.Daemon;
import org.jbtl.launch.internal.local.BootstrapServer;
import org.jbtl.launch.internal.local.LinePump;
import org.jbtl.launch.internal.local.LineSink;
import org.jbtl.launch.internal.local.LocalBootstrap;
import org.jbtl.launch.internal.local.Reaper;

/**
 * The ranks that a {@link LocalLauncher} started. Thread-safe. They end when it is closed, and when
 * this JVM ends in any way.
 */
public final class LocalJob implements AutoCloseable {
  /** Lets survivors report a failure in their own words before they are ended. */
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(2);

  /** Lets shutdown hooks run between SIGTERM and SIGKILL. */
  private static final Duration AFTER_TERM = Duration.ofSeconds(2);

  /** A rank often aborts because a peer died, and that death should be seen to come first. */
  private static final Duration AFTER_ABORT = Duration.ofMillis(50);

  private static final int SIGNALLED = 128;
  private static final int SIGPIPE = 13;
  private static final int LAST_SIGNAL = 64;

  private final LocalLauncher plan;
  private final ByteArrayOutputStream captured = new ByteArrayOutputStream();
  private final LineSink out;
  private final LineSink err;
  private final Reaper reaper;
  private final BootstrapServer server;
  private final List<Process> ranks = new CopyOnWriteArrayList<>();
  private final List<LinePump> pumps = new CopyOnWriteArrayList<>();
  private final CountDownLatch running;
  private final CompletableFuture<Integer> firstFailure = new CompletableFuture<>();
  private final AtomicInteger aborts = new AtomicInteger();
  private volatile boolean ending;

  LocalJob(LocalLauncher plan) throws IOException {
    this.plan = plan;
    out = new LineSink(plan.out == null ? captured : plan.out, this::outputFailed);
    err =
        plan.err == null || plan.err.equals(plan.out)
            ? out
            : new LineSink(plan.err, this::outputFailed);
    running = new CountDownLatch(plan.size);
    reaper = Reaper.start();
    try {
      server = new BootstrapServer(reaper.directory(), plan.size, this::aborted);
    } catch (IOException e) {
      reaper.close();
      throw e;
    }
  }

  /** Holds the lock, so that a failure of the first ranks also takes down those started after. */
  synchronized LocalJob start() throws IOException {
    try {
      for (int rank = 0; rank < plan.size; rank++) {
        boolean hasInput = rank == 0 && plan.inheritInput;
        ProcessBuilder builder = builderOf(rank);
        builder.redirectInput(hasInput ? Redirect.INHERIT : Redirect.from(new File("/dev/null")));
        Process process = builder.start();
        reaper.watch(process.pid());
        ranks.add(process);
        pumps.add(LinePump.start(filtered(rank, false, process.getInputStream()), out, hasInput));
        pumps.add(LinePump.start(filtered(rank, true, process.getErrorStream()), err, hasInput));
      }
    } catch (IOException e) {
      close();
      throw e;
    }
    server.serve();
    for (int i = 0; i < plan.size; i++) {
      int rank = i;
      Daemon.start("jbtl-rank-" + rank, () -> exited(rank, ranks.get(rank).waitFor()));
    }
    return this;
  }

  /** Returns a rank's process. */
  public ProcessHandle process(int rank) {
    return ranks.get(rank).toHandle();
  }

  /** Returns a rank's exit status, which is 128 + N after signal N, or nothing while it runs. */
  public OptionalInt status(int rank) {
    Process process = ranks.get(rank);
    return process.isAlive() ? OptionalInt.empty() : OptionalInt.of(process.exitValue());
  }

  /** Returns the lines that the ranks and the launcher have written so far, unless forwarded. */
  public String output() {
    return captured.toString(UTF_8);
  }

  /** Waits for every rank and all output, and returns the status of the first failure, or 0. */
  public int await() throws InterruptedException {
    running.await();
    close();
    return firstFailure.getNow(0);
  }

  /**
   * As {@link #await()}, with a deadline.
   *
   * @throws IllegalStateException with the output, after ending the ranks, if the deadline passes
   */
  public int await(Duration deadline) throws InterruptedException {
    if (!running.await(deadline.toNanos(), NANOSECONDS)) {
      close();
      throw new IllegalStateException(
          "the job did not finish within " + deadline.toMillis() + " ms\n" + output());
    }
    return await();
  }

  /** Ends the ranks that still run, forwards their last output, and removes the job's files. */
  @Override
  public void close() {
    takeDown();
    server.close();
    reaper.close();
    for (LinePump pump : pumps) {
      pump.finish();
    }
  }

  private ProcessBuilder builderOf(int rank) {
    RankCommand command = plan.commands.get(rank);
    ProcessBuilder builder = new ProcessBuilder(command.words());
    Path directory = command.directory();
    builder.directory(directory == null ? null : directory.toFile());
    Map<String, String> environment = builder.environment();
    environment.putAll(plan.environment);
    environment.putAll(command.environment());
    environment.put(LocalBootstrap.SOCKET, server.address().toString());
    environment.put(LocalBootstrap.SIZE, Integer.toString(plan.size));
    environment.put(LocalBootstrap.RANK, Integer.toString(rank));
    environment.put(LocalBootstrap.APPLICATION, Integer.toString(command.application()));
    return builder;
  }

  private InputStream filtered(int rank, boolean isError, InputStream output) throws IOException {
    return plan.filter == null ? output : plan.filter.apply(rank, isError, output);
  }

  private void exited(int rank, int status) throws InterruptedException {
    reaper.forget(ranks.get(rank).pid());
    boolean failed = status != 0 || server.isInJob(rank);
    boolean first = failed && firstFailure.complete(status == 0 ? 1 : status);
    server.gone(rank, "rank " + rank + " " + describe(status));
    if (first && !plan.keepGoing) {
      Daemon.start("jbtl-take-down", this::takeDownAfterGrace);
    }
    if (failed && !ending && (first || plan.keepGoing)) {
      pumps.get(2 * rank + 1).finish();
      err.println(
          "jbtl: rank "
              + rank
              + " (pid "
              + ranks.get(rank).pid()
              + ") "
              + describe(status)
              + (status == 0 ? " without calling Finalize" : ""));
    }
    running.countDown();
  }

  private static String describe(int status) {
    return status > SIGNALLED && status <= SIGNALLED + LAST_SIGNAL
        ? "was ended by signal " + (status - SIGNALLED)
        : "exited with status " + status;
  }

  private void aborted(int status, String report) throws InterruptedException {
    Thread.sleep(AFTER_ABORT);
    firstFailure.complete(status != 0 && (status & 0xff) == 0 ? 1 : status & 0xff);
    if (!ending && aborts.getAndIncrement() == 0) {
      err.println(report);
    }
    takeDown();
  }

  private void outputFailed(IOException cause) {
    if (firstFailure.complete(SIGNALLED + SIGPIPE)) {
      Daemon.start(
          "jbtl-take-down",
          () -> {
            err.println("jbtl: cannot write the ranks' output: " + cause.getMessage());
            takeDown();
          });
    }
  }

  private void takeDownAfterGrace() throws InterruptedException {
    if (!running.await(AFTER_FAILURE.toNanos(), NANOSECONDS)) {
      takeDown();
    }
  }

  /** Signals through handles, since {@link Process#destroy} would drop output in the pipes. */
  private synchronized void takeDown() {
    ending = true;
    List<ProcessHandle> victims = new ArrayList<>();
    for (Process rank : ranks) {
      if (rank.isAlive()) {
        victims.add(rank.toHandle());
        victims.addAll(rank.descendants().toList());
      }
    }
    if (victims.isEmpty()) {
      return;
    }
    victims.forEach(ProcessHandle::destroy);
    awaitExits();
    victims.forEach(ProcessHandle::destroyForcibly);
    awaitExits();
  }

  private void awaitExits() {
    long deadline = System.nanoTime() + AFTER_TERM.toNanos();
    try {
      for (Process rank : ranks) {
        rank.waitFor(deadline - System.nanoTime(), NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
