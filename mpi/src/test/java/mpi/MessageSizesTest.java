package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every protocol, between every two kinds of memory, with the receive early and late. */
class MessageSizesTest {
  private static final int[] SIZES = {0, 1, 40, 241, 4096, 4145, 16384, 16385, 65537, 300_001};
  private static final int KINDS = 5;

  static Stream<Map<String, String>> transports() {
    return Stream.of(
        Map.of(),
        Map.of(
            "btl_xpmem_ring_size",
            "1k",
            "btl_xpmem_free_list_max",
            "1",
            "btl_self_max_send_size",
            "256"),
        Map.of("btl", "self,tcp", "btl_tcp_if_include", "lo"));
  }

  @ParameterizedTest
  @MethodSource("transports")
  void dataArrivesWholeAndNothingElseChanges(Map<String, String> parameters) {
    MpiJob.run(
        2,
        parameters,
        () -> {
          Random random = new Random(7);
          for (int size : SIZES) {
            for (int pair = 0; pair < KINDS * KINDS; pair++) {
              byte[] payload = new byte[size];
              random.nextBytes(payload);
              boolean late = random.nextBoolean();
              boolean synchronous = random.nextInt(4) == 0;
              exchange(MPI.COMM_WORLD, payload, pair / KINDS, pair % KINDS, late, synchronous);
              exchange(MPI.COMM_SELF, payload, pair / KINDS, pair % KINDS, late, synchronous);
            }
          }
        });
  }

  @ParameterizedTest
  @MethodSource("transports")
  void aLongMessageIsTruncatedAndTheNextIsIntact(Map<String, String> parameters) {
    MpiJob.run(
        2,
        parameters,
        () -> {
          Comm world = MPI.COMM_WORLD;
          for (int size : new int[] {8, 9000, 200_000}) {
            for (int room : new int[] {0, size / 2}) {
              ByteBuffer buffer = MPI.newByteBuffer(size);
              if (world.getRank() == 0) {
                world.send(buffer.put(0, (byte) 1).put(size - 1, (byte) 1), size, MPI.BYTE, 1, 0);
                world.send(new int[] {size}, 1, MPI.INT, 1, 0);
              } else {
                Errors.raises(MPI.ERR_TRUNCATE, () -> world.recv(buffer, room, MPI.BYTE, 0, 0));
                assertThat(buffer.get(0)).isEqualTo((byte) Math.min(room, 1));
                assertThat(buffer.get(size - 1)).isZero();
                int[] next = {0};
                world.recv(next, 1, MPI.INT, 0, 0);
                assertThat(next).containsExactly(size);
              }
            }
          }
        });
  }

  @ParameterizedTest
  @MethodSource("transports")
  void stridedDataCrossesEveryProtocol(Map<String, String> parameters) {
    MpiJob.run(
        2,
        parameters,
        () -> {
          for (int count : new int[] {3, 1500, 40_000}) {
            Datatype everyOther = Datatype.createVector(count, 1, 2, MPI.INT);
            everyOther.commit();
            int[] wide = new int[2 * count];
            int[] expected = new int[2 * count];
            Arrays.setAll(expected, i -> i % 2 == 0 ? i : 0);
            if (MPI.COMM_WORLD.getRank() == 0) {
              Arrays.setAll(wide, i -> i);
              MPI.COMM_WORLD.send(wide, 1, everyOther, 1, 0);
              Arrays.fill(wide, 0);
              MPI.COMM_WORLD.recv(wide, 1, everyOther, 1, 0);
              assertThat(wide).isEqualTo(expected);
            } else {
              Object narrow = MPI.newIntBuffer(count);
              MPI.COMM_WORLD.recv(narrow, count, MPI.INT, 0, 0);
              MPI.COMM_WORLD.send(narrow, count, MPI.INT, 0, 0);
            }
          }
        });
  }

  @Test
  void anArrayOverTwoGibibytesArrivesWhole() {
    MpiJob.run(
        2,
        () -> {
          int count = 300_000_000;
          if (MPI.COMM_WORLD.getRank() == 0) {
            long[] values = new long[count];
            Arrays.setAll(values, i -> i);
            MPI.COMM_WORLD.send(values, count, MPI.LONG, 1, 0);
            return;
          }
          long[] values = new long[count];
          Status status = MPI.COMM_WORLD.recv(values, (long) count, MPI.LONG, 0, 0);
          int matching = 0;
          while (matching < count && values[matching] == matching) {
            matching++;
          }
          assertThat(matching).isEqualTo(count);
          assertThat(status.getCount(MPI.LONG)).isEqualTo(count);
          assertThat(status.getCount(MPI.BYTE)).isEqualTo(MPI.UNDEFINED);
          assertThat(status.getElementsX(MPI.BYTE).getCount()).isEqualTo(8L * count);
        });
  }

  private static void exchange(
      Comm comm, byte[] payload, int sendKind, int receiveKind, boolean late, boolean synchronous)
      throws MPIException {
    int size = payload.length;
    int peer = comm.getSize() - 1 - comm.getRank();
    Object source = memory(sendKind, size);
    Object target = memory(receiveKind, size + 9);
    Span.copy(Span.of(payload), 0, Span.of(source), 0, size);
    Request receive = late ? null : comm.iRecv(target, size + 9, MPI.BYTE, peer, 5);
    Request send =
        synchronous
            ? comm.isSend(source, size, MPI.BYTE, peer, 5)
            : comm.iSend(source, size, MPI.BYTE, peer, 5);
    if (receive == null) {
      assertThat(comm.probe(peer, 5).getCount(MPI.BYTE)).isEqualTo(size);
      receive = comm.iRecv(target, size + 9, MPI.BYTE, peer, 5);
    }
    assertThat(receive.waitStatus().getCount(MPI.BYTE)).isEqualTo(size);
    send.waitFor();
    byte[] seen = new byte[size + 9];
    Span.copy(Span.of(target), 0, Span.of(seen), 0, seen.length);
    assertThat(Arrays.mismatch(seen, Arrays.copyOf(payload, seen.length)))
        .as("first wrong byte of %d, from kind %d to kind %d", size, sendKind, receiveKind)
        .isEqualTo(-1);
  }

  private static Object memory(int kind, int size) {
    return switch (kind) {
      case 0 -> new byte[size];
      case 1 -> ByteBuffer.allocateDirect(size);
      case 2 -> MPI.newByteBuffer(size);
      case 3 -> MPI.slice(new long[size / 8 + 2], 1);
      default -> Arena.ofAuto().allocate(size);
    };
  }
}
