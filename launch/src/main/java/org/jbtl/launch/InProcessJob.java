package org.jbtl.launch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.internal.AllGather;
import org.jspecify.annotations.Nullable;

/** A job whose ranks are threads of this JVM, for tests. */
public final class InProcessJob {
  /** What each rank does. */
  @FunctionalInterface
  public interface Rank {
    /** Runs on the rank's own thread. */
    void run(Bootstrap bootstrap) throws Exception;
  }

  /** A rank aborted the job. Thrown in that rank in place of ending the JVM, and by {@code run}. */
  public static final class Aborted extends Error {
    private final int status;

    private Aborted(int rank, int status, String reason) {
      super("rank " + rank + " aborted the job with status " + status + ": " + reason);
      this.status = status;
    }

    /** Returns the status that the job would have exited with. */
    public int status() {
      return status;
    }
  }

  private static final InheritableThreadLocal<Bootstrap> CURRENT = new InheritableThreadLocal<>();

  private final int size;
  private final AllGather gathering;
  private final AtomicInteger running;
  private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

  private InProcessJob(int size) {
    if (size < 1) {
      throw new IllegalArgumentException("a job needs at least one rank, not " + size);
    }
    this.size = size;
    gathering = new AllGather(size);
    running = new AtomicInteger(size);
  }

  /** Returns the bootstraps of a new job, by rank. Each needs its own thread while it gathers. */
  public static List<Bootstrap> bootstraps(int size) {
    InProcessJob job = new InProcessJob(size);
    List<Bootstrap> members = new ArrayList<>();
    for (int rank = 0; rank < size; rank++) {
      members.add(job.new Member(rank));
    }
    return List.copyOf(members);
  }

  /**
   * Runs {@code body} on one daemon thread for each rank, and returns when all have finished. On
   * those threads and their children, {@link Bootstraps#detect} gives the rank's bootstrap.
   *
   * <p>The first failure is thrown at once, a checked exception inside an {@link
   * IllegalStateException}. The other ranks are then interrupted, but not waited for.
   *
   * @throws AssertionError if the deadline passes, with the stack of every rank that still runs
   * @throws Aborted if a rank aborts
   */
  public static void run(int size, Duration deadline, Rank body) {
    InProcessJob job = new InProcessJob(size);
    List<Thread> threads = new ArrayList<>();
    for (int rank = 0; rank < size; rank++) {
      Member member = job.new Member(rank);
      threads.add(Thread.ofPlatform().daemon().name("rank-" + rank).start(() -> member.run(body)));
    }
    try {
      job.outcome.get(deadline.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case RuntimeException unchecked -> throw unchecked;
        case Error error -> throw error;
        case null, default -> throw new IllegalStateException("a rank failed", e.getCause());
      }
    } catch (TimeoutException e) {
      throw new AssertionError(
          "the job did not finish within " + deadline.toMillis() + " ms" + stacks(threads), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while the job ran" + stacks(threads), e);
    } finally {
      job.gathering.breakUp("the job has ended");
      threads.forEach(Thread::interrupt);
    }
  }

  /**
   * Runs {@code body} on this thread as one rank of a job that something else has started.
   * Meanwhile {@link Bootstraps#detect} gives {@code bootstrap}, on this thread and its children.
   */
  public static void runAs(Bootstrap bootstrap, Rank body) throws Exception {
    CURRENT.set(bootstrap);
    try {
      body.run(bootstrap);
    } finally {
      CURRENT.remove();
    }
  }

  static @Nullable Bootstrap current() {
    return CURRENT.get();
  }

  private static String stacks(List<Thread> threads) {
    StringBuilder text = new StringBuilder();
    for (Thread thread : threads) {
      text.append('\n').append(thread.getName()).append(thread.isAlive() ? ":" : " has finished");
      for (StackTraceElement frame : thread.getStackTrace()) {
        text.append("\n    at ").append(frame);
      }
    }
    return text.toString();
  }

  private final class Member implements Bootstrap {
    private final int rank;

    Member(int rank) {
      this.rank = rank;
    }

    void run(Rank body) {
      CURRENT.set(this);
      try {
        body.run(this);
      } catch (Throwable failure) {
        outcome.completeExceptionally(failure);
      }
      close();
      if (running.decrementAndGet() == 0) {
        outcome.complete(true);
      }
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
      try {
        return gathering.exchange(rank, mine.clone()).stream().map(byte[]::clone).toList();
      } catch (IOException e) {
        throw new UncheckedIOException(e.getMessage(), e);
      }
    }

    @Override
    public void abort(int status, String reason) {
      Aborted aborted = new Aborted(rank, status, reason);
      outcome.completeExceptionally(aborted);
      gathering.breakUp("rank " + rank + " aborted the job: " + reason);
      throw aborted;
    }

    @Override
    public void close() {
      gathering.breakUp("rank " + rank + " has left the job");
    }
  }
}
