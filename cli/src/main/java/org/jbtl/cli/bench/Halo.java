package org.jbtl.cli.bench;

import mpi.Intracomm;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;

/** Each rank exchanges a message with both of its neighbours. */
final class Halo extends Workload {
  private final Data toLeft = allocate(count);
  private final Data toRight = allocate(count);
  private final Data fromLeft = allocate(count);
  private final Data fromRight = allocate(count);
  private final Request[] requests = new Request[4];
  private final Prequest[] persistent;

  Halo(Case timed, Intracomm ranksInvolved) throws MPIException {
    super(timed, ranksInvolved);
    persistent =
        benchmark == Benchmark.HALO
            ? new Prequest[0]
            : new Prequest[] {
              world.recvInit(fromLeft.buffer, count, type, left, 1),
              world.recvInit(fromRight.buffer, count, type, right, 2),
              world.sendInit(toLeft.buffer, count, type, left, 2),
              world.sendInit(toRight.buffer, count, type, right, 1)
            };
  }

  @Override
  public void close() throws MPIException {
    for (Prequest request : persistent) {
      request.free();
    }
  }

  @Override
  void step(long number) throws MPIException {
    write(toLeft, 0, number);
    write(toRight, 0, number + 1);
    if (benchmark == Benchmark.HALO) {
      requests[0] = world.iRecv(fromLeft.buffer, count, type, left, 1);
      requests[1] = world.iRecv(fromRight.buffer, count, type, right, 2);
      requests[2] = world.iSend(toLeft.buffer, count, type, left, 2);
      requests[3] = world.iSend(toRight.buffer, count, type, right, 1);
      Request.waitAll(requests);
    } else {
      Prequest.startAll(persistent);
      Request.waitAll(persistent);
    }
    expect(fromLeft, 0, number + 1);
    expect(fromRight, 0, number);
  }
}
