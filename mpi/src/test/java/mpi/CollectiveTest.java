package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the models in {@link CollectivePropertyTest} cannot see. */
@Tag(RankProcesses.TAG)
class CollectiveTest {
  @ParameterizedTest
  @ValueSource(strings = {"always", "never"})
  void barriersHoldEveryRankAndSumsHaveTheSameBitsEverywhere(String star) {
    MpiJob.run(
        6,
        Map.of("coll_star", star, "coll_long_threshold", "8k"),
        () -> {
          int me = COMM_WORLD.getRank();
          Intracomm part = COMM_WORLD.split(me / 4, 0);
          Intercomm inter = COMM_WORLD.createIntercomm(part, 0, me < 4 ? 4 : 0, 0);
          for (int late = 0; late < 6; late++) {
            holdsUntilTheLastRankComes(COMM_WORLD, late);
            holdsUntilTheLastRankComes(inter, late);
          }
          for (int count : new int[] {1, 100, 1000, 5000}) {
            sumsAgree(count);
          }
          // With a message waiting, the sum of one number leaves its shortcut after the send.
          Request unread = COMM_WORLD.iSend(MPI.newIntBuffer(1), 1, INT, (me + 1) % 6, 9);
          COMM_WORLD.probe((me + 5) % 6, 9);
          sumsAgree(1);
          COMM_WORLD.recv(new int[1], 1, INT, (me + 5) % 6, 9);
          unread.waitFor();
        });
  }

  @Test
  void cornersOfTheCalls() {
    MpiJob.run(
        3,
        () -> {
          badArgumentsAreRefusedBeforeAnythingIsSent();
          blocksThatDoNotFitAreRefused();
          intercommunicatorsRefuseInPlaceForms();
          mismatchedCountsFailWithoutHanging();
          aFailingUserFunctionFailsEveryRank();
          oneArrayMayBeBothBuffers();
          pairsAndPredefinedOperationsReduce();
          reduceLocalKeepsOperandOrderAndGaps();
          requestsProgressInsideOtherCallsAndOutliveTheirHandles();
        });
  }

