package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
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
