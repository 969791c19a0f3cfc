package org.jbtl.system.cluster;

import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * Rank 0 sends as many small messages as the argument says. Rank 1 keeps MPI running, but receives
 * none of them until rank 0 reports that it is being held up.
 */
final class Flood {
  private static final int FLOOD = 1;
  private static final int HELD_UP = 2;
  private static final int WINDOW = 100;
  private static final long STALL_NANOS = 500_000_000;

  private Flood() {}

  public static void main(String[] args) throws MPIException, IOException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    world.barrier();
    if (rank == 0) {
      send(world, Integer.parseInt(args[0]));
    } else {
      receive(world, Integer.parseInt(args[0]));
    }
    MPI.Finalize();
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("VmHWM:")) {
        System.out.println("rank " + rank + " peaked at " + line.replaceAll("\\D", "") + " KiB");
      }
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // the sender may need this processor
  private static void send(Intracomm world, int count) throws MPIException {
    IntBuffer[] slots = new IntBuffer[WINDOW];
    Arrays.setAll(slots, i -> MPI.newIntBuffer(1));
    Request[] requests = new Request[WINDOW];
    boolean reported = false;
    for (int sent = 0; sent < count; sent += WINDOW) {
      for (int i = 0; i < WINDOW; i++) {
        requests[i] = world.iSend(slots[i].put(0, sent + i), 1, MPI.INT, 1, FLOOD);
      }
      for (long since = System.nanoTime();
          !reported && !Request.testAll(requests);
          Thread.yield()) {
        if (System.nanoTime() - since > STALL_NANOS) {
          System.out.println("held up after " + sent);
          world.send(new int[1], 1, MPI.INT, 1, HELD_UP);
          reported = true;
        }
      }
      Request.waitAll(requests);
    }
    if (!reported) {
      throw new AssertionError("nothing held the sender up");
    }
  }

  private static void receive(Intracomm world, int count) throws MPIException {
    int[] word = new int[1];
    world.recv(word, 1, MPI.INT, 0, HELD_UP);
    for (int i = 0; i < count; i++) {
      world.recv(word, 1, MPI.INT, 0, FLOOD);
      if (word[0] != i) {
        throw new AssertionError("message " + word[0] + " came in place of " + i);
      }
    }
    System.out.println("received " + count + " in order");
  }
}
