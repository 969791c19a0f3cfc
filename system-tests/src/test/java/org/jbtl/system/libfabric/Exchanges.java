package org.jbtl.system.libfabric;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Takes each of the message layer's protocols around a ring, and checks what arrives. */
final class Exchanges {
  private static final int[] SIZES = {0, 8, 8176, 8177, 20_000, 70_000, 1 << 20};
  private static final int BURST = 600;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank;
  private final int next;
  private final int previous;

  private Exchanges() throws MPIException {
    rank = world.getRank();
    next = (rank + 1) % world.getSize();
    previous = (rank + world.getSize() - 1) % world.getSize();
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Exchanges exchanges = new Exchanges();
    for (int size : SIZES) {
      exchanges.passArrays(size);
      exchanges.passBuffers(size, true);
      exchanges.passBuffers(size, false);
    }
    exchanges.burst();
    exchanges.reduce();
    MPI.Finalize();
  }

  private void passArrays(int size) throws MPIException {
    byte[] in = new byte[size];
    world.sendRecv(pattern(rank, size), size, MPI.BYTE, next, 1, in, size, MPI.BYTE, previous, 1);
    check(Arrays.equals(in, pattern(previous, size)), "an array of " + size);
  }

  private void passBuffers(int size, boolean expected) throws MPIException {
    ByteBuffer out = MPI.newByteBuffer(size).put(0, pattern(rank, size));
    ByteBuffer in = ByteBuffer.allocateDirect(size);
    Request[] requests = new Request[2];
    if (expected) {
      requests[0] = world.iRecv(in, size, MPI.BYTE, previous, 2);
      world.barrier();
      requests[1] = world.iSend(out, size, MPI.BYTE, next, 2);
    } else {
      requests[0] = world.iSend(out, size, MPI.BYTE, next, 2);
      world.probe(previous, 2);
      requests[1] = world.iRecv(in, size, MPI.BYTE, previous, 2);
    }
    Request.waitAll(requests);
    check(in.equals(ByteBuffer.wrap(pattern(previous, size))), "a buffer of " + size);
  }

  /** Sends more than a window of messages before receiving any. */
  private void burst() throws MPIException {
    Request[] sends = new Request[BURST];
    for (int i = 0; i < BURST; i++) {
      sends[i] = world.iSend(MPI.newIntBuffer(1).put(0, i), 1, MPI.INT, next, 3);
    }
    int[] number = new int[1];
    for (int i = 0; i < BURST; i++) {
      world.recv(number, 1, MPI.INT, previous, 3);
      check(number[0] == i, "message " + i + " of a burst");
    }
    Request.waitAll(sends);
  }

  private void reduce() throws MPIException {
    double[] values = new double[50_000];
    Arrays.fill(values, rank + 1);
    world.allReduce(values, values.length, MPI.DOUBLE, MPI.SUM);
    System.out.println("rank " + rank + " has the sum " + (long) Arrays.stream(values).sum());
  }

  private static byte[] pattern(int sender, int size) {
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i++) {
      bytes[i] = (byte) (i % 251 + sender);
    }
    return bytes;
  }

  private static void check(boolean intact, String what) {
    if (!intact) {
      throw new AssertionError(what + " arrived damaged");
    }
  }
}
