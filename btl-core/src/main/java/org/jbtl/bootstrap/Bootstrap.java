package org.jbtl.bootstrap;

import java.util.List;

/**
 * What a launcher tells a process, and the slow channel over which ranks learn each other's
 * addresses. One thread calls it at a time, except that any thread may {@link #abort}.
 */
public interface Bootstrap extends AutoCloseable {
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

  /** Asks the launcher to end every rank with {@code status}. It may or may not return. */
  void abort(int status, String reason);

  /** Tells the launcher that this rank has finished in good order. Does not wait for others. */
  @Override
  void close();
}
