package org.jbtl.system.cluster;

import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;

/** Works with all ranks while talking to few, and says how many sockets that took. */
final class Neighbours {
  private Neighbours() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD.dup();
    int rank = world.getRank();
    int size = world.getSize();
    int[] word = {rank};
    world.sendRecvReplace(word, 1, MPI.INT, (rank + size / 2) % size, 0, MPI.ANY_SOURCE, 0);
    IntBuffer memory = MPI.newIntBuffer(1);
    Win window = new Win(memory, 1, 1, MPI.INFO_NULL, world);
    window.lockAll(0);
    window.accumulate(word, 1, MPI.INT, (rank + 1) % size, 0, 1, MPI.INT, MPI.SUM);
    window.unlockAll();
    window.free();
    word[0] = memory.get(0);
    world.split(0, -rank).allReduce(word, 1, MPI.INT, MPI.SUM);
    long sockets;
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      sockets = descriptors.filter(Neighbours::isSocket).count();
    }
    System.out.println(
        "rank "
            + rank
            + " has sum "
            + word[0]
            + ", lazily: "
            + MPI.btl().job().isLazy()
            + ", with "
            + sockets
            + " sockets");
    MPI.Finalize();
  }

  private static boolean isSocket(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().startsWith("socket");
    } catch (IOException closed) {
      return false;
    }
  }
}
