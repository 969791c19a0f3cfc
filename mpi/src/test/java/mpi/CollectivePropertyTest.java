package mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds every collective against a sequential model, with each algorithm on 1 to 8 ranks. */
@Tag(RankProcesses.TAG)
class CollectivePropertyTest {
  /** Ranks that are processes are dearer, and their transport is what is being tested. */
  private final boolean thorough = RankProcesses.current() == null;

  private final int ranks = thorough ? 8 : 4;

  /** Nonblocking calls overlap in groups of up to this many, with blocking ones among them. */
  private static final int IN_FLIGHT = 6;

  private interface Model {
    void call(Trial trial) throws Exception;
  }

  private static List<Model> models(boolean inter) {
    List<Model> models =
        new ArrayList<>(
            List.of(
                MovementModels::barrier,
                MovementModels::bcast,
                MovementModels::gather,
                MovementModels::gatherv,
                MovementModels::scatter,
                MovementModels::scatterv,
                MovementModels::allGather,
                MovementModels::allGatherv,
                MovementModels::allToAll,
                MovementModels::allToAllv,
                MovementModels::allToAllw,
                t -> new ReductionModels(t).reduce(),
                t -> new ReductionModels(t).allReduce(),
                t -> new ReductionModels(t).reduceScatter(),
                t -> new ReductionModels(t).reduceScatterBlock()));
    if (!inter) {
      models.add(t -> new ReductionModels(t).scan());
      models.add(t -> new ReductionModels(t).exScan());
    }
    return models;
  }

  @Test
  void shortDataAmongFewRanksInEveryForm() {
    boolean all = thorough;
    MpiJob.run(
        ranks,
        Map.of("coll_star", "always"),
        () -> {
          everySize(all ? 12 : 3, 9);
          if (all) {
            neighborhoods(40);
            check(MPI.COMM_SELF, models(false), 60, 3);
            everyMethodWasCalledBySomeRank();
          }
        });
  }

  @Test
  void shortDataInLogarithmicRounds() {
    int rounds = thorough ? 12 : 3;
    MpiJob.run(
        ranks, Map.of("coll_star", "never", "coll_direct_ranks", "1"), () -> everySize(rounds, 9));
  }

  @Test
  void longDataInPiecesAndRings() {
    Map<String, String> parameters =
        Map.of("coll_long_threshold", "1", "coll_short_limit", "0", "coll_direct_ranks", "3");
    int rounds = thorough ? 12 : 3;
    MpiJob.run(ranks, parameters, () -> everySize(rounds, 150));
  }

  @Test
  void dataBeyondTheEagerLimitWithDefaultThresholds() {
    int rounds = thorough ? 3 : 1;
    MpiJob.run(
        3,
        () -> {
          check(MPI.COMM_WORLD, models(false), rounds, 40_000);
          Intracomm part = MPI.COMM_WORLD.split(MPI.COMM_WORLD.getRank() / 2, 0);
          check(part, models(false), rounds, 40_000);
          check(bridge(part, 2), models(true), 1, 20_000);
        });
  }

  /** A late rank makes the others go on with a cached schedule from the middle. */
  @ParameterizedTest
  @CsvSource({"always, 8, 131072, 9", "never, 1, 131072, 9", "never, 8, 512, 150"})
  void repeatedCallsOnOtherBuffers(String star, String direct, String threshold, int longest) {
    int rounds = thorough ? 4 : 1;
    MpiJob.run(
        thorough ? 5 : 4,
        Map.of("coll_star", star, "coll_direct_ranks", direct, "coll_long_threshold", threshold),
        () -> {
          repeat(MPI.COMM_WORLD, models(false), rounds, longest);
          Intracomm part = MPI.COMM_WORLD.split(MPI.COMM_WORLD.getRank() < 2 ? 0 : 1, 0);
          repeat(part, models(false), rounds, longest);
          repeat(bridge(part, 2), models(true), 1, longest);
        });
  }