  @Test
  void reductionsOutgrowTheScratchThatIsKept() {
    MpiJob.run(
        2,
        () -> {
          long[] values = LongStream.range(0, 2_200_000).toArray();
          COMM_WORLD.exScan(values, values.length, MPI.LONG, SUM);
          COMM_WORLD.scan(values, values.length, MPI.LONG, SUM);
          int factor = COMM_WORLD.getRank() + 1;
          assertThat(
                  IntStream.range(0, values.length)
                      .filter(i -> values[i] != (long) factor * i)
                      .count())
              .isZero();
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void shortCollectivesAllocateNothingButRequests(int ranks) {
    MpiJob.run(
        ranks,
        () -> {
          double[] one = {1};
          double[] sum = new double[1];
          double[] all = new double[ranks];
          double[] swapped = new double[ranks];
          long blocking =
              leastAllocation(
                  () -> {
                    COMM_WORLD.barrier();
                    COMM_WORLD.allReduce(one, sum, 1, DOUBLE, SUM);
                    COMM_WORLD.allReduce(one, 1, DOUBLE, MPI.MAX);
                    COMM_WORLD.bcast(sum, 1, DOUBLE, 1);
                    COMM_WORLD.reduce(one, sum, 1, DOUBLE, SUM, 0);
                    COMM_WORLD.gather(one, 1, DOUBLE, all, 1, DOUBLE, 0);
                    COMM_WORLD.scatter(all, 1, DOUBLE, sum, 1, DOUBLE, 0);
                    COMM_WORLD.allGather(one, 1, DOUBLE, all, 1, DOUBLE);
                    COMM_WORLD.allToAll(all, 1, DOUBLE, swapped, 1, DOUBLE);
                    COMM_WORLD.reduceScatterBlock(all, sum, 1, DOUBLE, SUM);
                    COMM_WORLD.scan(one, sum, 1, DOUBLE, SUM);
                  });
          long nonblocking =
              leastAllocation(() -> COMM_WORLD.iAllReduce(one, sum, 1, DOUBLE, SUM).waitFor());
          assertThat(blocking).isZero();
          assertThat(nonblocking).isLessThanOrEqualTo(32);
        });
  }

  /** Returns the fewest bytes that one run allocates; pools grow during the first ones. */
  private static long leastAllocation(MpiJob.Program calls) throws Exception {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 50; i++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      calls.run();
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    return least;
  }

  /**
   * The late rank enters only after a word from each rank that has found the barrier unfinished.
   */
  private static void holdsUntilTheLastRankComes(Comm comm, int late) throws MPIException {
    if (COMM_WORLD.getRank() == late) {
      for (int others = 1; others < COMM_WORLD.getSize(); others++) {
        COMM_WORLD.recv(null, 0, INT, MPI.ANY_SOURCE, late);
      }
      comm.iBarrier().waitFor();
      return;
    }
    Request barrier = comm.iBarrier();
    for (int i = 0; i < 20; i++) {
      assertThat(barrier.test()).isFalse();
    }
    COMM_WORLD.send(null, 0, INT, late, late);
    barrier.waitFor();
  }

  private static void sumsAgree(int count) throws MPIException {
    double[] mine = terms(COMM_WORLD.getRank(), count);
    double[] sum = new double[count];
    COMM_WORLD.allReduce(mine, sum, count, DOUBLE, SUM);
    double[] first = sum.clone();
    COMM_WORLD.bcast(first, count, DOUBLE, 0);
    assertThat(sum).isEqualTo(first);
    Intracomm host = COMM_WORLD.splitType(Comm.TYPE_SHARED, 0, null);
    if (count < 1024 && host.getSize() == 6) {
      double[][] t = IntStream.range(0, 6).mapToObj(r -> terms(r, count)).toArray(double[][]::new);
      Arrays.setAll(first, i -> ((t[0][i] + t[1][i]) + (t[2][i] + t[3][i])) + (t[4][i] + t[5][i]));
      assertThat(sum).as("the star and the doubling group alike").isEqualTo(first);
    }
  }

  private static double[] terms(int rank, int count) {
    return new Random(rank).doubles(count, -20, 20).map(x -> x * Math.exp(x)).toArray();
  }

  /** One rank alone makes the bad calls, and the next collectives are none the worse. */
  private static void badArgumentsAreRefusedBeforeAnythingIsSent() throws MPIException {
    int[] in = {1, 2, 3};
    int[] out = {7, 7, 7};
    int[] ones = {1, 1, 1};
    int[] steps = {0, 1, 2};
    Datatype uncommitted = Datatype.createContiguous(1, INT);
    raises(MPI.ERR_ROOT, () -> COMM_WORLD.bcast(in, 1, INT, 3));
    raises(MPI.ERR_ROOT, () -> COMM_WORLD.iGather(in, 1, INT, MPI.ROOT));
    raises(MPI.ERR_ROOT, () -> COMM_WORLD.reduce(in, out, 1, INT, SUM, MPI.PROC_NULL));
    raises(MPI.ERR_COUNT, () -> COMM_WORLD.iAllReduce(in, out, -1, INT, SUM));
    raises(MPI.ERR_COUNT, () -> COMM_WORLD.allToAll(in, -1, INT, out, 1, INT));
    raises(MPI.ERR_COUNT, () -> COMM_WORLD.reduceScatter(in, out, new int[] {1, 1, -1}, INT, SUM));
    raises(MPI.ERR_COUNT, () -> COMM_WORLD.allGatherv(out, new int[2], steps, INT));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.allToAllv(in, ones, steps, INT, out, ones, null, INT));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.allToAllw(in, ones, steps, null, out, ones, steps, null));
    raises(
        MPI.ERR_ARG,
        () -> COMM_WORLD.gatherv(out, ones, steps, INT, (COMM_WORLD.getRank() + 1) % 3));
    raises(MPI.ERR_TYPE, () -> COMM_WORLD.bcast(in, 1, uncommitted, 1));
    raises(MPI.ERR_TYPE, () -> COMM_WORLD.allGather(in, 1, INT, out, 1, MPI.DATATYPE_NULL));
    raises(MPI.ERR_OP, () -> COMM_WORLD.allReduce(in, out, 1, MPI.FLOAT, MPI.BAND));
    raises(MPI.ERR_OP, () -> COMM_WORLD.scan(in, out, 1, INT, null));
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.allReduce(in, null, 1, INT, SUM));
    raises(
        MPI.ERR_BUFFER,
        () ->
            COMM_WORLD.bcast(
                IntBuffer.wrap(out).asReadOnlyBuffer(), 1, INT, (COMM_WORLD.getRank() + 1) % 3));
    raises(MPI.ERR_TOPOLOGY, () -> COMM_WORLD.neighborAllGather(in, 1, INT, out, 1, INT));
    assertThat(out).containsExactly(7, 7, 7);
    COMM_WORLD.iAllReduce(IntBuffer.wrap(in).asReadOnlyBuffer(), out, 3, INT, SUM).waitFor();
    assertThat(out).containsExactly(3, 6, 9);
    COMM_WORLD.allToAll(in, 1, INT, out, 1, INT);
    assertThat(out).containsOnly(COMM_WORLD.getRank() + 1);
  }

