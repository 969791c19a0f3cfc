package org.jbtl.system.guest;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.jbtl.btl.Endpoint;
import org.jbtl.mpool.internal.Libc;

/**
 * The two ranks of {@link MemoryCheck}. At the end rank 1 is killed while rank 0 has its memory in
 * use.
 */
final class MemoryChurn {
  private static final int BYTES = 256 << 10;
  private static final int SPACING = 9 << 20;
  private static final int ROUNDS = 6;

  private final Comm world = MPI.COMM_WORLD;
  private final int peer = 1 - world.getRank();
  private byte fill;

  private MemoryChurn() throws MPIException {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    MemoryChurn rank = new MemoryChurn();
    rank.reuseAddresses();
    rank.fillTheCache();
    rank.registerTwice();
    rank.startAChild();
    rank.exchange(Arena.ofAuto().allocate(2L * (40 << 20)));
    System.out.println("the long message is intact");
    rank.losePeer();
    Runtime.getRuntime().halt(0);
  }

  /** New pages are mapped where the old ones were, which a stale registration would miss. */
  private void reuseAddresses() throws MPIException {
    Set<Long> addresses = new HashSet<>();
    long address = 0;
    for (int round = 0; round < ROUNDS; round++) {
      try (Arena arena = Arena.ofConfined()) {
        address =
            Libc.mmap(
                address,
                2L * BYTES,
                Libc.PROT_READ | Libc.PROT_WRITE,
                Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS,
                -1,
                0);
        addresses.add(address);
        exchange(
            MemorySegment.ofAddress(address)
                .reinterpret(
                    2L * BYTES, arena, freed -> Libc.munmap(freed.address(), freed.byteSize())));
      }
    }
    System.out.println("addresses reused: " + (ROUNDS - addresses.size()));
  }

  private void fillTheCache() throws MPIException {
    MemorySegment all = Arena.ofAuto().allocate((long) ROUNDS * SPACING);
    for (int round = 0; round < 2 * ROUNDS; round++) {
      exchange(all.asSlice((long) round % ROUNDS * SPACING, 2L * BYTES));
    }
    Endpoint endpoint = MPI.btl().endpoint(peer);
    System.out.println(
        "evictions: "
            + (endpoint.counters().get("rcache_evictions")
                + endpoint.module().counters().get("rcache_evictions")));
  }

  /** A provider that caches registrations would give both windows one key. */
  private void registerTwice() throws MPIException {
    MemorySegment memory = Arena.ofAuto().allocate(BYTES);
    Win lasting = new Win(memory.asByteBuffer(), BYTES, 1, MPI.INFO_NULL, world);
    lasting.lockAll(0);
    addOne(lasting, 0);
    try (Arena arena = Arena.ofShared()) {
      new Win(memory.reinterpret(arena, null).asByteBuffer(), BYTES, 1, MPI.INFO_NULL, world)
          .free();
    }
    addOne(lasting, 1);
    lasting.unlockAll();
    lasting.free();
  }

  private void addOne(Win win, long expected) throws MPIException {
    long[] before = {-1};
    win.fetchAndOp(new long[] {1}, before, MPI.LONG, peer, 0, MPI.SUM);
    win.flush(peer);
    if (before[0] != expected) {
      throw new AssertionError("the word held " + before[0] + ", not " + expected);
    }
  }

  private void startAChild() throws Exception {
    MemorySegment memory = Arena.ofAuto().allocate(2L * BYTES);
    exchange(memory);
    int status = new ProcessBuilder("sh", "-c", "exit 7").start().waitFor();
    exchange(memory);
    System.out.println("the child ended with " + status);
  }

  private void losePeer() throws Exception {
    Win win = new Win(ByteBuffer.allocateDirect(BYTES), BYTES, 1, MPI.INFO_NULL, world);
    win.setErrhandler(MPI.ERRORS_RETURN);
    ByteBuffer local = ByteBuffer.allocateDirect(BYTES);
    win.lockAll(0);
    try {
      for (int round = 0; ; round++) {
        win.get(local, BYTES, MPI.BYTE, peer, 0, BYTES, MPI.BYTE);
        win.flush(peer);
        if (round == 0) {
          world.barrier();
        }
        if (peer == 0) {
          new ProcessBuilder("sh", "-c", "kill -9 " + ProcessHandle.current().pid())
              .start()
              .waitFor();
        }
      }
    } catch (MPIException e) {
      System.out.println("the loss is an error: " + e.getMessage());
    }
  }

  /** Sends the first half, with new contents, and receives the second. */
  private void exchange(MemorySegment memory) throws MPIException {
    int half = (int) memory.byteSize() / 2;
    MemorySegment out = memory.asSlice(0, half).fill(++fill);
    MemorySegment in = memory.asSlice(half);
    world.sendRecv(out, half, MPI.BYTE, peer, 0, in, half, MPI.BYTE, peer, 0);
    if (in.mismatch(out) >= 0) {
      throw new AssertionError("exchange " + fill + " is wrong at byte " + in.mismatch(out));
    }
  }
}
