package org.jbtl.examples;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Counts primes on a farm that outlives its workers. When one dies, the others shrink their
 * communicator and spawn a replacement, and its task is done again.
 *
 * <p>Argument: the number of tasks (default 200). Run it with {@code --keep-going}, and {@code kill
 * -9} a worker.
 */
public final class TaskFarm {
  private static final int NUMBERS_PER_TASK = 100_000;
  private static final int NO_TASK = -1;

  private final int workers;
  private final long[] primes;
  private final BitSet done = new BitSet();

  private TaskFarm(int workers, int tasks) {
    this.workers = workers;
    primes = new long[tasks];
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    Intercomm parent = Intercomm.getParent();
    Intracomm team = parent.isNull() ? MPI.COMM_WORLD.dup() : join(parent, true);
    TaskFarm farm =
        new TaskFarm(team.getSize() - 1, args.length > 0 ? Integer.parseInt(args[0]) : 200);
    if (farm.workers == 0) {
      System.err.println("TaskFarm needs a master and at least one worker");
      team.abort(2);
    }
    while (!farm.runOn(team)) {
      team = farm.repair(team);
    }
    if (team.getRank() == 0) {
      System.out.println(
          Arrays.stream(farm.primes).sum()
              + " primes below "
              + (long) farm.primes.length * NUMBERS_PER_TASK);
    }
    MPI.Finalize();
  }

  /** Returns whether all tasks are done; every survivor gets the same answer. */
  private boolean runOn(Intracomm team) throws MPIException {
    try {
      if (team.getRank() == 0) {
        handOutTasks(team);
      } else {
        work(team);
      }
    } catch (MPIException failure) {
      team.revoke(); // frees the ranks that wait for this one
    }
    try {
      return team.agree(team.getRank() > 0 || done.cardinality() == primes.length ? 1 : 0) == 1;
    } catch (MPIException failure) {
      return false;
    }
  }

  private void handOutTasks(Intracomm team) throws MPIException {
    int next = done.nextClearBit(0);
    long[] report = new long[2];
    for (int busy = team.getSize() - 1; busy > 0; ) {
      int worker = team.recv(report, 2, MPI.LONG, MPI.ANY_SOURCE, 0).getSource();
      if (report[0] != NO_TASK) {
        primes[(int) report[0]] = report[1];
        done.set((int) report[0]);
      }
      int task = next < primes.length ? next : NO_TASK;
      team.send(new int[] {task}, 1, MPI.INT, worker, 0);
      next = done.nextClearBit(next + 1);
      busy -= task == NO_TASK ? 1 : 0;
    }
  }

  private static void work(Intracomm team) throws MPIException {
    System.out.println("worker " + team.getRank() + " is process " + ProcessHandle.current().pid());
    int[] task = {NO_TASK};
    do {
      team.send(
          new long[] {task[0], task[0] == NO_TASK ? 0 : countPrimes(task[0])}, 2, MPI.LONG, 0, 0);
      team.recv(task, 1, MPI.INT, 0, 0);
    } while (task[0] != NO_TASK);
  }

  private Intracomm repair(Intracomm team) throws MPIException {
    Intracomm survivors = team.shrink();
    if (Group.translateRanks(survivors.getGroup(), new int[] {0}, team.getGroup())[0] != 0) {
      survivors.abort(1); // the results have gone with the master
    }
    team.free();
    int missing = workers + 1 - survivors.getSize();
    if (missing == 0) {
      return survivors;
    }
    if (survivors.getRank() == 0) {
      System.out.println("replacing " + missing + " of " + workers + " workers");
    }
    Intracomm whole =
        join(
            survivors.spawn(
                "java", new String[] {TaskFarm.class.getName()}, missing, MPI.INFO_NULL, 0, null),
            false);
    survivors.free();
    return whole;
  }

  private static Intracomm join(Intercomm sides, boolean last) throws MPIException {
    Intracomm all = sides.merge(last);
    all.setErrhandler(MPI.ERRORS_RETURN);
    sides.free();
    return all;
  }

  private static long countPrimes(int task) {
    return LongStream.range((long) task * NUMBERS_PER_TASK, (task + 1L) * NUMBERS_PER_TASK)
        .filter(TaskFarm::isPrime)
        .count();
  }

  private static boolean isPrime(long number) {
    for (long divisor = 2; divisor * divisor <= number; divisor++) {
      if (number % divisor == 0) {
        return false;
      }
    }
    return number > 1;
  }
}
