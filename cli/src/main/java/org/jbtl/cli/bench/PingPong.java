package org.jbtl.cli.bench;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Blocking messages there and back, between the first and the last rank. */
final class PingPong extends Workload {
  private final Data out = allocate(count);
  private final Data in = allocate(count);
  private final int peer = last - rank;

  PingPong(Case timed, Intracomm ranksInvolved) throws MPIException {
    super(timed, ranksInvolved);
    if (benchmark == Benchmark.BSEND) {
      MPI.attachBuffer(new byte[2 * (timed.bytes() + MPI.BSEND_OVERHEAD)]);
    }
  }

  @Override
  public int operationsPerStep() {
    return 2;
  }

  @Override
  public void close() throws MPIException {
    if (benchmark == Benchmark.BSEND) {
      MPI.detachBuffer();
    }
  }

  @Override
  void step(long number) throws MPIException {
    if (rank == 0) {
      send(number);
      receive(number + 1);
    } else if (rank == last) {
      receive(number);
      send(number + 1);
    }
  }

  private void send(long value) throws MPIException {
    write(out, 0, value);
    switch (benchmark) {
      case SSEND -> world.sSend(out.buffer, count, type, peer, 0);
      case BSEND -> world.bSend(out.buffer, count, type, peer, 0);
      default -> world.send(out.buffer, count, type, peer, 0);
    }
  }

  private void receive(long value) throws MPIException {
    switch (benchmark) {
      case ANYSOURCE -> world.recv(in.buffer, count, type, MPI.ANY_SOURCE, MPI.ANY_TAG);
      case PROBE -> world.recv(in.buffer, world.probe(peer, 0).getCount(type), type, peer, 0);
      default -> world.recv(in.buffer, count, type, peer, 0);
    }
    expect(in, 0, value);
  }
}
