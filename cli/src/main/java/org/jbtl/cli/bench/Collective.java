package org.jbtl.cli.bench;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** One collective call over all ranks. */
final class Collective extends Workload {
  private final Data out = allocate((long) count * ranks);
  private final Data in = allocate((long) count * ranks);

  Collective(Case timed, Intracomm ranksInvolved) throws MPIException {
    super(timed, ranksInvolved);
  }

  @Override
  void step(long number) throws MPIException {
    int root = (int) (number % ranks);
    switch (benchmark) {
      case BARRIER -> world.barrier();
      case SPLIT -> world.split(rank % 2, rank).free();
      case BCAST -> broadcast(number, root);
      case GATHER, ALLGATHER -> gather(number, root);
      case SCATTER -> scatter(number, root);
      case ALLTOALL -> allToAll(number);
      case REDUCESCATTER -> reduceScatter(number);
      default -> reduce(number, root);
    }
  }

  private void broadcast(long number, int root) throws MPIException {
    if (rank == root) {
      write(in, 0, number);
    }
    world.bcast(in.buffer, count, type, root);
    expect(in, 0, number);
  }

  private void gather(long number, int root) throws MPIException {
    write(out, 0, number + rank);
    if (benchmark == Benchmark.GATHER) {
      world.gather(out.buffer, count, type, in.buffer, count, type, root);
    } else {
      world.allGather(out.buffer, count, type, in.buffer, count, type);
    }
    if (benchmark == Benchmark.ALLGATHER || rank == root) {
      expectBlocks(number);
    }
  }

  private void scatter(long number, int root) throws MPIException {
    if (rank == root) {
      writeBlocks(number);
    }
    world.scatter(out.buffer, count, type, in.buffer, count, type, root);
    expect(in, 0, number + rank);
  }

  private void allToAll(long number) throws MPIException {
    writeBlocks(number + rank);
    world.allToAll(out.buffer, count, type, in.buffer, count, type);
    expectBlocks(number + rank);
  }

  private void reduceScatter(long number) throws MPIException {
    writeBlocks(number + rank);
    world.reduceScatterBlock(out.buffer, in.buffer, count, type, MPI.SUM);
    expectSum(number + rank, ranks);
  }

  private void reduce(long number, int root) throws MPIException {
    write(out, 0, number + rank);
    switch (benchmark) {
      case REDUCE -> world.reduce(out.buffer, in.buffer, count, type, MPI.SUM, root);
      case SCAN -> world.scan(out.buffer, in.buffer, count, type, MPI.SUM);
      case IALLREDUCE -> world.iAllReduce(out.buffer, in.buffer, count, type, MPI.SUM).waitFor();
      default -> world.allReduce(out.buffer, in.buffer, count, type, MPI.SUM);
    }
    if (benchmark != Benchmark.REDUCE || rank == root) {
      expectSum(number, benchmark == Benchmark.SCAN ? rank + 1 : ranks);
    }
  }

  private void writeBlocks(long first) {
    for (int block = 0; block < ranks; block++) {
      write(out, block, first + block);
    }
  }

  private void expectBlocks(long first) {
    for (int block = 0; block < ranks; block++) {
      expect(in, block, first + block);
    }
  }

  private void expectSum(long first, long terms) {
    expect(in, 0, first * terms + terms * (terms - 1) / 2, terms);
  }
}
