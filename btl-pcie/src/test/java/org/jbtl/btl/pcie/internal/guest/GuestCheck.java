package org.jbtl.btl.pcie.internal.guest;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Random;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.pcie.internal.PcieComponent;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;

/**
 * What each guest of {@code scripts/guests hosts} runs. Arguments: the rank, a directory that both
 * guests mount, and the window.
 */
public final class GuestCheck {
  private static final int TAG = 1;
  private static final int MESSAGES = 2000;
  private static final int PUT_BYTES = (4 << 20) + 3;

  private final Btl btl;
  private final Endpoint peer;
  private final ArrayDeque<byte[]> received = new ArrayDeque<>();
  private int completed;
  private final Completion done =
      failure -> {
        check(failure == null, String.valueOf(failure));
        completed++;
      };

  private GuestCheck(Btl btl) {
    this.btl = btl;
    peer = btl.endpoint(1 - btl.rank());
    btl.onMessage(TAG, (_, message) -> received.add(bytes(message.segment())));
    check(!peer.peer().local(), "the peer is on this host");
    System.out.println(btl.job().self() + " reaches " + peer);
  }

  public static void main(String[] arguments) throws UnavailableException {
    int rank = Integer.parseInt(arguments[0]);
    Bootstrap bootstrap = new DirectoryBootstrap(rank, Path.of(arguments[1]));
    Parameters values =
        Parameters.defaults().with("btl", "self,pcie").with("btl_pcie_aperture", arguments[2]);
    try (Btl btl = Btl.open(bootstrap, values);
        Arena arena = Arena.ofConfined()) {
      GuestCheck guest = new GuestCheck(btl);
      guest.checkSends();
      guest.checkPut("window", guest.peer.module().allocateMemory(PUT_BYTES, arena), 1);
      guest.checkPut("ordinary", arena.allocate(PUT_BYTES), 0);
      bootstrap.allGather(new byte[0]);
      if (rank == 0) {
        btl.close();
        checkInUse(values);
      }
      bootstrap.allGather(new byte[0]);
    }
    try (Btl btl = Btl.open(bootstrap, values.with("btl_pcie_peer_timeout", "10"))) {
      new GuestCheck(btl).checkCrash();
    }
    System.out.println("after the crash, " + new PcieComponent().probe(values).getFirst());
    System.out.println("rank 0 passed");
  }

  private void checkSends() {
    Random lengths = new Random(1);
    int longest = peer.module().limits().maxSend();
    int[] sizes = new int[MESSAGES];
    Arrays.setAll(sizes, i -> i < 130 ? i : longest >> lengths.nextInt(12));
    for (int i = 0; i < MESSAGES; i++) {
      send(pattern(btl.rank(), i, sizes[i]));
    }
    for (int i = 0; i < MESSAGES; i++) {
      check(Arrays.equals(receive(), pattern(peer.peer().rank(), i, sizes[i])), "message " + i);
    }
    System.out.println(MESSAGES + " messages of 0 to " + longest + " bytes arrived intact");
  }

  private void checkPut(String kind, MemorySegment target, int copies) {
    try (Registration registration = peer.module().register(Span.of(target), Access.READ_WRITE)) {
      byte[] card = new byte[RemoteKey.BYTES];
      registration.key().writeTo(Span.of(card), 0);
      send(card);
      RemoteKey key = new RemoteKey().readFrom(Span.of(receive()), 0);
      byte[] data = pattern(btl.rank(), copies, PUT_BYTES);
      byte[] back = new byte[PUT_BYTES];
      long before = peer.counters().get("native_put");
      completed = 0;
      btl.await(() -> peer.put(Span.of(data), key, 0, done));
      btl.await(() -> completed == 1);
      btl.await(() -> peer.get(Span.of(back), key, 0, done));
      btl.await(() -> completed == 2);
      send(new byte[0]);
      receive();
      check(Arrays.equals(bytes(target), pattern(peer.peer().rank(), copies, PUT_BYTES)), "put");
      check(Arrays.equals(back, data), "get");
      check(peer.counters().get("native_put") - before == copies, "the count of direct puts");
    }
    System.out.println("put and get of " + PUT_BYTES + " bytes on " + kind + " memory are intact");
  }

  private static void checkInUse(Parameters values) {
    try {
      new PcieComponent().probe(values.with("btl_pcie_takeover_wait", "30"));
      check(false, "the window seems free while the other guest has it");
    } catch (UnavailableException refusal) {
      check(refusal.getMessage().contains("has a heartbeat"), refusal.getMessage());
      System.out.println("refused: " + refusal.getMessage());
    }
  }

  private void checkCrash() {
    send(new byte[1]);
    receive();
    if (btl.rank() == 1) {
      System.out.println("rank 1 passed, and now crashes");
      Runtime.getRuntime().halt(0);
    }
    try {
      check(false, "a dead peer sent " + receive().length + " bytes");
    } catch (BtlException loss) {
      check(loss.reason() == BtlException.Reason.PEER_LOST, loss.getMessage());
      System.out.println("noticed: " + loss.getMessage());
    }
  }

  private void send(byte[] message) {
    btl.await(() -> peer.sendInline(TAG, Span.of(message)));
  }

  private byte[] receive() {
    btl.await(() -> !received.isEmpty());
    return received.removeFirst();
  }

  private static byte[] pattern(int rank, int number, int length) {
    byte[] bytes = new byte[length];
    new Random(2L * number + rank).nextBytes(bytes);
    return bytes;
  }

  private static byte[] bytes(MemorySegment memory) {
    return memory.toArray(ValueLayout.JAVA_BYTE);
  }

  private static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError("wrong: " + what);
    }
  }
}
