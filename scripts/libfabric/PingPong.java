import java.lang.foreign.Arena;
import java.util.Locale;
import org.jbtl.btl.Btl;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;

/**
 * What fi_pingpong does, on the BTL API: two ranks, a buffer to send from and one to receive into,
 * and a busy wait. Prints "SIZE MICROSECONDS" for one hop, as the mean of all timed rounds.
 *
 * <p>Data that fits a message is sent as one and copied out by its handler. Longer data is put, and
 * announced by the put's completion data. Arguments: pairs of a size and a number of rounds.
 */
public final class PingPong {
  private static final int KEY = 1;
  private static final int DATA = 2;
  private static final int DONE = 3;

  private final Btl btl;
  private final Endpoint peer;
  private final Span outgoing;
  private final Span incoming;
  private final RemoteKey target = new RemoteKey();
  private final Completion onPut;
  private long sent;
  private long arrived;
  private int putting;
  private boolean peerIsDone;

  private PingPong(Btl btl, int size) {
    this.btl = btl;
    peer = btl.endpoint(1 - btl.rank());
    outgoing = Span.of(Arena.ofAuto().allocate(size, 4096));
    incoming = Span.of(Arena.ofAuto().allocate(size, 4096));
    onPut =
        failure -> {
          putting--;
          if (failure != null) {
            throw failure;
          }
        };
  }

  public static void main(String[] arguments) {
    try (Btl btl = Btl.open()) {
      for (int i = 0; i < arguments.length; i += 2) {
        int size = Integer.parseInt(arguments[i]);
        int rounds = Integer.parseInt(arguments[i + 1]);
        PingPong game = new PingPong(btl, size);
        game.meet();
        for (int batch = 0; batch < 100; batch++) {
          game.play(Math.ceilDiv(rounds, 100)); // for the compiler, and the provider's connection
        }
        long start = System.nanoTime();
        game.play(rounds);
        double hop = (System.nanoTime() - start) / 2e3 / rounds;
        if (btl.rank() == 0) {
          System.out.printf(Locale.ROOT, "%d %.3f%n", size, hop);
        }
        game.rest();
      }
    }
  }

  private void meet() {
    btl.onMessage(KEY, (from, message) -> target.readFrom(message, 0));
    btl.onMessage(
        DATA,
        (from, message) -> {
          Span.copy(message, 0, incoming, 0, message.size());
          arrived++;
        });
    btl.onMessage(DONE, (from, message) -> peerIsDone = true);
    btl.onRemoteData((from, data) -> arrived++);
    Span key = Span.of(new byte[RemoteKey.BYTES]);
    peer.module().register(incoming, Access.WRITE).key().writeTo(key, 0);
    btl.bootstrap().allGather(new byte[0]);
    btl.await(() -> peer.sendInline(KEY, key));
    btl.await(() -> target.length() > 0);
  }

  /** Waits until the peer needs no more of this rank's polling. */
  private void rest() {
    btl.await(() -> putting == 0);
    btl.await(() -> peer.sendInline(DONE, new Span()));
    btl.await(() -> peerIsDone);
  }

  private void play(int rounds) {
    for (int i = 0; i < rounds; i++) {
      if (btl.rank() == 0) {
        send();
        receive(sent);
      } else {
        receive(sent + 1);
        send();
      }
    }
  }

  private void send() {
    while (putting > 0) {
      progress();
    }
    outgoing.putLong(outgoing.size() - Long.BYTES, ++sent);
    if (outgoing.size() <= peer.module().limits().maxSend()) {
      while (!peer.sendInline(DATA, outgoing)) {
        progress();
      }
      return;
    }
    Transfer put;
    while ((put = peer.newTransfer()) == null) {
      progress();
    }
    putting++;
    put.addLocal(outgoing).addRemote(target, 0, outgoing.size()).withData(0).put(onPut);
  }

  private void receive(long number) {
    while (arrived < number) {
      progress();
    }
    if (incoming.getLong(incoming.size() - Long.BYTES) != number) {
      throw new AssertionError("hop " + number + " brought the wrong data");
    }
  }

  private void progress() {
    if (peer.module().progress() == 0 && peer.failure() != null) {
      throw peer.failure();
    }
  }
}
