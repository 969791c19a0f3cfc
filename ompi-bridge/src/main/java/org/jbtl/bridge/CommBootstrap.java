package org.jbtl.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import org.jbtl.bootstrap.Bootstrap;

/** A bootstrap whose channel is an MPI communicator. */
final class CommBootstrap implements Bootstrap {
  private final Comm comm;
  private final int rank;
  private final int size;

  CommBootstrap(Comm comm) throws MPIException {
    this.comm = comm;
    this.rank = comm.getRank();
    this.size = comm.getSize();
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
      int[] lengths = new int[size];
      comm.allGather(new int[] {mine.length}, 1, MPI.INT, lengths, 1, MPI.INT);
      int[] starts = new int[size];
      int total = 0;
      for (int i = 0; i < size; i++) {
        starts[i] = total;
        total = Math.addExact(total, lengths[i]);
      }
      byte[] joined = new byte[total];
      if (total > 0) {
        comm.allGatherv(mine, mine.length, MPI.BYTE, joined, lengths, starts, MPI.BYTE);
      }
      List<byte[]> all = new ArrayList<>(size);
      for (int i = 0; i < size; i++) {
        all.add(Arrays.copyOfRange(joined, starts[i], starts[i] + lengths[i]));
      }
      return all;
    } catch (MPIException e) {
      throw failure("gather", e);
    }
  }

  @Override
  public void abort(int status, String reason) {
    System.err.println("jbtl: rank " + rank + " aborts the job: " + reason);
    try {
      comm.abort(status);
    } catch (MPIException e) {
      throw failure("abort", e);
    }
  }

  @Override
  public void close() {}

  private static UncheckedIOException failure(String action, MPIException cause) {
    return new UncheckedIOException(
        new IOException(
            "cannot " + action + " over the communicator: " + cause.getMessage(), cause));
  }
}
