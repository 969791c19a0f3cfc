package mpi;

import static mpi.Errors.raises;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag(RankProcesses.TAG)
class WinTest {
  private static final int RANKS = 3;

  static Stream<Map<String, String>> transports() {
    return MpiJob.transports()
        .flatMap(
            name ->
                name.equals("xpmem")
                    ? Stream.of(
                        Map.of(),
                        Map.of("btl_xpmem_ring_size", "1k", "btl_xpmem_free_list_max", "2"))
                    : Stream.of(MpiJob.over(name)));
  }

  @ParameterizedTest
  @MethodSource("transports")
  void fencedPutsAndGetsReachEveryKindOfMemory(Map<String, String> parameters) {
    MpiJob.run(
        RANKS,
        parameters,
        () -> {
          int rank = MPI.COMM_WORLD.getRank();
          int count = 5000;
          Datatype everyOther = Datatype.createVector(50, 1, 2, MPI.INT);
          everyOther.commit();
          for (IntBuffer memory :
              new IntBuffer[] {MPI.newIntBuffer(count), IntBuffer.allocate(count), direct(count)}) {
            Win win = open(memory, count);
            int[] mine = new int[count];
            Arrays.setAll(mine, i -> rank * count + i);
            win.fence(MPI.MODE_NOPRECEDE);
            win.put(mine, count - 100, MPI.INT, next(), 100, count - 100, MPI.INT);
            win.put(IntBuffer.wrap(mine), 1, everyOther, next(), 1, 1, everyOther);
            win.put(mine, 1, MPI.INT, MPI.PROC_NULL, 0, 1, MPI.INT);
            win.fence(0);
            int base = previous() * count;
            assertThat(
                    new int[] {memory.get(0), memory.get(3), memory.get(4), memory.get(count - 1)})
                .containsExactly(0, base + 2, 0, base + count - 101);
            int[] back = new int[count];
            IntBuffer spread = MPI.newIntBuffer(100);
            win.get(back, count - 100, MPI.INT, next(), 100, count - 100, MPI.INT);
            win.get(spread, 1, everyOther, next(), 100, 50, MPI.INT);
            win.fence(MPI.MODE_NOSUCCEED);
            assertThat(Arrays.mismatch(back, mine)).isEqualTo(count - 100);
            assertThat(new int[] {spread.get(97), spread.get(98)}).containsExactly(0, mine[49]);
            raises(MPI.ERR_RMA_SYNC, () -> win.put(mine, 1, MPI.INT, 0, 0, 1, MPI.INT));
            win.free();
          }
        });
  }

  @ParameterizedTest
  @MethodSource("transports")
  void accumulatesAreAtomicAndExclusiveLocksExclude(Map<String, String> parameters) {
    MpiJob.run(
        RANKS,
        parameters,
        () -> {
          int rounds = 30;
          LongBuffer memory = MPI.newLongBuffer(5);
          Win win = open(memory, 5);
          LongBuffer ones = MPI.newLongBuffer(2).put(0, 1).put(1, 1);
          LongBuffer old = MPI.newLongBuffer(2);
          long[] tickets = {0};
          win.lockAll(0);
          for (int i = 0; i < rounds; i++) {
            win.accumulate(ones, 2, MPI.LONG, 0, 0, 2, MPI.LONG, MPI.SUM);
            win.fetchAndOp(ones, old, MPI.LONG, 0, 2, MPI.SUM);
            win.flushLocal(0);
            tickets[0] += old.get(0);
            long seen = -1;
            for (old.put(0, 0); old.get(0) != seen; win.flush(0)) {
              seen = old.get(0);
              win.compareAndSwap(
                  LongBuffer.wrap(new long[] {seen + 1}),
                  LongBuffer.wrap(new long[] {seen}),
                  old,
                  MPI.LONG,
                  0,
                  3);
            }
          }
          win.flushAll();
          win.flushLocalAll();
          win.unlockAll();
          for (int i = 0; i < rounds; i++) {
            win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
            win.rGet(old, 1, MPI.LONG, 0, 4, 1, MPI.LONG).waitFor();
            win.rPut(old.put(0, old.get(0) + 1), 1, MPI.LONG, 0, 4, 1, MPI.LONG).waitFor();
            win.unlock(0);
          }
          MPI.COMM_WORLD.allReduce(tickets, 1, MPI.LONG, MPI.SUM);
          long total = (long) RANKS * rounds;
          assertThat(tickets[0]).isEqualTo(total * (total - 1) / 2);
          long[] all = new long[5];
          win.lock(MPI.LOCK_SHARED, 0, MPI.MODE_NOCHECK);
          win.getAccumulate(
              null,
              0,
              MPI.DATATYPE_NULL,
              LongBuffer.wrap(all),
              5,
              MPI.LONG,
              0,
              0,
              5,
              MPI.LONG,
              MPI.NO_OP);
          win.sync();
          win.unlock(0);
          assertThat(all).containsOnly(total);
          win.free();
        });
  }

