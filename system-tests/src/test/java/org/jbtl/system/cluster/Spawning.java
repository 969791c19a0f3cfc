package org.jbtl.system.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Spawns itself, round after round. Arguments: the rounds, and whether rank 0 then fails. */
final class Spawning {
  private Spawning() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intercomm parent = Intercomm.getParent();
    if (parent.isNull()) {
      spawn(Integer.parseInt(args[0]), Boolean.parseBoolean(args[1]));
    } else {
      System.out.println(
          "child "
              + MPI.COMM_WORLD.getRank()
              + " of program "
              + MPI.COMM_WORLD.getAttr(MPI.APPNUM)
              + " has "
              + List.of(args)
              + " and is process "
              + ProcessHandle.current().pid());
      sum(parent, true);
      if (args[0].equals("stay")) {
        Thread.sleep(Long.MAX_VALUE);
      }
      parent.disconnect();
      if (!Intercomm.getParent().isNull()) {
        throw new AssertionError("the parent is still there");
      }
    }
    MPI.Finalize();
  }

  private static void spawn(int rounds, boolean failing) throws Exception {
    for (int round = 1; round <= rounds; round++) {
      int[] codes = {-1, -1};
      String[][] arguments = {child(failing ? "stay" : "a b"), child("c")};
      Intercomm children =
          MPI.COMM_WORLD.spawnMultiple(
              new String[] {"java", "java"},
              arguments,
              new int[] {1, 1},
              new Info[] {MPI.INFO_NULL, MPI.INFO_NULL},
              0,
              codes);
      int size = sum(children, false);
      if (failing) {
        throw new IllegalStateException("a bug in the parent");
      }
      children.disconnect();
      if (MPI.COMM_WORLD.getRank() == 0 && (round == rounds || round % 20 == 0)) {
        System.gc();
        System.out.println(
            "round "
                + round
                + " of "
                + size
                + " ranks, codes "
                + Arrays.toString(codes)
                + ": "
                + new java.io.File("/proc/self/fd").list().length
                + " descriptors, "
                + Thread.getAllStackTraces().size()
                + " threads, "
                + (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) / 1024
                + " KiB of heap, "
                + Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmRSS"))
                    .toList());
      }
    }
  }

  /** Its class path lacks the library. */
  private static String[] child(String argument) {
    String own = Spawning.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    return new String[] {
      "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", own, Spawning.class.getName(), argument
    };
  }

  private static int sum(Intercomm sides, boolean last) throws MPIException {
    Intracomm all = sides.merge(last);
    int[] count = {1};
    all.allReduce(count, 1, MPI.INT, MPI.SUM);
    all.free();
    return count[0];
  }
}
