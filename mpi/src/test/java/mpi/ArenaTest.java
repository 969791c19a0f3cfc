package mpi;

import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An arena stays open for exactly as long as the library uses its memory. */
class ArenaTest {
  private static final int LENGTH = 2_000_000;

  @EveryTransport
  void underAMessage(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
            MemorySegment memory = arena.allocate(LENGTH).fill((byte) (COMM_WORLD.getRank() + 1));
            int peer = 1 - COMM_WORLD.getRank();
            Request send = COMM_WORLD.isSend(memory, LENGTH / 2, MPI.BYTE, peer, 0);
            assertThatIllegalStateException().isThrownBy(arena::close);
            COMM_WORLD.barrier();
            byte[] received = new byte[LENGTH / 2];
            COMM_WORLD.recv(received, received.length, MPI.BYTE, peer, 0);
            send.waitFor();
            assertThat(received).containsOnly(peer + 1);

            Request receive = COMM_WORLD.iRecv(memory.asByteBuffer(), 8, MPI.BYTE, peer, 1);
            assertThatIllegalStateException().isThrownBy(arena::close);
            receive.cancel();
            receive.waitFor();
            arena.close();
            raises(MPI.ERR_BUFFER, () -> COMM_WORLD.send(memory, 1, MPI.BYTE, peer, 0));
          }
        });
  }

  @EveryTransport
  void underAWindowAndItsAccesses(String transport) {
    MpiJob.run(
        2,
        MpiJob.over(transport),
        () -> {
          Arena exposed = Arena.ofConfined();
          Win win =
              new Win(
                  exposed.allocate(LENGTH).fill((byte) 5), LENGTH, 1, MPI.INFO_NULL, COMM_WORLD);
          assertThatIllegalStateException().isThrownBy(exposed::close);
          try (Arena origin = Arena.ofConfined()) {
            MemorySegment result = origin.allocate(LENGTH);
            win.fence(0);
            win.get(result, LENGTH, MPI.BYTE, 1 - COMM_WORLD.getRank(), 0, LENGTH, MPI.BYTE);
            win.fence(0);
            assertThat(result.toArray(ValueLayout.JAVA_BYTE)).containsOnly(5);
          }
          win.free();
          exposed.close();
        });
  }

  @Test
  void underACollective() {
    MpiJob.run(
        2,
        () -> {
          Arena arena = Arena.ofShared();
          MemorySegment memory = arena.allocate(8);
          if (COMM_WORLD.getRank() == 0) {
            COMM_WORLD.recv(null, 0, MPI.BYTE, 1, 0);
            COMM_WORLD.bcast(memory, 8, MPI.BYTE, 0);
          } else {
            Request pending = COMM_WORLD.iBcast(memory, 8, MPI.BYTE, 0);
            assertThatIllegalStateException().isThrownBy(arena::close);
            COMM_WORLD.send(null, 0, MPI.BYTE, 0, 0);
            pending.waitFor();
          }
          arena.close();
        });
  }

  @Test
  void notAfterFinalize() {
    MpiJob.runBare(
        1,
        Map.of(),
        () -> {
          MPI.Init(null);
          Arena arena = Arena.ofConfined();
          COMM_WORLD.iRecv(arena.allocate(8), 8, MPI.BYTE, 0, 0);
          MPI.Finalize();
          arena.close();
          assertThat(arena.scope().isAlive()).isFalse();
        });
  }
}
