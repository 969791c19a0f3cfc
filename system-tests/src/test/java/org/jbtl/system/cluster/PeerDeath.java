package org.jbtl.system.cluster;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * Rank 0 starts operations that rank 1 never answers, and on cue rank 1 meets its end. Arguments:
 * the {@link End}, whether errors return, and the cue.
 */
final class PeerDeath {
  enum End {
    /** The test kills the rank, or cuts the link to it. */
    INFLICTED,
    EXIT_WITHOUT_FINALIZE,
    UNCAUGHT_EXCEPTION
  }

  static final String[] OPERATIONS = {
    "receive", "synchronous send", "long send", "barrier", "later send"
  };

  private PeerDeath() {}

  public static void main(String[] args) throws MPIException, InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    if (Boolean.parseBoolean(args[1])) {
      world.setErrhandler(MPI.ERRORS_RETURN);
    }
    world.barrier();
    if (world.getRank() == 0) {
      survive(world);
      return;
    }
    System.out.println("rank 1 is ready");
    new Cue(args[2]).await();
    switch (End.valueOf(args[0])) {
      case INFLICTED -> Thread.sleep(Long.MAX_VALUE);
      case EXIT_WITHOUT_FINALIZE -> System.exit(0);
      case UNCAUGHT_EXCEPTION -> throw new IllegalStateException("a bug in rank 1");
    }
  }

  private static void survive(Intracomm world) throws MPIException {
    ByteBuffer big = MPI.newByteBuffer(16 << 20);
    Map<String, Request> pending = new LinkedHashMap<>();
    pending.put(OPERATIONS[0], world.iRecv(MPI.newByteBuffer(8), 8, MPI.BYTE, 1, 1));
    pending.put(OPERATIONS[1], world.isSend(big, 8, MPI.BYTE, 1, 2));
    pending.put(OPERATIONS[2], world.iSend(big, big.capacity(), MPI.BYTE, 1, 3));
    pending.put(OPERATIONS[3], world.iBarrier());
    System.out.println("rank 0 is ready");
    for (String operation : OPERATIONS) {
      try {
        if (pending.containsKey(operation)) {
          pending.get(operation).waitFor();
        } else {
          world.send(big, 8, MPI.BYTE, 1, 4);
        }
      } catch (MPIException e) {
        System.out.println(operation + " threw: " + e.getMessage());
      }
    }
    System.out.println("rank 0 goes on");
    try {
      MPI.Finalize();
    } catch (MPIException e) {
      System.out.println("Finalize threw: " + e.getMessage());
    }
  }
}
