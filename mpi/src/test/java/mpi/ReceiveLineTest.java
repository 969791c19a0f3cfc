package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Short receives wait in a line whose places are used again, which a program must not notice. */
class ReceiveLineTest {
  private static final int ROUNDS = 300;

  /** A receive, and the message that the model says it will take. */
  private static final class Expected {
    final int[] data = {-1};
    int tag;
    int value;
    int actualTag;
    boolean cancelled;
    Request request;

    void verify() throws MPIException {
      Status status = request.waitStatus();
      assertThat(status.isCancelled()).isEqualTo(cancelled);
      assertThat(data[0]).isEqualTo(cancelled ? -1 : value);
      assertThat(cancelled || status.getTag() == actualTag).isTrue();
    }
  }

  @Test
  void eachMessageTakesTheOldestReceiveThatFitsHoweverLongItsRequestIsKept() {
    MpiJob.run(
        2,
        () -> {
          Random common = new Random(1);
          List<Expected> kept = new ArrayList<>();
          for (int round = 0; round < ROUNDS; round++) {
            int count = round % 100 == 50 ? 1500 : 1 + common.nextInt(1 << common.nextInt(7));
            boolean orderly = round % 3 != 0;
            List<Expected> receives = post(common, count, orderly);
            MPI.COMM_WORLD.barrier();
            send(common, receives, orderly, round << 16);
            kept.addAll(receives);
            while (kept.size() > common.nextInt(40)) {
              Expected next = kept.remove(common.nextInt(4) == 0 ? kept.size() - 1 : 0);
              if (next.request != null) {
                next.verify();
              }
            }
          }
          for (Expected rest : kept) {
            if (rest.request != null) {
              rest.verify();
            }
          }
        });
  }

  @Test
  void aWaitingReceiveKeepsItsBufferAliveAndAFinishedOneDoesNot() {
    MpiJob.run(
        2,
        () -> {
          Comm world = MPI.COMM_WORLD;
          if (world.getRank() == 1) {
            world.recv(null, 0, MPI.BYTE, 0, 1);
            world.send(new int[] {5}, 1, MPI.INT, 0, 0);
            return;
          }
          ByteBuffer buffer = ByteBuffer.allocateDirect(4);
          WeakReference<ByteBuffer> watched = new WeakReference<>(buffer);
          Request request = world.iRecv(buffer, 1, MPI.INT, 1, 0);
          buffer = null;
          System.gc();
          assertThat(watched.refersTo(null)).isFalse();

          world.send(null, 0, MPI.BYTE, 1, 1);
          request.waitFor();
          System.gc();
          assertThat(watched.refersTo(null)).isTrue();
        });
  }

  private static List<Expected> post(Random common, int count, boolean orderly)
      throws MPIException {
    List<Expected> receives = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Expected receive = new Expected();
      receive.tag = !orderly && common.nextInt(30) == 0 ? MPI.ANY_TAG : common.nextInt(3);
      receive.cancelled = !orderly && common.nextInt(30) == 0;
      if (MPI.COMM_WORLD.getRank() == 0) {
        receive.request = MPI.COMM_WORLD.iRecv(receive.data, 1L, MPI.INT, 1, receive.tag);
        if (receive.cancelled) {
          receive.request.cancel();
        }
      }
      receives.add(receive);
    }
    return receives;
  }

  private static void send(Random common, List<Expected> receives, boolean orderly, int firstValue)
      throws MPIException {
    List<Expected> waiting = new ArrayList<>(receives);
    waiting.removeIf(receive -> receive.cancelled);
    for (int value = firstValue; !waiting.isEmpty(); value++) {
      int aim = orderly || common.nextInt(10) > 0 ? 0 : common.nextInt(waiting.size());
      int tag = Math.max(0, waiting.get(aim).tag);
      Expected taker =
          waiting.stream()
              .filter(receive -> receive.tag == tag || receive.tag == MPI.ANY_TAG)
              .findFirst()
              .orElseThrow();
      waiting.remove(taker);
      taker.value = value;
      taker.actualTag = tag;
      if (MPI.COMM_WORLD.getRank() == 1) {
        MPI.COMM_WORLD.send(new int[] {value}, 1, MPI.INT, 0, tag);
      }
    }
  }
}
