package org.jbtl.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jbtl.cli.bench.Case;

/**
 * Cases that one job runs in turn, as a program would.
 *
 * @param rows benchmarks, kinds of buffer and classes of size, which stand for all their
 *     combinations
 */
record Group(String name, int ranks, List<String> rows) {
  private static final String SIZES = "tiny,small,medium,large";
  private static final String COLLECTIVES =
      "bcast,reduce,allreduce,gather,scatter,allgather,alltoall";

  static final List<Group> ALL =
      List.of(
          new Group(
              "p2p",
              2,
              List.of(
                  "latency array,pooled,direct " + SIZES,
                  "ssend,bsend,anysource,probe,column array tiny,medium",
                  "sendrecv array " + SIZES,
                  "halo,rate pooled " + SIZES,
                  "persistent,posted,unexpected pooled tiny,medium")),
          new Group(
              "collectives",
              2,
              List.of(
                  "barrier,split array one",
                  COLLECTIVES + " array " + SIZES,
                  "scan,reducescatter array tiny,medium",
                  "iallreduce pooled tiny,medium,large")),
          new Group(
              "windows",
              2,
              List.of(
                  "fetchop pooled one",
                  "put,get,accumulate,lock,fence pooled tiny,medium",
                  "file array medium,large")),
          new Group(
              "threads",
              2,
              List.of("latency,allreduce array tiny,medium", "halo,rate pooled tiny")),
          new Group(
              "crowd",
              6,
              List.of(
                  "barrier array one",
                  COLLECTIVES + " array tiny,medium",
                  "allreduce,bcast array large",
                  "halo pooled small")),
          new Group(
              "tcp",
              2,
              List.of(
                  "latency,allreduce array " + SIZES,
                  "halo,rate pooled tiny,medium",
                  "bcast,alltoall array medium",
                  "fetchop pooled one",
                  "put,get,accumulate,fence pooled small")),
          new Group("efa", 2, List.of("latency pooled one," + SIZES + ",huge")));

  /**
   * Returns the cases, with sizes drawn from their classes so that no one size can be tuned for.
   */
  List<Case> cases(long seed) {
    Random random = new Random(seed);
    List<Case> cases = new ArrayList<>();
    for (String row : rows) {
      String[] columns = row.split(" ", -1);
      for (String benchmark : columns[0].split(",", -1)) {
        for (String size : columns[2].split(",", -1)) {
          int unit = benchmark.equals("file") ? 64 : Double.BYTES;
          int bytes = draw(size, random) / unit * unit;
          for (String kind : columns[1].split(",", -1)) {
            cases.add(Case.parse(benchmark + "-" + kind + "-" + bytes));
          }
        }
      }
    }
    return cases;
  }

  private static int draw(String size, Random random) {
    int least =
        switch (size) {
          case "small" -> 256;
          case "medium" -> 8 << 10;
          case "large" -> 256 << 10;
          case "huge" -> 4 << 20;
          default -> 8;
        };
    return size.equals("one") || size.equals("huge")
        ? least
        : (int) (least * Math.pow(8, random.nextDouble()));
  }
}
