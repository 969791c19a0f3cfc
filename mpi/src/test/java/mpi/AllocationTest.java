package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class AllocationTest {
  private static final int STATUS_BYTES = 40;
  private static final int REQUEST_BYTES = 24;
  private static final int ROUNDS = 500;

  @Test
  void steadyMessagesAllocateOnlyWhatTheyReturn() {
    MpiJob.run(
        2,
        () -> {
          Comm world = MPI.COMM_WORLD;
          int peer = 1 - world.getRank();
          for (int size : new int[] {8, 10_000, 100_000}) {
            for (Object buffer :
                new Object[] {
                  new byte[size], ByteBuffer.allocateDirect(size), MPI.newByteBuffer(size)
                }) {
              assertSettlesAt(
                  STATUS_BYTES,
                  () -> {
                    if (peer == 0) {
                      world.recv(buffer, size, MPI.BYTE, peer, 0);
                    }
                    world.send(buffer, size, MPI.BYTE, peer, 0);
                    if (peer == 1) {
                      world.recv(buffer, size, MPI.BYTE, peer, 0);
                    }
                  });
            }
          }
          Object in = MPI.newIntBuffer(1);
          Object out = new int[1];
          Request[] both = new Request[2];
          assertSettlesAt(
              2 * REQUEST_BYTES,
              () -> {
                both[0] = world.iRecv(in, 1, MPI.INT, peer, 0);
                both[1] = world.iSend(out, 1, MPI.INT, peer, 0);
                Request.waitAll(both);
              });
        });
  }

  @Test
  void collectivesAllocateOnlyTheirRequests() {
    MpiJob.run(
        3,
        () -> {
          Intracomm world = MPI.COMM_WORLD;
          for (int count : new int[] {1, 3000}) {
            double[] out = new double[3 * count];
            DoubleBuffer in = MPI.newDoubleBuffer(3 * count);
            int[] counts = {count, count, count};
            int[] starts = {0, count, 2 * count};
            assertSettlesAt(
                REQUEST_BYTES,
                () -> {
                  world.barrier();
                  world.bcast(out, count, MPI.DOUBLE, 1);
                  world.reduce(out, in, count, MPI.DOUBLE, MPI.MAX, 2);
                  world.allReduce(out, in, count, MPI.DOUBLE, MPI.SUM);
                  world.scan(out, in, count, MPI.DOUBLE, MPI.SUM);
                  world.gatherv(out, count, MPI.DOUBLE, in, counts, starts, MPI.DOUBLE, 0);
                  world.allToAll(out, count, MPI.DOUBLE, in, count, MPI.DOUBLE);
                  world.iAllReduce(in, count, MPI.DOUBLE, MPI.MIN).waitFor();
                });
          }
        });
  }

  @EveryTransport
  void windowAccessesAllocateNothing(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          int peer = 1 - MPI.COMM_WORLD.getRank();
          Datatype column = Datatype.createVector(20, 1, 3, MPI.LONG);
          column.commit();
          LongBuffer out = MPI.newLongBuffer(500);
          LongBuffer in = MPI.newLongBuffer(500);
          for (LongBuffer memory : List.of(MPI.newLongBuffer(2000), LongBuffer.allocate(2000))) {
            Win win = new Win(memory, 2000, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
            assertSettlesAt(
                0,
                () -> {
                  win.lock(MPI.LOCK_EXCLUSIVE, peer, 0);
                  win.put(out, 500, MPI.LONG, peer, 0, 500, MPI.LONG);
                  win.get(in, 20, MPI.LONG, peer, 500, 1, column);
                  win.accumulate(out, 1, column, peer, 1000, 20, MPI.LONG, MPI.SUM);
                  win.flush(peer);
                  win.fetchAndOp(out, in, MPI.LONG, peer, 1999, MPI.SUM);
                  win.unlock(peer);
                  win.fence(0);
                });
            win.free();
          }
        });
  }

  @Test
  void derivedTypesAllocateNothing() {
    MpiJob.run(
        2,
        () -> {
          int peer = 1 - MPI.COMM_WORLD.getRank();
          Datatype record =
              Datatype.createStruct(
                  new int[] {1, 3}, new int[] {0, 16}, new Datatype[] {MPI.INT, MPI.DOUBLE});
          Datatype nested = Datatype.createVector(200, 2, 3, record);
          nested.commit();
          ByteBuffer out = MPI.newByteBuffer(30_000);
          byte[] in = new byte[30_000];
          assertSettlesAt(
              STATUS_BYTES,
              () -> MPI.COMM_WORLD.sendRecv(out, 1, nested, peer, 0, in, 1, nested, peer, 0));
        });
  }

  /**
   * Repeats batches until one, on both ranks, is within the budget; pools fill in the first few.
   */
  private static void assertSettlesAt(int bytesPerRound, MpiJob.Program round) throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long[] bytes = {Long.MAX_VALUE};
    for (int batch = 0; batch < 40 && bytes[0] > (long) bytesPerRound * ROUNDS; batch++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < ROUNDS; i++) {
        round.run();
      }
      bytes[0] = threads.getCurrentThreadAllocatedBytes() - before;
      MPI.COMM_WORLD.allReduce(bytes, 1, MPI.LONG, MPI.MAX);
    }
    assertThat(bytes[0]).isLessThanOrEqualTo((long) bytesPerRound * ROUNDS);
  }
}
