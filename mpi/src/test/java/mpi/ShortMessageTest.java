package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Short messages have a way of their own, which must not show in what a program sees. */
class ShortMessageTest {
  @Test
  void aBlockingReceiveNeitherJumpsTheQueueNorTakesAnotherMessage() {
    MpiJob.run(
        2,
        () -> {
          Comm world = MPI.COMM_WORLD;
          Comm twin = world.dup();
          int[] data = new int[1];
          for (int i = 0; i < 400; i += 4) {
            if (world.getRank() == 1) {
              world.barrier();
              twin.send(new int[] {i}, 1, MPI.INT, 0, 1);
              world.send(new int[] {i + 1}, 1, MPI.INT, 0, 2);
              world.send(new int[] {i + 2}, 1, MPI.INT, 0, 1);
              world.send(new int[] {i + 3}, 1, MPI.INT, 0, 1);
              continue;
            }
            int[] early = new int[1];
            boolean postsEarly = i % 8 == 0;
            Request posted = postsEarly ? world.iRecv(early, 1L, MPI.INT, 1, 1) : null;
            world.barrier();
            if (postsEarly) {
              world.recv(data, 1, MPI.INT, 1, 1);
              posted.waitFor();
            } else {
              world.recv(early, 1, MPI.INT, 1, 1);
              world.recv(data, 1, MPI.INT, 1, 1);
            }
            assertThat(new int[] {early[0], data[0]}).containsExactly(i + 2, i + 3);
            assertThat(world.recv(data, 1, MPI.INT, 1, MPI.ANY_TAG).getTag()).isEqualTo(2);
            assertThat(data[0]).isEqualTo(i + 1);
            twin.recv(data, 1, MPI.INT, 1, 1);
            assertThat(data[0]).isEqualTo(i);
          }
        });
  }

  @Test
  void whatDoesNotFitIsReportedAsForAnyMessage() {
    MpiJob.run(
        2,
        () -> {
          Comm world = MPI.COMM_WORLD;
          world.barrier();
          if (world.getRank() == 1) {
            world.send(new int[] {1, 2, 3}, 3, MPI.INT, 0, 0);
            world.send(new byte[] {7, 7, 7, 7, 7}, 5, MPI.BYTE, 0, 0);
            world.barrier();
            world.send(new int[] {4, 5}, 2, MPI.INT, 0, 0);
            world.sSend(new int[] {6}, 1, MPI.INT, 0, 0);
            return;
          }
          int[] data = new int[3];
          raises(MPI.ERR_TRUNCATE, () -> world.recv(data, 2, MPI.INT, 1, 0));
          assertThat(data).containsExactly(1, 2, 0);
          assertThat(world.recv(data, 12, MPI.BYTE, 1, 0).getCount(MPI.BYTE)).isEqualTo(5);
          assertThat(data).containsExactly(0x07070707, 7, 0);

          Request tooShort = world.iRecv(data, 1L, MPI.INT, 1, 0);

          ByteBuffer last = MPI.newByteBuffer(4);
          Request synchronous = world.iRecv(last, 1, MPI.INT, 1, 0);
          world.barrier();
          raises(MPI.ERR_TRUNCATE, tooShort::waitFor);

          assertThat(synchronous.waitStatus().getCount(MPI.INT)).isOne();
          assertThat(new int[] {data[0], last.getInt(0)}).containsExactly(4, 6);
        });
  }

