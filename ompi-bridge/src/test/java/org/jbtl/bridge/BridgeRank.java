package org.jbtl.bridge;

import java.util.Arrays;
import java.util.List;
import mpi.Comm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Endpoint;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;

/** One rank of a program that uses MPI and the bridge together. It prints what it sees. */
final class BridgeRank {
  private static final int TAG = 3;

  private BridgeRank() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    if (args.length > 0) {
      if (world.getRank() == 1) {
        new CommBootstrap(world).abort(Integer.parseInt(args[0]), "as the test asked");
      }
      world.barrier();
    }
    say("runs on " + MPI.class.getProtectionDomain().getCodeSource().getLocation().getPath());
    gather(world);
    try (Btl btl = OmpiBridge.open(world)) {
      ring("world", btl, world);
    }
    Intracomm reversed = world.split(world.getRank() % 2, -world.getRank());
    try (Btl btl = OmpiBridge.open(reversed, Parameters.defaults().with("btl", "self,tcp"))) {
      ring("half", btl, reversed);
    }
    Intercomm across = world.createIntercomm(reversed, 0, world.getRank() % 2 == 0 ? 3 : 2, 0);
    for (Comm unfit : List.of(across, world.split(MPI.UNDEFINED, 0))) {
      try {
        OmpiBridge.open(unfit).close();
      } catch (IllegalArgumentException e) {
        say("is told: " + e.getMessage());
      }
    }
    MPI.Finalize();
  }

  private static void gather(Intracomm world) throws MPIException {
    try (Bootstrap bootstrap = new CommBootstrap(world)) {
      byte[] mine = new byte[bootstrap.rank()];
      Arrays.fill(mine, (byte) bootstrap.rank());
      say("gathers " + Arrays.deepToString(bootstrap.allGather(mine).toArray()));
      say("gathers " + Arrays.deepToString(bootstrap.allGather(new byte[0]).toArray()));
    }
  }

  /** Passes each rank's number in the world to the next rank of {@code comm}. */
  private static void ring(String name, Btl btl, Intracomm comm) throws MPIException {
    int[] heard = {-1};
    btl.onMessage(TAG, (from, message) -> heard[0] = message.getInt(0));
    Endpoint next = btl.endpoint((btl.rank() + 1) % btl.size());
    Span word = Span.of(new int[] {MPI.COMM_WORLD.getRank()});
    btl.await(() -> next.sendInline(TAG, word));
    btl.await(() -> heard[0] >= 0);
    comm.barrier();
    say(
        "is "
            + btl.rank()
            + " of the "
            + name
            + ", and hears "
            + heard[0]
            + " over "
            + next.module().name());
  }

  private static void say(String what) throws MPIException {
    System.out.println("rank " + MPI.COMM_WORLD.getRank() + " " + what);
  }
}
