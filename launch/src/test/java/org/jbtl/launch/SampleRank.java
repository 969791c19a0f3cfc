package org.jbtl.launch;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jbtl.bootstrap.Bootstrap;

/** A rank that behaves, or misbehaves, as its argument says, under any launcher. */
public final class SampleRank {
  public static final List<String> LIGHT_JVM =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");

  private static final int[] LENGTHS = {0, 1, 700, 40_000};

  private SampleRank() {}

  public static void main(String[] args) throws Exception {
    Bootstrap bootstrap = Bootstraps.detect();
    boolean last = bootstrap.rank() == bootstrap.size() - 1;
    gatherAndCheck(bootstrap);
    switch (args[0]) {
      case "gather" -> {
        provokeSegmentationFaults();
        System.out.println("rank " + bootstrap.rank() + " of " + bootstrap.size() + " is done");
        System.out.println(bootstrap.rank() + " runs program " + bootstrap.applicationNumber());
        bootstrap.close();
      }
      case "rejoin" -> {
        try (Bootstrap second = Bootstraps.detect()) {
          gatherAndCheck(second);
        }
        gatherAndCheck(bootstrap);
        bootstrap.close();
        try (Bootstrap again = Bootstraps.detect()) {
          gatherAndCheck(again);
        }
      }
      case "abort" -> {
        if (last) {
          bootstrap.abort(7, "the disk is full");
          Runtime.getRuntime().halt(7);
        }
        sleep();
      }
      case "vanish" -> {
        if (!last) {
          bootstrap.allGather(new byte[0]);
        }
      }
      case "throw" -> {
        if (last) {
          new Thread(SampleRank::sleep).start();
          throw new IllegalStateException("out of luck");
        }
        bootstrap.allGather(new byte[0]);
      }
      default -> {
        System.out.println("pid " + ProcessHandle.current().pid());
        sleep();
      }
    }
  }

  static void gatherAndCheck(Bootstrap bootstrap) {
    for (int length : LENGTHS) {
      List<byte[]> parts = bootstrap.allGather(part(bootstrap.rank(), length));
      for (int rank = 0; rank < bootstrap.size(); rank++) {
        if (parts.size() != bootstrap.size()
            || !Arrays.equals(parts.get(rank), part(rank, length))) {
          throw new AssertionError("wrong part of " + length + " bytes from rank " + rank);
        }
      }
    }
  }

  private static byte[] part(int rank, int length) {
    byte[] part = new byte[length * (rank + 1)];
    new Random(rank).nextBytes(part);
    return part;
  }

  /** The JVM finds null references and stack overflows by SIGSEGV, if it still handles that. */
  private static void provokeSegmentationFaults() {
    try {
      throw new AssertionError("no overflow at depth " + descend(0));
    } catch (StackOverflowError expected) {
      System.out.println("signals work");
    }
  }

  private static long descend(long depth) {
    return depth < 0 ? 0 : 1 + descend(depth + 1);
  }

  private static void sleep() {
    try {
      Thread.sleep(Duration.ofMinutes(2));
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
