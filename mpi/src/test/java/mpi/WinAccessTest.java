package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** Holds puts, gets and accumulates against a model, on each path that an access can take. */
@Tag(RankProcesses.TAG)
class WinAccessTest {
  private static final int LONGS = 60_000;

  /** Some longs, and the index of each. */
  private record Shape(Datatype type, int count, List<Integer> indices) {
    static Shape random(Random random, int longs) throws MPIException {
      int block = longs % 2 == 0 && random.nextBoolean() ? 2 : 1;
      int blocks = longs / block;
      int stride = block + random.nextInt(3);
      int[] starts = IntStream.range(0, blocks).map(i -> i * stride).toArray();
      Datatype type;
      int count = 1;
      switch (random.nextInt(3)) {
        case 0 -> type = Datatype.createVector(blocks, block, stride, MPI.LONG);
        case 1 -> {
          type = Datatype.createResized(Datatype.createContiguous(block, MPI.LONG), 0, 8 * stride);
          count = blocks;
        }
        default -> {
          int[] lengths = new int[blocks];
          Arrays.fill(lengths, block);
          Arrays.setAll(starts, i -> (blocks - 1 - i) * stride);
          type = Datatype.createIndexed(lengths, starts, MPI.LONG);
        }
      }
      type.commit();
      return new Shape(
          type,
          count,
          Arrays.stream(starts).flatMap(at -> IntStream.range(at, at + block)).boxed().toList());
    }

    static Shape any(Random random, int longs) throws MPIException {
      return random.nextBoolean()
          ? random(random, longs)
          : new Shape(MPI.LONG, longs, IntStream.range(0, longs).boxed().toList());
    }
  }

  @EveryTransport
  void accessesOfAnyShapeAgreeWithAnArray(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          for (int kind = 0; kind < 3; kind++) {
            LongBuffer memory = longs(kind, LONGS);
            Win win = new Win(memory, LONGS, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
            int peer = 1 - MPI.COMM_WORLD.getRank();
            long[] model = new long[LONGS];
            Random random = new Random(kind);
            win.lockAll(0);
            for (int round = 0; round < 60; round++) {
              access(win, peer, model, random);
            }
            win.unlockAll();
            win.fence(0);
            assertThat(memory.mismatch(LongBuffer.wrap(model)))
                .isEqualTo(-1); // both ranks did the same
            win.free();
          }
        });
  }

  @EveryTransport
  void lockAllExcludesAWriterOnlyFromTheRanksThatItHasUsed(String transport) {
    MpiJob.run(
        3,
        MpiJob.over(transport),
        () -> {
          Comm world = MPI.COMM_WORLD;
          IntBuffer memory = MPI.newIntBuffer(1);
          Win win = new Win(memory, 1, 1, MPI.INFO_NULL, world);
          int[] seen = new int[1];
          if (world.getRank() == 0) {
            win.lockAll(0);
          }
          world.barrier();
          if (world.getRank() == 1) {
            writeExclusively(win, 7);
          }
          world.barrier();
          if (world.getRank() == 0) {
            win.get(seen, 1, MPI.INT, 2, 0, 1, MPI.INT);
            win.flush(2);
            assertThat(seen).containsExactly(7);
          }
          world.barrier();
          if (world.getRank() == 1) {
            writeExclusively(win, 8);
          } else if (world.getRank() == 0) {
            Thread.sleep(100);
            win.get(seen, 1, MPI.INT, 2, 0, 1, MPI.INT);
            win.unlockAll();
            assertThat(seen).containsExactly(7);
          }
          win.free();
          assertThat(memory.get(0)).isEqualTo(world.getRank() == 2 ? 8 : 0);
        });
  }

  private static void writeExclusively(Win win, int value) throws MPIException {
    win.lock(MPI.LOCK_EXCLUSIVE, 2, 0);
    win.put(new int[] {value}, 1, MPI.INT, 2, 0, 1, MPI.INT);
    win.unlock(2);
  }

  private static void access(Win win, int peer, long[] model, Random random) throws MPIException {
    int longs = (int) Math.pow(LONGS / 4.0, random.nextDouble());
    Shape here = Shape.any(random, longs);
    Shape there = Shape.any(random, longs);
    int at = random.nextInt(LONGS - 3 * longs);
    LongBuffer given =
        longs(random.nextInt(3), 3 * longs).put(0, random.longs(3L * longs).toArray());
    LongBuffer fetched = longs(random.nextInt(3), 3 * longs);
    int call = random.nextInt(4);
    switch (call) {
      case 0 -> win.put(given, here.count, here.type, peer, at, there.count, there.type);
      case 1 ->
          win.accumulate(given, here.count, here.type, peer, at, there.count, there.type, MPI.SUM);
      case 2 -> win.get(fetched, here.count, here.type, peer, at, there.count, there.type);
      default ->
          win.getAccumulate(
              given,
              here.count,
              here.type,
              fetched,
              here.count,
              here.type,
              peer,
              at,
              there.count,
              there.type,
              MPI.MAX);
    }
    win.flush(peer);
    long[] expected = new long[3 * longs];
    for (int i = 0; i < longs; i++) {
      int local = here.indices.get(i);
      int remote = at + there.indices.get(i);
      expected[local] = call >= 2 ? model[remote] : 0;
      model[remote] =
          switch (call) {
            case 0 -> given.get(local);
            case 1 -> model[remote] + given.get(local);
            case 2 -> model[remote];
            default -> Math.max(model[remote], given.get(local));
          };
    }
    assertThat(fetched.mismatch(LongBuffer.wrap(expected))).isEqualTo(-1);
  }

  private static LongBuffer longs(int kind, int count) {
    return switch (kind) {
      case 0 -> MPI.newLongBuffer(count);
      case 1 -> LongBuffer.allocate(count);
      default -> ByteBuffer.allocateDirect(8 * count).order(ByteOrder.nativeOrder()).asLongBuffer();
    };
  }
}