  private static void repeat(Comm comm, List<Model> models, int rounds, int longest)
      throws Exception {
    long seed = longest;
    for (int round = 0; round < rounds; round++) {
      for (Model model : models) {
        seed++;
        for (int repetition = 1; repetition <= 4; repetition++) {
          if (repetition == 4 && round == 0 && seed % comm.getSize() == comm.getRank()) {
            Thread.sleep(12);
          }
          Trial trial = new Trial(comm, seed, longest, repetition);
          model.call(trial);
          trial.verify();
        }
      }
    }
  }

  /** Splits the world in two at every place, in falling rank order, and joins the parts again. */
  private static void everySize(int rounds, int longest) throws Exception {
    int me = MPI.COMM_WORLD.getRank();
    check(MPI.COMM_WORLD, models(false), rounds, longest);
    int size = MPI.COMM_WORLD.getSize();
    for (int cut = 1; cut <= size / 2; cut++) {
      Intracomm part = MPI.COMM_WORLD.split(me < cut ? 0 : 1, me == 0 || me == cut ? -size : -me);
      check(part, models(false), rounds, longest);
      check(bridge(part, cut), models(true), rounds / 3, longest);
    }
  }

  private static Intercomm bridge(Intracomm part, int cut) throws MPIException {
    return MPI.COMM_WORLD.createIntercomm(part, 0, MPI.COMM_WORLD.getRank() < cut ? cut : 0, 0);
  }

  private static void neighborhoods(int rounds) throws Exception {
    int size = MPI.COMM_WORLD.getSize();
    CartComm grid =
        MPI.COMM_WORLD.createCart(new int[] {size / 2, 2}, new boolean[] {true, false}, true);
    int me = grid.getRank();
    int[] around = {(me + size - 2) % size, (me + 2) % size, MPI.PROC_NULL, MPI.PROC_NULL};
    around[3 - me % 2] = me ^ 1;
    check(grid, List.of(t -> MovementModels.neighbors(t, around, around)), rounds, 9);

    // Edges lead to the proper multiples of a rank, so some ranks have none.
    int[] from = IntStream.range(2, me).filter(d -> me % d == 0).toArray();
    int[] to = IntStream.range(me + 1, size).filter(m -> me > 1 && m % me == 0).toArray();
    GraphComm graph = MPI.COMM_WORLD.createDistGraphAdjacent(from, to, MPI.INFO_NULL, false);
    check(graph, List.of(t -> MovementModels.neighbors(t, from, to)), rounds, 9);
  }

  private static void check(Comm comm, List<Model> models, int rounds, int longest)
      throws Exception {
    int sizes = comm.getSize() * (comm instanceof Intercomm inter ? inter.getRemoteSize() : 100);
    long seed = sizes * 100_000L + longest;
    Random order = new Random(MPI.COMM_WORLD.getRank());
    List<Trial> inFlight = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      for (Model model : models) {
        Trial trial = new Trial(comm, seed++, longest);
        model.call(trial);
        inFlight.add(trial);
        if (inFlight.size() > order.nextInt(IN_FLIGHT)) {
          verifyAll(inFlight, order);
        }
      }
    }
    verifyAll(inFlight, order);
  }

  private static void verifyAll(List<Trial> trials, Random order) throws MPIException {
    Collections.shuffle(trials, order);
    for (Trial trial : trials) {
      trial.verify();
    }
    trials.clear();
  }

  private static void everyMethodWasCalledBySomeRank() throws MPIException {
    List<Method> methods =
        Stream.of(Intracomm.class.getMethods())
            .filter(
                m ->
                    m.getName().matches("(?i).*(barrier|bcast|gather|scatter|toall|reduce|scan).*"))
            .filter(m -> !m.getName().matches("reduceLocal|.*Objects?"))
            .sorted((a, b) -> a.toString().compareTo(b.toString()))
            .toList();
    int[] called = methods.stream().mapToInt(m -> Trial.CALLED.contains(m) ? 1 : 0).toArray();
    MPI.COMM_WORLD.allReduce(called, called.length, MPI.INT, MPI.MAX);
    assertThat(IntStream.range(0, called.length).filter(i -> called[i] == 0).mapToObj(methods::get))
        .isEmpty();
  }
}