  private static void blocksThatDoNotFitAreRefused() {
    IntBuffer four = MPI.newIntBuffer(4);
    int[] many = new int[200];
    int[] ones = {1, 1, 1};
    assertThat(raises(MPI.ERR_BUFFER, () -> COMM_WORLD.bcast(four, 64, INT, 0)))
        .contains("count 64", "capacity is 4");
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.bcast(four, 1L << 40, INT, 0));
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.iAllGather(many, 2, INT, four, 2, INT));
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.allGatherv(four, ones, new int[] {0, 1, 4}, INT));
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.allGatherv(four, ones, new int[] {0, 1, -1}, INT));
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.reduceScatterBlock(four, many, 2, INT, SUM));
    raises(MPI.ERR_BUFFER, () -> COMM_WORLD.allToAll(many, Integer.MAX_VALUE, INT, many, 1, INT));
    raises(MPI.ERR_BUFFER, () -> Comm.reduceLocal(many, four, 5, INT, SUM));
  }

  private static void intercommunicatorsRefuseInPlaceForms() throws MPIException {
    int me = COMM_WORLD.getRank();
    Intercomm inter = COMM_WORLD.createIntercomm(COMM_WORLD.split(me / 2, 0), 0, me < 2 ? 2 : 0, 0);
    int[] data = new int[4];
    raises(MPI.ERR_ARG, () -> inter.allReduce(data, 1, INT, SUM));
    raises(MPI.ERR_ARG, () -> inter.allGather(data, 1, INT));
    raises(MPI.ERR_ARG, () -> inter.reduceScatterBlock(data, 1, INT, SUM));
    raises(MPI.ERR_ROOT, () -> inter.bcast(data, 1, INT, inter.getRemoteSize()));
  }

  private static void mismatchedCountsFailWithoutHanging() throws MPIException {
    int me = COMM_WORLD.getRank();
    int[] data = {me, me, me, me, me, me};
    if (me == 0) {
      COMM_WORLD.bcast(data, 2, INT, 0);
      raises(MPI.ERR_TRUNCATE, () -> COMM_WORLD.gather(new int[2], 2, INT, data, 1, INT, 0));
      assertThat(raises(MPI.ERR_COUNT, () -> COMM_WORLD.reduce(data, 2, INT, SUM, 0)))
          .contains("disagree");
    } else {
      raises(MPI.ERR_TRUNCATE, () -> COMM_WORLD.bcast(data, 1, INT, 0));
      assertThat(data[1]).isEqualTo(me);
      COMM_WORLD.gather(data, 1, INT, 0);
      COMM_WORLD.reduce(data, 1, INT, SUM, 0);
    }
    int[] roomy = new int[6];
    if (me == 0) {
      raises(MPI.ERR_COUNT, () -> COMM_WORLD.gather(new int[1], 1, INT, roomy, 2, INT, 0));
    } else {
      COMM_WORLD.gather(new int[1], 1, INT, roomy, 2, INT, 0);
    }
  }

  private static void aFailingUserFunctionFailsEveryRank() throws MPIException {
    boolean fails = COMM_WORLD.getRank() == 0;
    UserFunction function =
        new UserFunction() {
          @Override
          public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
            if (fails) {
              throw new IllegalStateException("out of order");
            }
          }
        };
    assertThat(
            raises(
                MPI.ERR_OTHER,
                () -> COMM_WORLD.allReduce(new int[1], 1, INT, new Op(function, true))))
        .contains(fails ? "out of order" : "rank 0 did not do its part");
    int[] count = {1};
    COMM_WORLD.allReduce(count, 1, INT, SUM);
    assertThat(count).containsExactly(3);
  }

  private static void oneArrayMayBeBothBuffers() throws MPIException {
    int me = COMM_WORLD.getRank();
    int[] data = {me, 10 + me, 20 + me};
    COMM_WORLD.allToAll(data, 1, INT, data, 1, INT);
    assertThat(data).containsExactly(10 * me, 10 * me + 1, 10 * me + 2);
    int[] ones = {1, 1, 1};
    COMM_WORLD.allToAllv(
        data, ones, new int[] {0, 1, 2}, INT, data, ones, new int[] {2, 1, 0}, INT);
    assertThat(data).containsExactly(20 + me, 10 + me, me);
    COMM_WORLD.allReduce(data, MPI.slice(data, 1), 2, INT, SUM);
    assertThat(data).containsExactly(20 + me, 63, 33);
    COMM_WORLD.allGather(data, 1, INT, data, 1, INT);
    assertThat(data).containsExactly(20, 21, 22);
  }

  private static void pairsAndPredefinedOperationsReduce() throws MPIException {
    int me = COMM_WORLD.getRank();
    ByteBuffer pairs = MPI.newByteBuffer(2 * 16);
    pairs
        .putDouble(0, me == 1 ? 9 : 1)
        .putInt(8, me)
        .putDouble(16, 5)
        .putInt(24, 10 - me)
        .putInt(12, me);
    COMM_WORLD.allReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
    assertThat(
            new double[] {
              pairs.getDouble(0),
              pairs.getInt(8),
              pairs.getDouble(16),
              pairs.getInt(24),
              pairs.getInt(12)
            })
        .containsExactly(9, 1, 5, 8, me);

    boolean[] flags = {me == 2, false};
    COMM_WORLD.allReduce(flags, 2, MPI.BOOLEAN, MPI.LOR);
    assertThat(flags).containsExactly(true, false);

    double[] imaginary = {0, me + 1};
    COMM_WORLD.allReduce(imaginary, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
    assertThat(imaginary[1]).isEqualTo(-6);

    Op[] ops = {
      MPI.MAX, MPI.MIN, SUM, MPI.PROD, MPI.LAND, MPI.BAND, MPI.LOR, MPI.BOR, MPI.LXOR, MPI.BXOR
    };
    short[] results = new short[ops.length];
    for (int i = 0; i < ops.length; i++) {
      COMM_WORLD.allReduce(
          new short[] {(short) (5 + me)}, MPI.slice(results, i), 1, MPI.SHORT, ops[i]);
    }
    assertThat(results).containsExactly(7, 5, 18, 210, 1, 4, 1, 7, 1, 4);
  }

  private static void reduceLocalKeepsOperandOrderAndGaps() throws MPIException {
    UserFunction subtract =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            ((int[]) inOut)[0] = ((int[]) in)[0] - ((int[]) inOut)[0];
            ((int[]) inOut)[2] = ((int[]) in)[2] - ((int[]) inOut)[2];
          }
        };
    Datatype gapped = Datatype.createVector(2, 1, 2, INT);
    gapped.commit();
    int[] inOut = {1, 2, 3};
    Comm.reduceLocal(new int[] {10, 20, 30}, inOut, 1, gapped, new Op(subtract, false));
    assertThat(inOut).containsExactly(9, 2, 27);
    Comm.reduceLocal(inOut, inOut, 2, INT, MPI.PROD);
    assertThat(inOut).containsExactly(81, 4, 27);
  }

  private static void requestsProgressInsideOtherCallsAndOutliveTheirHandles() throws MPIException {
    int me = COMM_WORLD.getRank();
    Intracomm copy = COMM_WORLD.dup();
    Datatype pair = Datatype.createContiguous(2, INT);
    pair.commit();
    int[] shared = {me, me};
    int[][] sums = new int[300][1];
    Request[] requests = new Request[sums.length + 1];
    requests[sums.length] = copy.iBcast(shared, 1, pair, 2);
    copy.iBarrier().free();
    for (int i = 0; i < sums.length; i++) {
      requests[i] = copy.iAllReduce(new int[] {i}, sums[i], 1, INT, SUM);
    }
    pair.free();
    copy.free();
    // Rank 0 forwards for the others while it waits for a message that they send only afterwards.
    if (me == 0) {
      COMM_WORLD.recv(null, 0, INT, 1, 0);
    }
    Request.waitAll(requests);
    if (me == 1) {
      COMM_WORLD.send(null, 0, INT, 0, 0);
    }
    assertThat(shared).containsExactly(2, 2);
    assertThat(IntStream.range(0, sums.length)).allMatch(i -> sums[i][0] == 3 * i);
  }
}
