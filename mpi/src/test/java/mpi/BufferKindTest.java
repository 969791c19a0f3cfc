package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BufferKindTest {
  @EveryTransport
  void aTypedBufferKeepsItsByteOrder(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          for (int count : new int[] {1, 3, 300_000}) {
            for (ByteBuffer bytes :
                List.of(ByteBuffer.allocateDirect(4 * count), ByteBuffer.allocate(4 * count))) {
              IntBuffer bigEndian = bytes.asIntBuffer().put(count - 1, 200);
              COMM_WORLD.allReduce(bigEndian, count, MPI.INT, MPI.SUM);
              assertThat(bigEndian.get(count - 1)).isEqualTo(400);
              int[] plain = new int[count];
              int peer = 1 - COMM_WORLD.getRank();
              COMM_WORLD.sendRecv(
                  bigEndian, count, MPI.INT, peer, 0, plain, count, MPI.INT, peer, 0);
              assertThat(plain[count - 1]).isEqualTo(400);
            }
          }
        });
  }

  @Test
  void aByteBufferIsRawBytesWhateverItsOrder() {
    MpiJob.run(
        1,
        () -> {
          int[] received = new int[1];
          COMM_WORLD.sendRecv(
              ByteBuffer.allocateDirect(4).putInt(0, 1),
              1,
              MPI.INT,
              0,
              0,
              received,
              1,
              MPI.INT,
              0,
              0);
          assertThat(received).containsExactly(1 << 24);
        });
  }

  @Test
  void arithmeticNeedsTheTypeOfTheElements() {
    MpiJob.run(
        1,
        () -> {
          assertThat(
                  raises(
                      MPI.ERR_TYPE, () -> COMM_WORLD.allReduce(new double[2], 1, MPI.INT, MPI.SUM)))
              .contains("MPI.INT", "MPI.DOUBLE");
          raises(MPI.ERR_TYPE, () -> COMM_WORLD.scan(MPI.newLongBuffer(2), 1, MPI.DOUBLE, MPI.MAX));
          raises(
              MPI.ERR_TYPE, () -> Comm.reduceLocal(new float[1], new int[1], 1, MPI.INT, MPI.SUM));
          Win win = new Win(new float[2], 2, 1, MPI.INFO_NULL, COMM_WORLD);
          win.setErrhandler(MPI.ERRORS_RETURN);
          win.fence(0);
          raises(
              MPI.ERR_TYPE,
              () -> win.accumulate(new int[1], 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM));
          raises(
              MPI.ERR_TYPE,
              () -> win.accumulate(new int[1], 1, MPI.FLOAT, 0, 0, 1, MPI.FLOAT, MPI.SUM));
          win.fence(0);
          win.free();
        });
  }

  @EveryTransport
  void overlappingBuffersGiveTheRightData(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          int rank = COMM_WORLD.getRank();
          for (int count : new int[] {4, 200_000}) {
            IntBuffer all = MPI.newIntBuffer(2 * count + 1);
            for (int i = 0; i < count; i++) {
              all.put(i, i + rank);
            }
            COMM_WORLD.sendRecv(
                all, count, MPI.INT, 1 - rank, 0, all.slice(1, count), count, MPI.INT, 1 - rank, 0);
            COMM_WORLD.allReduce(all.slice(1, count), all, count, MPI.INT, MPI.SUM);
            COMM_WORLD.allGather(all, count, MPI.INT, all.slice(1, 2 * count), count, MPI.INT);
            int[] result = new int[2 * count];
            all.get(1, result);
            assertThat(result)
                .isEqualTo(IntStream.range(0, 2 * count).map(i -> 2 * (i % count) + 1).toArray());
          }
        });
  }

  @Test
  void aSliceReachesBackAsFarAsItsBuffer() {
    MpiJob.run(
        1,
        () -> {
          Datatype backwards = Datatype.createVector(3, 1, -2, MPI.INT);
          backwards.commit();
          int[] numbers = {0, 1, 2, 3, 4, 5};
          IntBuffer direct = MPI.newIntBuffer(6).put(numbers);
          for (IntBuffer slice :
              List.of(
                  MPI.slice(numbers, 4),
                  MPI.slice(direct, 4),
                  MPI.slice(MPI.slice(direct, 1), 3))) {
            int[] received = new int[3];
            COMM_WORLD.sendRecv(slice, 1, backwards, 0, 0, received, 3, MPI.INT, 0, 0);
            assertThat(received).containsExactly(4, 2, 0);
          }
          raises(MPI.ERR_BUFFER, () -> COMM_WORLD.send(MPI.slice(numbers, 3), 1, backwards, 0, 0));
          raises(MPI.ERR_BUFFER, () -> COMM_WORLD.send(MPI.slice(direct, 3), 1, backwards, 0, 0));
        });
  }

  @Test
  void aWindowMayBeDeclaredLargerThanItsBuffer() {
    MpiJob.run(
        2,
        () -> {
          Win win = new Win(MPI.newIntBuffer(2), 100, 1, MPI.INFO_NULL, COMM_WORLD);
          win.setErrhandler(MPI.ERRORS_RETURN);
          win.fence(0);
          int peer = 1 - COMM_WORLD.getRank();
          win.put(new int[1], 1, MPI.INT, peer, 1, 1, MPI.INT);
          raises(MPI.ERR_RMA_RANGE, () -> win.put(new int[1], 1, MPI.INT, peer, 2, 1, MPI.INT));
          win.fence(0);
          win.free();
        });
  }
}
