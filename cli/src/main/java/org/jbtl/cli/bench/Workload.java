package org.jbtl.cli.bench;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** One rank's part in one case: its memory, the step that is timed, and the check of the data. */
public abstract class Workload implements AutoCloseable {
  /** How much of its data a step writes before sending, and checks after receiving. */
  public enum Touch {
    NOTHING,
    EACH_CACHE_LINE,
    EVERYTHING
  }

  private static final int CACHE_LINE = 64;

  final Intracomm world;
  final int rank;
  final int ranks;
  final int last;
  final int left;
  final int right;
  final Benchmark benchmark;
  final Datatype type;
  final int count;

  private final Case timed;
  private final boolean doubles;
  private int touchStep;
  private long steps;

  Workload(Case timed, Intracomm world) throws MPIException {
    this.world = world;
    rank = world.getRank();
    ranks = world.getSize();
    last = ranks - 1;
    left = (rank + last) % ranks;
    right = (rank + 1) % ranks;
    this.timed = timed;
    benchmark = timed.benchmark();
    doubles = timed.bytes() % Double.BYTES == 0;
    type = doubles ? MPI.DOUBLE : MPI.BYTE;
    count = doubles ? timed.bytes() / Double.BYTES : timed.bytes();
  }

  public final void touch(Touch touch) {
    touchStep =
        switch (touch) {
          case NOTHING -> 0;
          case EACH_CACHE_LINE -> doubles ? CACHE_LINE / Double.BYTES : CACHE_LINE;
          case EVERYTHING -> 1;
        };
  }

  /** Does the work once; collective. */
  public final void step() throws MPIException {
    step(steps++);
  }

  /** Returns how many messages or operations one step stands for. */
  public int operationsPerStep() {
    return 1;
  }

  /** Runs one step, and checks every element that this rank was to receive; collective. */
  public void validate() throws MPIException {
    int usual = touchStep;
    touch(Touch.EVERYTHING);
    step();
    touchStep = usual;
  }

  @Override
  public void close() throws MPIException {}

  abstract void step(long number) throws MPIException;

  final Data allocate(long elements) {
    return new Data(timed.kind(), elements, doubles);
  }

  /** Fills one block of {@link #count} elements. */
  final void write(Data data, int block, long first) {
    if (touchStep > 0) {
      data.write(block * count, count, touchStep, first);
    }
  }

  final void expect(Data data, int block, long first) {
    expect(data, block, first, 1);
  }

  final void expect(Data data, int block, long first, long slope) {
    if (touchStep > 0) {
      check(data.mismatch(block * count, count, touchStep, first, slope));
    }
  }

  final boolean touches() {
    return touchStep > 0;
  }

  final void check(int mismatch) {
    if (mismatch >= 0) {
      throw new IllegalStateException(
          timed.name() + " gave rank " + rank + " wrong data at element " + mismatch);
    }
  }
}
