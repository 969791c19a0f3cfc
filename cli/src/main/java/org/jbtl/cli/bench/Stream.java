package org.jbtl.cli.bench;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPIException;
import mpi.Request;

/** A window of nonblocking sends from the first rank to the last, and an empty answer. */
final class Stream extends Workload {
  private static final int WINDOW = 64;
  private static final int MOST_WINDOW_BYTES = 64 << 20;

  private final Data[] slots;
  private final Request[] requests = new Request[WINDOW];

  Stream(Case timed, Intracomm ranksInvolved) throws MPIException {
    super(timed, ranksInvolved);
    slots = new Data[Math.clamp(MOST_WINDOW_BYTES / timed.bytes(), 1, WINDOW)];
    Arrays.setAll(slots, _ -> allocate(count));
  }

  @Override
  public int operationsPerStep() {
    return WINDOW;
  }

  @Override
  void step(long number) throws MPIException {
    if (rank == 0) {
      send(number);
    } else if (rank == last) {
      receive(number);
    }
  }

  private void send(long number) throws MPIException {
    for (int i = 0; i < WINDOW; i++) {
      if (i < slots.length) {
        write(slots[i], 0, number + i);
      }
      requests[i] = world.iSend(slots[i % slots.length].buffer, count, type, last, i);
    }
    if (benchmark == Benchmark.UNEXPECTED) {
      world.send(null, 0, type, last, WINDOW);
    }
    Request.waitAll(requests);
    world.recv(null, 0, type, last, WINDOW);
  }

  private void receive(long number) throws MPIException {
    if (benchmark == Benchmark.UNEXPECTED) {
      world.recv(null, 0, type, 0, WINDOW);
    }
    for (int i = 0; i < WINDOW; i++) {
      int tag = benchmark == Benchmark.POSTED ? WINDOW - 1 - i : i;
      requests[i] = world.iRecv(slots[tag % slots.length].buffer, count, type, 0, tag);
    }
    Request.waitAll(requests);
    for (int i = 0; i < slots.length; i++) {
      expect(slots[i], 0, number + i);
    }
    world.send(null, 0, type, 0, WINDOW);
  }
}
