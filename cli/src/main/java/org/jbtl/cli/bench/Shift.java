package org.jbtl.cli.bench;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPIException;

/** Each rank sends to the next, and receives from the one before, in one call. */
final class Shift extends Workload {
  private final int stride = benchmark == Benchmark.COLUMN ? 16 : 1;
  private final Data out = allocate((long) count * stride);
  private final Data in = allocate((long) count * stride);
  private final Datatype item = stride == 1 ? type : Datatype.createVector(count, 1, stride, type);
  private final int items = stride == 1 ? count : 1;

  Shift(Case timed, Intracomm ranksInvolved) throws MPIException {
    super(timed, ranksInvolved);
    item.commit();
  }

  @Override
  public void close() throws MPIException {
    if (stride > 1) {
      item.free();
    }
  }

  @Override
  void step(long number) throws MPIException {
    if (stride == 1) {
      write(out, 0, number + rank);
    } else if (touches()) {
      out.write(0, count * stride, stride, number + rank);
    }
    world.sendRecv(out.buffer, items, item, right, 0, in.buffer, items, item, left, 0);
    if (stride == 1) {
      expect(in, 0, number + left);
    } else if (touches()) {
      check(in.mismatch(0, count * stride, stride, number + left, 1));
    }
  }
}
