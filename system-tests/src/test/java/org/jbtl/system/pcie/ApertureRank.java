package org.jbtl.system.pcie;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** The program of {@link ApertureJobTest}. */
public final class ApertureRank {
  private static final int[] SIZES = {0, 8, 41, 1024, 16384, 16385, 262144, 4194304};

  /** More than a FIFO holds. */
  private static final int FLOOD = 2000;

  private final Comm world = MPI.COMM_WORLD;
  private final int rank;
  private final int next;
  private final int previous;

  private ApertureRank() throws MPIException {
    rank = world.getRank();
    next = (rank + 1) % world.getSize();
    previous = (rank + world.getSize() - 1) % world.getSize();
  }

  public static void main(String[] arguments) throws MPIException {
    MPI.Init(arguments);
    ApertureRank self = new ApertureRank();
    self.flood();
    if (arguments[0].equals("crash")) {
      self.crash();
    }
    for (int size : SIZES) {
      self.passOn(size);
    }
    self.reduce();
    MPI.Finalize();
    System.out.println(self.rank + " ok");
  }

  private void flood() throws MPIException {
    Request[] sends = new Request[FLOOD];
    for (int i = 0; i < FLOOD; i++) {
      sends[i] = world.iSend(MPI.newIntBuffer(1).put(0, i), 1, MPI.INT, next, 1);
    }
    int[] number = new int[1];
    for (int i = 0; i < FLOOD; i++) {
      world.recv(number, 1, MPI.INT, previous, 1);
      check(number[0] == i, "the order of messages");
    }
    Request.waitAll(sends);
  }

  private void crash() throws MPIException {
    if (rank == 1) {
      Runtime.getRuntime().halt(3);
    }
    world.recv(new int[1], 1, MPI.INT, 1, 2);
  }

  private void passOn(int size) throws MPIException {
    ByteBuffer out = MPI.newByteBuffer(size).put(0, pattern(rank, size));
    byte[] in = new byte[size];
    world.sendRecv(out, size, MPI.BYTE, next, 3, in, size, MPI.BYTE, previous, 3);
    check(Arrays.equals(in, pattern(previous, size)), size + " bytes into an array");

    ByteBuffer back = ByteBuffer.allocateDirect(size);
    world.sendRecv(in, size, MPI.BYTE, previous, 4, back, size, MPI.BYTE, next, 4);
    check(back.equals(out), size + " bytes into a buffer");
  }

  private void reduce() throws MPIException {
    double[] terms = new double[100_000];
    double[] sums = new double[terms.length];
    Arrays.setAll(terms, i -> i + rank);
    world.allReduce(terms, sums, terms.length, MPI.DOUBLE, MPI.SUM);
    double ranks = world.getSize();
    for (int i = 0; i < sums.length; i++) {
      check(sums[i] == ranks * i + ranks * (ranks - 1) / 2, "a sum");
    }
  }

  private static byte[] pattern(int rank, int size) {
    byte[] bytes = new byte[size];
    new Random(rank).nextBytes(bytes);
    return bytes;
  }

  private static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError("wrong: " + what);
    }
  }
}
