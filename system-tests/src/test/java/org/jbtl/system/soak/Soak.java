package org.jbtl.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Mixes every kind of traffic from several threads, in epochs, and checks that what the process
 * holds stops growing. Arguments: seconds and seed.
 */
public final class Soak {
  private static final int THREADS = 3;

  private Soak() {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    double seconds = Double.parseDouble(args[0]);
    double start = MPI.wtime();
    Footprint settled = null;
    int epochs = 0;
    for (double[] elapsed = {0}; elapsed[0] < seconds || epochs < 2; ) {
      runEpoch(Long.parseLong(args[1]) * 1_000_003 + epochs++);
      elapsed[0] = MPI.wtime() - start;
      MPI.COMM_WORLD.bcast(elapsed, 1, MPI.DOUBLE, 0);
      // By then the pools are full and the code is compiled.
      if (settled == null && elapsed[0] >= seconds / 3) {
        settled = Footprint.now();
        start = MPI.wtime() - elapsed[0]; // measuring is not soaking
      }
    }
    Footprint end = Footprint.now();
    String transport =
        MPI.btl()
            .endpoint((MPI.COMM_WORLD.getRank() + 1) % MPI.COMM_WORLD.getSize())
            .module()
            .name();
    System.out.println(epochs + " epochs over " + transport + ": from " + settled + " to " + end);
    end.checkFlatSince(settled);
    MPI.Finalize();
  }

  private static void runEpoch(long seed) throws Exception {
    List<FutureTask<Void>> workers = new ArrayList<>();
    // A communicator freed early leaves its worker to the next, and a later epoch would open one
    // more.
    CountDownLatch made = new CountDownLatch(THREADS);
    for (int i = 0; i < THREADS; i++) {
      Intracomm own = MPI.COMM_WORLD.dup();
      made.countDown();
      Traffic traffic = new Traffic(own, seed * THREADS + i);
      FutureTask<Void> worker =
          new FutureTask<>(
              () -> {
                try {
                  traffic.run();
                } catch (Throwable failure) {
                  // The other threads would wait for this one's partners for ever.
                  failure.printStackTrace();
                  own.abort(1);
                }
                made.await();
                own.free();
                return null;
              });
      (i == 0 ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(worker);
      workers.add(worker);
    }
    for (FutureTask<Void> worker : workers) {
      worker.get();
    }
  }
}