  @Test
  void messagesThatCameEarlyAreTakenInOrderAndGiveTheirCreditBack() {
    MpiJob.run(
        2,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int[] data = new int[300];
          // Far more than a window of credit in all, at lengths around that of the staging area.
          for (int round = 0; round < 3000; round++) {
            int count = 250 + round % 12;
            for (int tag = 0; tag < 3 && world.getRank() == 1; tag++) {
              Arrays.fill(data, 3 * round + tag);
              world.send(data, count, MPI.INT, 0, tag);
            }
            world.barrier();
            if (world.getRank() == 1) {
              continue;
            }
            for (int tag : new int[] {1, 0}) {
              Arrays.fill(data, -1);
              Status status = world.recv(data, data.length, MPI.INT, 1, tag == 0 ? MPI.ANY_TAG : 1);
              int sent = 3 * round + tag;
              assertThat(new int[] {status.getTag(), status.getCount(MPI.INT)})
                  .containsExactly(tag, count);
              assertThat(new int[] {data[0], data[count - 1], data[count]})
                  .containsExactly(sent, sent, -1);
            }
            raises(MPI.ERR_TRUNCATE, () -> world.recv(data, count - 1, MPI.INT, 1, 2));
          }
        });
  }

  @Test
  void aRankThatIsKeptBusyByOnePeerStillServesAnother() {
    MpiJob.run(
        3,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int rank = world.getRank();
          long[] stop = new long[1];
          int[] bulk = new int[100_000];
          world.barrier();
          if (rank == 2) {
            world.recv(bulk, bulk.length, MPI.INT, 0, 1);
            world.send(stop, 0, MPI.LONG, 1, 2);
            return;
          }
          Request pending = rank == 0 ? world.iSend(bulk, (long) bulk.length, MPI.INT, 2, 1) : null;
          while (stop[0] == 0) {
            if (rank == 1) {
              stop[0] = world.iProbe(2, 2) == null ? 0 : 1;
              world.send(stop, 1, MPI.LONG, 0, 0);
            } else {
              world.recv(stop, 1, MPI.LONG, 1, 0);
            }
          }
          Status status = rank == 0 ? pending.waitStatus() : world.recv(stop, 0, MPI.LONG, 2, 2);
          assertThat(status.getError()).isEqualTo(MPI.SUCCESS);
        });
  }

  /** Stray messages make ranks leave the short way at any move, each at a different one. */
  @Test
  void anAllReduceIsNotTakenForTheOneBeforeIt() {
    MpiJob.run(
        2,
        () -> {
          Comm twin = MPI.COMM_WORLD.dup();
          twin.setErrhandler(MPI.ERRORS_RETURN);
          int[] given = {twin.getRank() + 2, 5};
          int[] result = new int[2];
          twin.allReduce(given, result, 1, MPI.INT, MPI.SUM);
          assertThat(result).containsExactly(5, 0);
          twin.allReduce(given, result, 1, MPI.INT, MPI.PROD);
          assertThat(result).containsExactly(6, 0);
          twin.allReduce(given, result, 2, MPI.INT, MPI.PROD);
          assertThat(result).containsExactly(6, 25);
          float[] floats = {1.5f, 2};
          raises(MPI.ERR_TYPE, () -> twin.allReduce(floats, 2, MPI.INT, MPI.PROD));
          raises(MPI.ERR_BUFFER, () -> twin.allReduce(given, new int[1], 2, MPI.INT, MPI.PROD));
          twin.allReduce(floats, 2, MPI.FLOAT, MPI.PROD);
          assertThat(floats).containsExactly(2.25f, 4);
        });
  }

  @Test
  void anAllReduceOfOneNumberGivesTheBitsOfALongerOne() {
    for (int ranks : new int[] {1, 2, 3, 6}) {
      MpiJob.run(
          ranks,
          Map.of("coll_star", "never"),
          () -> {
            Comm world = MPI.COMM_WORLD;
            int size = world.getSize();
            Random random = new Random(world.getRank());
            Random common = new Random(size);
            for (int i = 0; i < 120; i++) {
              int from = common.nextInt(2 * size);
              int to = common.nextInt(size);
              if (world.getRank() == from) {
                world.send(new int[1], 1, MPI.INT, to, 0);
              }
              compareForms(world, random, i % 2 == 0 ? MPI.SUM : MPI.MIN);
              if (world.getRank() == to && from < size) {
                world.recv(new int[1], 1, MPI.INT, from, 0);
              }
            }
          });
    }
  }

  private static void compareForms(Comm world, Random random, Op op) throws MPIException {
    double real = random.nextGaussian() * Math.pow(10, random.nextInt(12));
    long whole = random.nextLong();
    double[] doubles = {real, real};
    float[] floats = {(float) real, (float) real};
    long[] longs = {whole, whole};
    int[] ints = {(int) whole, (int) whole};
    double[] oneDouble = new double[2];
    float[] oneFloat = {floats[0]};
    long[] oneLong = new long[1];
    int[] oneInt = {ints[0]};
    world.allReduce(doubles, oneDouble, 1, MPI.DOUBLE, op);
    world.allReduce(oneFloat, 1, MPI.FLOAT, op);
    world.allReduce(longs, oneLong, 1, MPI.LONG, op);
    world.allReduce(oneInt, 1, MPI.INT, op);
    world.allReduce(doubles, 2, MPI.DOUBLE, op);
    world.allReduce(floats, 2, MPI.FLOAT, op);
    world.allReduce(longs, 2, MPI.LONG, op);
    world.allReduce(ints, 2, MPI.INT, op);
    assertThat(oneDouble).containsExactly(doubles[0], 0);
    assertThat(oneFloat).containsExactly(floats[0]);
    assertThat(oneLong).containsExactly(longs[0]);
    assertThat(oneInt).containsExactly(ints[0]);
  }
}
