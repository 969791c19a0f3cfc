package org.jbtl.cli.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jbtl.bootstrap.Bootstrap;

/**
 * Two ranks of a job as a job of their own. All pairs run side by side, in the gathers of the whole
 * job.
 */
final class PairBootstrap implements Bootstrap {
  private final Bootstrap job;
  private final int partner;

  PairBootstrap(Bootstrap job, int partner) {
    this.job = job;
    this.partner = partner;
  }

  /** Joins the others' gathers until every rank has called this. */
  static void awaitAll(Bootstrap job) {
    while (job.allGather(new byte[0]).stream().anyMatch(bytes -> bytes.length > 0)) {}
  }

  @Override
  public int rank() {
    return job.rank() < partner ? 0 : 1;
  }

  @Override
  public int size() {
    return 2;
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    byte[] marked = job.allGather(Arrays.copyOf(mine, mine.length + 1)).get(partner);
    if (marked.length == 0) {
      throw new UncheckedIOException(new IOException("rank " + partner + " has given up"));
    }
    byte[] theirs = Arrays.copyOf(marked, marked.length - 1);
    return rank() == 0 ? List.of(mine, theirs) : List.of(theirs, mine);
  }

  @Override
  public void abort(int status, String reason) {
    job.abort(status, reason);
  }

  @Override
  public void close() {}
}
