package org.jbtl.system.soak;

import static org.jbtl.system.soak.Checks.check;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/**
 * Rank 0 finishes one thing after another while rank 1 is outside MPI, waiting at the launcher for
 * rank 0 to be done. Without progress in the background the job hangs.
 */
final class Absent {
  static final String VERDICT = "needed no call of its peer";
  private static final int LONG = 300_000;
  private static final Intracomm WORLD = MPI.COMM_WORLD;

  private Absent() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    int rank = WORLD.getRank();
    passiveTarget(rank, new int[4]);
    passiveTarget(rank, ByteBuffer.allocateDirect(16));
    cancel(rank);
    shortSends(rank);
    longTransfers(rank);
    file(rank);
    MPI.Finalize();
    System.out.println("rank " + rank + " " + VERDICT);
  }

  private static void passiveTarget(int rank, Object memory) throws MPIException {
    Win win = new Win(memory, 4, 1, MPI.INFO_NULL, WORLD);
    if (rank == 0) {
      int[] seen = {0};
      win.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
      win.accumulate(new int[] {5}, 1, MPI.INT, 1, 0, 1, MPI.INT, MPI.SUM);
      win.flush(1);
      win.get(seen, 1, MPI.INT, 1, 0, 1, MPI.INT);
      win.unlock(1);
      check(seen[0] == 5, "the accumulate is lost");
    }
    meetOutside();
    win.free();
  }

  /**
   * The target has made enough calls to own its lock, and has then slept for long enough to be
   * armed.
   */
  private static void cancel(int rank) throws Exception {
    for (int i = 0; i < 1000; i++) {
      WORLD.iProbe(0, 0);
    }
    WORLD.barrier();
    if (rank == 0) {
      Thread.sleep(100);
      Request send = WORLD.isSend(new int[1], 1, MPI.INT, 1, 0);
      send.cancel();
      check(send.waitStatus().isCancelled(), "the send was not cancelled");
    }
    meetOutside();
  }

  /** Here the sender is away; and then a probe finds the last of many messages at once. */
  private static void shortSends(int rank) throws Exception {
    int count = 300;
    Request[] sends = new Request[2 * count];
    for (int i = 0; i < count; i++) {
      if (rank == 1) {
        sends[i] = WORLD.iSend(new int[1], 1, MPI.INT, 0, i);
      } else {
        WORLD.recv(new int[1], 1, MPI.INT, 1, i);
      }
    }
    meetOutside();
    if (rank == 1) {
      for (int i = 0; i < count; i++) {
        sends[count + i] = WORLD.iSend(new int[1], 1, MPI.INT, 0, i);
      }
      Request.waitAll(sends);
      // This cancel follows those messages, so its answer shows that they have arrived.
      Request behind = WORLD.isSend(new int[1], 1, MPI.INT, 0, count);
      behind.cancel();
      behind.waitFor();
    }
    meetOutside();
    for (int i = count - 1; rank == 0 && i >= 0; i--) {
      check(WORLD.iProbe(1, i) != null, "message " + i + " is not found");
      WORLD.recv(new int[1], 1, MPI.INT, 1, i);
    }
  }

  /** Both ranks are away, and watch their own buffers. */
  private static void longTransfers(int rank) throws Exception {
    IntBuffer out = MPI.newIntBuffer(LONG).put(LONG - 1, 21);
    IntBuffer in = ByteBuffer.allocateDirect(4 * LONG).order(ByteOrder.nativeOrder()).asIntBuffer();
    IntBuffer sum = MPI.newIntBuffer(LONG);
    Request[] requests = {
      WORLD.iRecv(in, LONG, MPI.INT, 1 - rank, 0),
      WORLD.iSend(out, LONG, MPI.INT, 1 - rank, 0),
      WORLD.iAllReduce(out, sum, LONG, MPI.INT, MPI.SUM)
    };
    while (in.get(LONG - 1) != 21 || sum.get(LONG - 1) != 42) {
      Thread.sleep(1);
    }
    meetOutside();
    Request.waitAll(requests);
  }

  /** Rank 0, which keeps the shared pointer, is away. */
  private static void file(int rank) throws Exception {
    Path path = Path.of(System.getenv("SCRATCH_FILE"));
    File file = new File(WORLD, path.toString(), MPI.MODE_CREATE | MPI.MODE_RDWR);
    Request write = MPI.REQUEST_NULL;
    if (rank == 1) {
      file.writeShared(new int[1], 1, MPI.INT);
      write = file.iWriteShared(new int[LONG], LONG, MPI.INT);
      while (Files.size(path) < 4 * (LONG + 1)) {
        Thread.sleep(1);
      }
    }
    meetOutside();
    write.waitFor();
    file.close();
  }

  private static void meetOutside() throws MPIException {
    MPI.btl().bootstrap().allGather(new byte[0]);
  }
}
