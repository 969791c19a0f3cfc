package org.jbtl.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EngineTest {
  private static final DataType INT = DataType.of(Element.INT);
  private static final StatusFactory<Long> LENGTH = (_, _, bytes, _, _, _) -> bytes;

  private static final class Request extends RequestHandle {}

  @ParameterizedTest
  @ValueSource(ints = {2, 100_000})
  void everyBufferIsAddressedFromItsOffset(int count) {
    Engines.run(
        2,
        0,
        Engines.over("xpmem"),
        engine -> {
          Communicator world = engine.world();
          int peer = 1 - world.rank();
          int[] numbers = IntStream.range(0, count + 3).toArray();
          IntBuffer direct = Buffers.allocate(count + 3, 4).asIntBuffer();
          int[] last = new int[2 * count + 3];

          Request receive =
              world.messaging().startReceive(direct, 8, count, INT, peer, 0, new Request());
          world.messaging().send(SendMode.STANDARD, numbers, 12, count, INT, peer, 0);
          assertThat(engine.requests().await(receive, LENGTH)).isEqualTo(4L * count);
          world
              .messaging()
              .sendReceive(direct, 8, count, INT, peer, 0, last, 4, count, INT, peer, 0, LENGTH);
          assertThat(new int[] {last[0], last[1], last[count]}).containsExactly(0, 3, count + 2);

          world
              .collectives()
              .allReduce(numbers, 4, direct, 12, count, INT, new ReduceOp(Operator.SUM), null);
          world
              .collectives()
              .allGatherVarying(
                  direct,
                  12,
                  count,
                  INT,
                  last,
                  8,
                  new int[] {count, count},
                  new int[] {count, 0},
                  INT,
                  null);
          assertThat(new int[] {last[1], last[2], last[count + 2], last[2 * count + 1]})
              .containsExactly(3, 2, 2, 2 * count);
        });
  }

  @Test
  void onlyPeersThatAreUsedGetAnEntry() {
    Engines.run(
        8,
        0,
        Engines.over("xpmem"),
        engine -> {
          int rank = engine.world().rank();
          assertThat(engine.workers.peers().size()).isZero();
          engine
              .world()
              .messaging()
              .sendReceive(null, 0, 0, INT, rank ^ 1, 0, null, 0, 0, INT, rank ^ 1, 0, LENGTH);
          assertThat(engine.workers.peers().size()).isOne();
          engine.btl().bootstrap().allGather(new byte[0]);
        });
  }

  @ParameterizedTest
  @CsvSource({"0, xpmem", "2, tcp"})
  void belowThreadMultipleThereIsOneWorker(int level, String transport) {
    Engines.run(
        2,
        level,
        Engines.over(transport),
        engine -> {
          engine.world().duplicate(null).split(0, 0).collectives().barrier(null);
          assertThat(engine.workers.all()).hasSize(1);
        });
  }

  /**
   * One thread sits in a call on one communicator, with its lock, until the others have finished.
   */
  @ParameterizedTest
  @ValueSource(strings = {"xpmem", "tcp"})
  void threadsOnDifferentCommunicatorsShareNoLock(String transport) {
    Engines.run(
        3,
        Engine.THREAD_MULTIPLE,
        Engines.over(transport),
        engine -> {
          Communicator held = engine.world().duplicate(null);
          List<Communicator> others =
              List.of(engine.world(), engine.world().duplicate(null), held.split(0, 0));
          List<FutureTask<int[]>> sums = new ArrayList<>();
          held.requestScope.run(
              () -> {
                for (Communicator other : others) {
                  sums.add(new FutureTask<>(() -> sum(other)));
                  Thread.ofPlatform().daemon().start(sums.getLast());
                }
                assertThat(sums).allSatisfy(sum -> assertThat(sum.get()).containsOnly(3));
              });
          assertThat(engine.workers.all()).hasSize(4);
        });
  }

  @Test
  void aFreedCommunicatorLeavesItsWorkerToTheNext() {
    Engines.run(
        2,
        Engine.THREAD_MULTIPLE,
        Engines.over("xpmem"),
        engine -> {
          for (int i = 0; i < 20; i++) {
            Communicator twin = engine.world().duplicate(null);
            assertThat(sum(twin)).containsOnly(2);
            twin.free();
          }
          assertThat(engine.workers.all()).hasSize(2);
        });
  }

  private static int[] sum(Communicator on) {
    int[] ones = new int[50_000];
    Arrays.fill(ones, 1);
    on.collectives()
        .allReduce(
            Collectives.IN_PLACE, 0, ones, 0, ones.length, INT, new ReduceOp(Operator.SUM), null);
    return ones;
  }
}