  @Test
  void accumulatesFromOneOriginKeepTheirOrder() {
    MpiJob.run(
        2,
        () -> {
          DoubleBuffer memory = MPI.newDoubleBuffer(1);
          Win win = new Win(1, 1, MPI.INFO_NULL, MPI.COMM_WORLD, memory, Win.FLAVOR_SHARED);
          DoubleBuffer old = MPI.newDoubleBuffer(1);
          win.lock(MPI.LOCK_SHARED, next(), 0);
          win.accumulate(new double[] {3}, 1, MPI.DOUBLE, next(), 0, 1, MPI.DOUBLE, MPI.REPLACE);
          win.rAccumulate(
                  DoubleBuffer.wrap(new double[] {5}),
                  1,
                  MPI.DOUBLE,
                  next(),
                  0,
                  1,
                  MPI.DOUBLE,
                  MPI.PROD)
              .waitFor();
          win.rGetAccumulate(
                  DoubleBuffer.wrap(new double[] {7}),
                  1,
                  MPI.DOUBLE,
                  old,
                  1,
                  MPI.DOUBLE,
                  next(),
                  0,
                  1,
                  MPI.DOUBLE,
                  MPI.MIN)
              .waitFor();
          win.unlock(next());
          win.free();
          assertThat(old.get(0)).isEqualTo(15);
          assertThat(memory.get(0)).isEqualTo(7);
        });
  }

  @Test
  void startMayPrecedePostAndOnlyItsGroupIsOpen() {
    MpiJob.run(
        RANKS,
        () -> {
          IntBuffer memory = MPI.newIntBuffer(1);
          Win win = open(memory, 1);
          for (int round = 0; round < 2; round++) {
            win.start(win.getGroup().incl(new int[] {next()}), 0);
            win.post(win.getGroup().incl(new int[] {previous()}), 0);
            raises(
                MPI.ERR_RMA_SYNC, () -> win.put(new int[1], 1, MPI.INT, previous(), 0, 1, MPI.INT));
            win.put(new int[] {10 * round + next()}, 1, MPI.INT, next(), 0, 1, MPI.INT);
            win.complete();
            if (round == 0) {
              win.waitFor();
            } else {
              while (!win.test()) {}
            }
            assertThat(memory.get(0)).isEqualTo(10 * round + MPI.COMM_WORLD.getRank());
          }
          win.free();
        });
  }

  @Test
  void aDynamicWindowReachesWhatIsAttached() {
    MpiJob.run(
        2,
        () -> {
          Win win = new Win(MPI.INFO_NULL, MPI.COMM_WORLD);
          win.setErrhandler(MPI.ERRORS_RETURN);
          ByteBuffer first = MPI.newByteBuffer(10);
          int[] second = new int[4];
          win.attach(first, 10);
          win.attach(second, 4);
          assertThat(win.getDisplacement(first)).isZero();
          int at = win.getDisplacement(second);
          win.fence(0);
          win.put(new byte[] {6}, 1, MPI.BYTE, next(), 9, 1, MPI.BYTE);
          win.accumulate(new int[] {8}, 1, MPI.INT, next(), at + 12, 1, MPI.INT, MPI.SUM);
          raises(
              MPI.ERR_RMA_RANGE, () -> win.put(new byte[2], 2, MPI.BYTE, next(), 9, 2, MPI.BYTE));
          win.fence(0);
          assertThat(first.get(9)).isEqualTo((byte) 6);
          assertThat(second).containsExactly(0, 0, 0, 8);
          win.detach(first);
          raises(MPI.ERR_BASE, () -> win.detach(first));
          win.fence(0);
          raises(
              MPI.ERR_RMA_RANGE, () -> win.get(new byte[1], 1, MPI.BYTE, next(), 0, 1, MPI.BYTE));
          win.free();
        });
  }

