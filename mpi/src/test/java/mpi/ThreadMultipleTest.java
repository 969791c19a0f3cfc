package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadMultipleTest {
  @ParameterizedTest
  @CsvSource({"false, 4, 60", "true, 100, 4"})
  void threadsHoldTheirOwnConversationsAtOnce(boolean virtual, int threads, int rounds) {
    MpiJob.run(
        2,
        MPI.THREAD_MULTIPLE,
        Map.of(),
        () -> {
          assertThat(MPI.queryThread()).isEqualTo(MPI.THREAD_MULTIPLE);
          assertThat(MPI.isThreadMain()).isTrue();
          List<FutureTask<Integer>> conversations = new ArrayList<>();
          for (int i = 0; i < threads; i++) {
            int tag = MPI.COMM_WORLD.getRank() == 0 ? i : threads - 1 - i;
            FutureTask<Integer> conversation = new FutureTask<>(() -> converse(tag, rounds));
            (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(conversation);
            conversations.add(conversation);
          }
          for (FutureTask<Integer> conversation : conversations) {
            assertThat(conversation.get()).isEqualTo(rounds);
          }
        });
  }

  @Test
  void threadsAccumulateIntoOneWindow() {
    MpiJob.run(
        2,
        MPI.THREAD_MULTIPLE,
        Map.of(),
        () -> {
          IntBuffer counter = MPI.newIntBuffer(1);
          Win win = new Win(counter, 1, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
          int peer = 1 - MPI.COMM_WORLD.getRank();
          win.fence(0);
          List<FutureTask<Boolean>> adders = new ArrayList<>();
          for (int i = 0; i < 3; i++) {
            adders.add(
                new FutureTask<>(
                    () -> {
                      for (int round = 0; round < 10; round++) {
                        win.accumulate(new int[] {1}, 1, MPI.INT, peer, 0, 1, MPI.INT, MPI.SUM);
                      }
                      return true;
                    }));
            Thread.ofPlatform().daemon().start(adders.getLast());
          }
          for (FutureTask<Boolean> adder : adders) {
            adder.get();
          }
          win.fence(0);
          assertThat(counter.get(0)).isEqualTo(30);
          win.free();
        });
  }

  /** Returns how many rounds came back right. */
  private static int converse(int tag, int rounds) throws MPIException {
    Comm world = MPI.COMM_WORLD;
    int peer = 1 - world.getRank();
    int right = 0;
    for (int round = 0; round < rounds; round++) {
      int[] out = new int[round % 4 == 3 ? 20_000 : 1];
      int[] in = new int[out.length];
      out[out.length - 1] = tag * 1000 + round;
      Request send = world.iSend(out, out.length, MPI.INT, peer, tag);
      if (round % 2 == 0) {
        Message message = new Message();
        while (message.imProbe(peer, tag, world) == null) {}
        message.mRecv(in, in.length, MPI.INT);
      } else {
        world.recv(in, in.length, MPI.INT, peer, tag);
      }
      send.waitFor();
      right += in[in.length - 1] == out[out.length - 1] ? 1 : 0;
    }
    return right;
  }

  @Test
  void threadsThatCallTogetherAtALowerLevelDoNoHarm() {
    MpiJob.run(
        2,
        () -> {
          FutureTask<Integer> other = new FutureTask<>(() -> converse(1, 200));
          Thread.ofPlatform().daemon().start(other);
          assertThat(converse(0, 200)).isEqualTo(200);
          assertThat(other.get()).isEqualTo(200);
        });
  }

  @EveryTransport
  void tenThousandVirtualThreadsParkInTheirReceives(String transport) {
    int count = 10_000;
    MpiJob.run(
        2,
        MPI.THREAD_MULTIPLE,
        MpiJob.over(transport),
        () -> {
          Comm world = MPI.COMM_WORLD;
          if (world.getRank() == 1) {
            world.barrier();
            for (int tag = count - 1; tag >= 0; tag--) {
              world.send(new int[] {tag}, 1, MPI.INT, 0, tag);
            }
            return;
          }
          List<FutureTask<Integer>> receives = new ArrayList<>();
          List<Thread> threads = new ArrayList<>();
          for (int i = 0; i < count; i++) {
            int tag = i;
            receives.add(
                new FutureTask<>(
                    () -> {
                      int[] word = new int[1];
                      world.recv(word, 1, MPI.INT, 1, tag);
                      return word[0];
                    }));
            threads.add(Thread.ofVirtual().start(receives.getLast()));
          }
          // A thread that polled, or napped between polls, would never be seen waiting with no
          // deadline.
          while (!threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING)) {
            Thread.sleep(10);
          }
          world.barrier();
          for (int i = 0; i < count; i++) {
            assertThat(receives.get(i).get()).isEqualTo(i);
          }
        });
  }

  @Test
  void oneThreadWaitsForRequestsOfSeveralWorkers() {
    MpiJob.run(
        2,
        MPI.THREAD_MULTIPLE,
        Map.of(),
        () -> {
          Comm[] comms = {MPI.COMM_WORLD, MPI.COMM_WORLD.dup(), MPI.COMM_WORLD.dup()};
          int peer = 1 - MPI.COMM_WORLD.getRank();
          int count = 300_000;
          MPI.attachBuffer(new byte[3 * 4 * count]);
          int[][] received = new int[comms.length][count];
          Request[] receives = new Request[comms.length];
          for (int i = 0; i < comms.length; i++) {
            int[] data = new int[count];
            data[count - 1] = i + 1;
            comms[i].bSend(data, count, MPI.INT, peer, 0);
            receives[i] = comms[i].iRecv(received[i], count, MPI.INT, peer, 0);
          }
          int first = Request.waitAny(receives);
          assertThat(received[first][count - 1]).isEqualTo(first + 1);
          Request.waitAll(receives);
          assertThat(Arrays.stream(received).map(data -> data[count - 1])).containsExactly(1, 2, 3);
          MPI.detachBuffer();
        });
  }
}
