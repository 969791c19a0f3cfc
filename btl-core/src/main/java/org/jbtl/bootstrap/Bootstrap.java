package org.jbtl.bootstrap;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a launcher tells a process, and the slow channel over which ranks learn each other's
 * addresses. One thread calls it at a time, except that any thread may {@link #abort}.
 */
public interface Bootstrap extends AutoCloseable {
  /** What {@link #hostOf} returns if the launcher does not say. */
  int UNKNOWN_HOST = -1;

  /** Returns this process's rank, from 0. */
  int rank();

  /** Returns the number of ranks in the job. */
  int size();

  /** Returns which of the launcher's programs this rank runs, from 0. */
  default int applicationNumber() {
    return 0;
  }

  /**
   * Contributes {@code mine}, waits for every rank to do so, and returns all contributions by rank.
   * Every rank makes the same sequence of calls.
   *
   * @throws java.io.UncheckedIOException if the launcher is gone or a rank has left the job
   */
  List<byte[]> allGather(byte[] mine);

  /**
   * Returns a number that the ranks on one host share, or {@link #UNKNOWN_HOST}. It asks no other
   * host.
   */
  default int hostOf(int rank) {
    return UNKNOWN_HOST;
  }

  /**
   * As {@link #allGather}, but a contribution need not travel before it is taken from the list. Any
   * thread may do that, until the bootstrap is closed.
   */
  default List<byte[]> publish(byte[] mine) {
    return allGather(mine);
  }

  /**
   * Has the launcher start another job, or returns false if it offers no such thing.
   *
   * @throws java.io.UncheckedIOException if it refuses
   */
  default boolean spawn(List<Application> applications) {
    return false;
  }

  /**
   * Returns whether the launcher ends a job once its ranks' {@linkplain #report stalls} prove a
   * deadlock.
   */
  default boolean detectsDeadlock() {
    return false;
  }

  /** Tells such a launcher of a stall, without waiting for an answer. Any thread may call it. */
  default void report(Stall stall) {}

  /** Returns the name of the port at which the job that spawned this one waits for it, or null. */
  default @Nullable String parentPort() {
    return null;
  }

  /** Asks the launcher to end every rank with {@code status}. It may or may not return. */
  void abort(int status, String reason);

  /** Tells the launcher that this rank has finished in good order. Does not wait for others. */
  @Override
  void close();
}