  @Test
  void misuseIsRefusedByClass() {
    MpiJob.run(
        1,
        () -> {
          IntBuffer four = MPI.newIntBuffer(4);

          raises(MPI.ERR_SIZE, () -> open(four, -1));
          raises(MPI.ERR_DISP, () -> new Win(four, 4, 0, MPI.INFO_NULL, MPI.COMM_WORLD));
          Win win = open(four, 4);
          raises(MPI.ERR_RMA_SYNC, () -> win.unlock(0));
          raises(MPI.ERR_RMA_SYNC, win::complete);
          raises(MPI.ERR_RMA_SYNC, win::waitFor);
          raises(MPI.ERR_RMA_SYNC, win::flushAll);
          raises(MPI.ERR_LOCKTYPE, () -> win.lock(9, 0, 0));
          raises(MPI.ERR_ASSERT, () -> win.fence(MPI.MODE_NOCHECK));
          raises(MPI.ERR_RMA_FLAVOR, () -> win.attach(four, 1));
          win.lock(MPI.LOCK_SHARED, 0, 0);
          raises(MPI.ERR_RMA_SYNC, () -> win.lock(MPI.LOCK_SHARED, 0, 0));
          raises(MPI.ERR_RMA_SYNC, win::free);
          int[] data = {1, 1, 1, 1};
          raises(MPI.ERR_RANK, () -> win.put(data, 1, MPI.INT, 1, 0, 1, MPI.INT));
          raises(MPI.ERR_BUFFER, () -> win.get(new int[1], 2, MPI.INT, 0, 0, 2, MPI.INT));
          raises(MPI.ERR_DISP, () -> win.put(data, 1, MPI.INT, 0, -1, 1, MPI.INT));
          raises(MPI.ERR_RMA_RANGE, () -> win.put(data, 4, MPI.INT, 0, 1, 4, MPI.INT));
          raises(MPI.ERR_TYPE, () -> win.put(data, 2, MPI.INT, 0, 0, 1, MPI.INT));
          raises(MPI.ERR_OP, () -> win.accumulate(data, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.MAXLOC));
          win.unlock(0);
          assertThat(four).isEqualTo(IntBuffer.allocate(4));
          win.free();
          raises(MPI.ERR_WIN, win::sync);
        });
  }

  @Test
  void aWindowKeepsItsNameHintsAndAttributes() {
    MpiJob.run(
        1,
        () -> {
          Win win =
              new Win(6, 2, MPI.INFO_NULL, MPI.COMM_WORLD, MPI.newIntBuffer(0), Win.FLAVOR_PRIVATE);
          assertThat(win.getAttr(MPI.WIN_SIZE)).isEqualTo(24);
          assertThat(win.getAttr(MPI.WIN_DISP_UNIT)).isEqualTo(8);
          assertThat((Long) win.getAttr(MPI.WIN_BASE)).isPositive();
          assertThat(win.getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);
          win.setErrhandler(MPI.ERRORS_RETURN);
          win.callErrhandler(MPI.ERR_OTHER);
          win.setName("halo");
          assertThat(win.getName()).isEqualTo("halo");
          Info info = new Info();
          info.set("no_locks", "true");
          win.setInfo(info);
          assertThat(win.getInfo().get("no_locks")).isEqualTo("true");
          int key = Win.createKeyval();
          win.setAttr(key, "kept");
          assertThat(win.getAttr(key)).isEqualTo("kept");
          win.deleteAttr(key);
          assertThat(win.getAttr(key)).isNull();
          Win.freeKeyval(key);
          raises(MPI.ERR_KEYVAL, () -> win.setAttr(key, "late"));
          win.free();
        });
  }

  private static Win open(IntBuffer memory, int size) throws MPIException {
    return returning(new Win(memory, size, 1, MPI.INFO_NULL, MPI.COMM_WORLD));
  }

  private static Win open(LongBuffer memory, int size) throws MPIException {
    return returning(new Win(memory, size, 1, MPI.INFO_NULL, MPI.COMM_WORLD));
  }

  private static Win returning(Win win) throws MPIException {
    win.setErrhandler(MPI.ERRORS_RETURN);
    return win;
  }

  private static IntBuffer direct(int count) {
    return MPI.slice(ByteBuffer.allocateDirect(4 * count), 0).asIntBuffer();
  }

  private static int next() throws MPIException {
    return (MPI.COMM_WORLD.getRank() + 1) % MPI.COMM_WORLD.getSize();
  }

  private static int previous() throws MPIException {
    return Math.floorMod(MPI.COMM_WORLD.getRank() - 1, MPI.COMM_WORLD.getSize());
  }

  @Test
  void aWindowWithoutLocksCannotBeLocked() {
    MpiJob.run(
        1,
        () -> {
          Info info = new Info();
          info.set("no_locks", "true");
          Win win = new Win(new int[1], 1, 1, info, MPI.COMM_WORLD);
          win.setErrhandler(MPI.ERRORS_RETURN);
          assertThat(raises(MPI.ERR_RMA_SYNC, () -> win.lock(MPI.LOCK_SHARED, 0, 0)))
              .contains("no_locks");
          raises(MPI.ERR_RMA_SYNC, () -> win.lockAll(0));
          win.free();
        });
  }
}
