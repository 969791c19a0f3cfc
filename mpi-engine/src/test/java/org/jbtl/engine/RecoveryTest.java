package org.jbtl.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RecoveryTest {
  private static final DataType INT = DataType.of(Element.INT);
  private static final StatusFactory<Integer> SOURCE = (source, _, _, _, _, _) -> source;

  private static final class Request extends RequestHandle {}

  /** The coordinator, and then its successor, die before each message that they would send. */
  static Stream<Arguments> kills() {
    return IntStream.rangeClosed(0, 5)
        .boxed()
        .flatMap(
            first ->
                IntStream.of(0, 1, 2, 3, 4, 5, 6, 7, 99)
                    .mapToObj(second -> Arguments.of(first, second)));
  }

  @ParameterizedTest
  @MethodSource("kills")
  void survivorsAgreeWhereverCoordinatorsDie(int first, int second) throws Exception {
    assertSurvivorsAgree(5, Map.of(0, first, 1, second));
  }

  @Test
  void survivorsAgreeUnderSeededKills() throws Exception {
    for (int seed = 0; seed < Integer.getInteger("jbtl.seeds", 40); seed++) {
      Random random = new Random(seed);
      int size = 3 + random.nextInt(7);
      Map<Integer, Integer> kills = new HashMap<>();
      for (int i = random.nextInt(size - 1); i >= 0; i--) {
        kills.put(random.nextInt(i + 2), random.nextInt(3 * size));
      }
      assertSurvivorsAgree(size, kills);
    }
  }

  @Test
  void aMasterReceivesOnFromAnySourceOnceItHasAcknowledged() throws Exception {
    // Rank 0 has never talked to rank 40, and hears of its death from the ranks that watch it.
    MemoryJob job = new MemoryJob(64, 4);
    job.run(
        (engine, rank) -> {
          Communicator world = engine.world();
          int[] word = {rank.rank()};
          if (rank.rank() == 40) {
            rank.die();
          }
          if (rank.rank() != 0) {
            job.meet();
          }
          if (rank.isDead()) {
            return;
          }
          if (rank.rank() == 0) {
            Request pending = world.messaging().startReceive(word, 0, 1, INT, -1, 0, new Request());
            raises(
                ErrorClass.PROC_ABORTED,
                () -> world.messaging().receive(word, 0, 1, INT, -1, 1, SOURCE));
            assertThat(rank.connections.get()).isLessThan(24);
            job.meet();
            raises(ErrorClass.PROC_FAILED_PENDING, () -> engine.requests().await(pending, null));
            assertThat(world.failed().toArray()).containsExactly(world.group().processAt(40));
            assertThat(world.acknowledgeFailed(0)).isZero();
            raises(ErrorClass.PROC_FAILED_PENDING, () -> engine.requests().await(pending, null));
            assertThat(world.acknowledgeFailed(9)).isOne();
            world.messaging().send(SendMode.STANDARD, null, 0, 0, INT, 7, 2);
            assertThat(engine.requests().await(pending, SOURCE)).isEqualTo(7);
            assertThat(word).containsExactly(7);
            assertThat(world.messaging().receive(word, 0, 1, INT, -1, 1, SOURCE)).isEqualTo(7);
          } else if (rank.rank() == 7) {
            world.messaging().receive(null, 0, 0, INT, 0, 2, SOURCE);
            world.messaging().send(SendMode.STANDARD, word, 0, 1, INT, 0, 0);
            world.messaging().send(SendMode.STANDARD, word, 0, 1, INT, 0, 1);
          }
          raises(ErrorClass.PROC_ABORTED, () -> world.agree(1));
          engine.finish();
        });
  }

  @Test
  void aRevocationEndsEveryKindOfWaitAndLeavesOtherCommunicatorsAlone() throws Exception {
    new MemoryJob(6, 2)
        .run(
            (engine, rank) -> {
              Communicator world = engine.world();
              Communicator doomed = world.duplicate(null);
              int[] data = new int[100_000];
              assertThat(doomed.isRevoked()).isFalse();
              world.collectives().barrier(null);
              switch (rank.rank()) {
                case 0 -> {
                  Thread.sleep(50);
                  doomed.revoke();
                }
                case 1 ->
                    raises(
                        ErrorClass.REVOKED,
                        () -> doomed.messaging().receive(data, 0, 1, INT, 0, 0, SOURCE));
                case 2 ->
                    raises(
                        ErrorClass.REVOKED,
                        () -> doomed.messaging().probe(-1, 5, true, null, SOURCE));
                case 3 -> raises(ErrorClass.REVOKED, () -> doomed.collectives().barrier(null));
                case 4 -> raises(ErrorClass.REVOKED, () -> doomed.split(0, 0));
                default ->
                    raises(
                        ErrorClass.REVOKED,
                        () -> {
                          while (true) {
                            doomed
                                .messaging()
                                .send(SendMode.STANDARD, data, 0, data.length, INT, 1, 9);
                          }
                        });
              }
              assertThat(doomed.isRevoked()).isTrue();
              raises(
                  ErrorClass.REVOKED,
                  () -> doomed.messaging().send(SendMode.STANDARD, data, 0, 1, INT, 0, 0));
              raises(
                  ErrorClass.REVOKED,
                  () -> doomed.messaging().receive(data, 0, 1, INT, -1, -1, SOURCE));
              assertThat(doomed.agree(~(1 << rank.rank()))).isEqualTo(~0b111111);
              assertThat(sum(doomed.shrink())).isEqualTo(6);
              doomed.free();
              assertThat(sum(world)).isEqualTo(6);
              engine.finish();
            });
  }

  @Test
  void anIntercommunicatorAgreesOnTheRemoteFlagsAndShrinksBothGroups() throws Exception {
    new MemoryJob(5, 1)
        .run(
            (engine, rank) -> {
              int side = rank.rank() % 2;
              Communicator inter =
                  engine.world().split(side, 0).createInter(0, engine.world(), 1 - side, 0);
              assertThat(inter.agree(side == 0 ? 0b0110 : 0b1100))
                  .isEqualTo(side == 0 ? 0b1100 : 0b0110);
              if (rank.rank() == 2) {
                rank.die();
                return;
              }
              Communicator rest = inter.shrink();
              assertThat(List.of(rest.group().size(), rest.peers().size(), sum(rest)))
                  .containsOnly(2);
              engine.finish();
            });
  }

  private static void assertSurvivorsAgree(int size, Map<Integer, Integer> kills) throws Exception {
    MemoryJob job = new MemoryJob(size, 1);
    Map<Integer, List<Object>> outcomes = new ConcurrentHashMap<>();
    job.run(
        (engine, rank) -> {
          Communicator world = engine.world();
          List<Object> seen = new ArrayList<>();
          rank.dieAfter(kills.getOrDefault(rank.rank(), 1000));
          for (int round = 0; round < 3; round++) {
            try {
              int flags = world.agree(~(1 << rank.rank()));
              assertThat(flags & 1 << rank.rank()).isZero();
              seen.add(flags);
            } catch (MpiError e) {
              seen.add(e.errorClass());
              assertThat(world.acknowledgeFailed(size)).isPositive();
            }
          }
          ProcessGroup survivors = world.shrink().group();
          assertThat(survivors.rankOf(engine.process())).isNotNegative();
          seen.add(Arrays.toString(survivors.toArray()));
          outcomes.put(rank.rank(), seen);
          engine.finish();
        });
    assertThat(
            job.ranks.stream()
                .filter(rank -> !rank.isDead())
                .map(rank -> outcomes.get(rank.rank()))
                .distinct())
        .as("%d ranks, kills %s", size, kills)
        .singleElement()
        .isNotNull();
  }

  private static int sum(Communicator on) {
    int[] sum = {0};
    on.collectives().allReduce(new int[] {1}, 0, sum, 0, 1, INT, new ReduceOp(Operator.SUM), null);
    return sum[0];
  }

  private static void raises(ErrorClass expected, Executable call) {
    MpiError error = assertThrows(MpiError.class, call);
    assertThat(error.errorClass()).as(error.getMessage()).isEqualTo(expected);
  }
}
