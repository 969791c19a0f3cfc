package org.jbtl.system.soak;

import static org.jbtl.system.soak.Checks.check;

import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * A rank of a random MPI program that checks itself. Every rank draws the same plan, so each knows
 * what a sequential run of all of them would give. Arguments: seconds, seed.
 */
final class RandomProgram {
  static final String VERDICT = "agrees with the model";
  static final String FAULT = "differs from the model";

  private static final int LEAST_STEPS = 30;

  private final SplittableRandom plan;
  private final SplittableRandom own;
  private final Intracomm world = MPI.COMM_WORLD;
  private Intracomm comm;
  private int steps;

  private RandomProgram(int seed) throws MPIException {
    world.setErrhandler(MPI.ERRORS_RETURN);
    plan = new SplittableRandom(seed);
    own = new SplittableRandom(seed * 1000L + world.getRank());
    comm = world.dup();
  }

  public static void main(String[] args) throws MPIException {
    int seed = Integer.parseInt(args[1]);
    if (seed % 2 == 1) {
      interruptAtRandom(Thread.currentThread(), seed);
    }
    MPI.InitThread(args, seed % 4 < 2 ? MPI.THREAD_SINGLE : MPI.THREAD_MULTIPLE);
    RandomProgram program = new RandomProgram(seed);
    int rank = MPI.COMM_WORLD.getRank();
    try {
      program.runFor(Integer.parseInt(args[0]));
      program.loseARank();
      program.leave();
    } catch (MPIException | RuntimeException | AssertionError e) {
      System.out.println("rank " + rank + " " + FAULT + " in step " + program.steps);
      e.printStackTrace(System.out);
      Runtime.getRuntime().halt(1);
    }
    System.out.println("rank " + rank + " " + VERDICT + " after " + program.steps + " steps");
  }

  private void runFor(int seconds) throws MPIException {
    double end = MPI.wtime() + seconds;
    for (boolean[] more = {true}; more[0]; steps++) {
      boolean interrupted = own.nextInt(8) == 0;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      switch (plan.nextInt(10)) {
        case 0, 1, 2, 3 -> new MessageModel(comm, world, plan, own).run();
        case 4, 5, 6 -> new CollectiveModel(comm, plan, own).run();
        case 7, 8 -> new WindowModel(comm, plan, own).run();
        default -> renumber();
      }
      check(Thread.interrupted() || !interrupted, "the interrupt was lost");
      more[0] = steps < LEAST_STEPS || MPI.wtime() < end;
      world.allReduce(more, 1, MPI.BOOLEAN, MPI.LAND); // also keeps the steps' messages apart
    }
  }

  /** Replaces the communicator by one with the ranks in another order, unless one rank errs. */
  private void renumber() throws MPIException {
    int shift = plan.nextInt(comm.getSize());
    int culprit = plan.nextInt(4 * comm.getSize());
    int next = (comm.getRank() + shift) % comm.getSize();
    try {
      Intracomm renumbered = comm.split(comm.getRank() == culprit ? -7 : 0, next);
      check(culprit >= comm.getSize(), "a split went ahead without one rank");
      check(renumbered.getRank() == next, "the split gave another rank");
      comm.free();
      comm = renumbered;
    } catch (MPIException e) {
      if (culprit >= comm.getSize()) {
        throw e;
      }
    }
  }

  /** The others' collectives give their own data or an error, and their messages still arrive. */
  private void loseARank() throws MPIException {
    int size = comm.getSize();
    if (size == 1) {
      return;
    }
    int victim = plan.nextInt(size);
    new CollectiveModel(comm, plan, own).runWhileLosing(victim);
    int me = comm.getRank();
    int right = (me + ((me + 1) % size == victim ? 2 : 1)) % size;
    int left = Math.floorMod(me - (Math.floorMod(me - 1, size) == victim ? 2 : 1), size);
    for (int round = 0; round < 50; round++) {
      int count = Ints.drawCount(plan);
      Ints received = Ints.blank(own, count);
      comm.sendRecv(
          Ints.of(own, round * size + me, count).buffer(),
          count,
          MPI.INT,
          right,
          0,
          received.buffer(),
          count,
          MPI.INT,
          left,
          0);
      received.expect(round * size + left, count);
    }
  }

  private void leave() throws MPIException {
    boolean alone = comm.getSize() == 1;
    try {
      MPI.Finalize();
      check(alone, "Finalize went ahead without the lost rank");
    } catch (MPIException e) {
      if (alone) {
        throw e;
      }
    }
  }

  private static void interruptAtRandom(Thread target, int seed) {
    SplittableRandom pauses = new SplittableRandom(seed);
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (target.isAlive()) {
                LockSupport.parkNanos(pauses.nextInt(40_000_000));
                target.interrupt();
              }
            });
  }
}
