package mpi;

import static mpi.CommunicatorTest.assertMembers;
import static mpi.CommunicatorTest.duplicates;
import static mpi.Errors.raises;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi.MPI.PROC_NULL;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopologyTest {
  private static final int[] NONE = {};

  @Test
  void topologiesFollowTheStandard() {
    MpiJob.run(
        7,
        () -> {
          CartComm grid =
              COMM_WORLD.createCart(new int[] {3, 1, 2}, new boolean[] {false, true, true}, true);
          assertThat(grid.isNull()).isEqualTo(COMM_WORLD.getRank() == 6);
          if (!grid.isNull()) {
            gridsCountWithTheLastCoordinateFastest((CartComm) duplicates(grid).getLast());
            gridsAreSliced(grid);
            narrowPeriodicDimensionsKeepTheirDirections(grid);
          }
          graphsAreKnownToAll();
          anyRankMayNameAnEdge();
          adjacentGraphsKeepTheirOrder();
          badShapesAreRefused();
        });
  }

  @Test
  void dimensionsAreAsEqualAsPossible() {
    MpiJob.run(
        1,
        () -> {
          assertThat(dims(6, 0, 0)).containsExactly(3, 2);
          assertThat(dims(7, 0, 0)).containsExactly(7, 1);
          assertThat(dims(6, 0, 3, 0)).containsExactly(2, 3, 1);
          assertThat(dims(72, 0, 0)).containsExactly(9, 8);
          assertThat(dims(360, 0, 0, 0)).containsExactly(9, 8, 5);
          assertThat(dims(1 << 30, 0, 0, 0, 0)).containsExactly(256, 256, 128, 128);
          assertThat(dims(Integer.MAX_VALUE, 0, 0)).containsExactly(Integer.MAX_VALUE, 1);
          assertThat(dims(1)).isEmpty();
          raises(MPI.ERR_DIMS, () -> dims(7, 0, 3, 0));
          raises(MPI.ERR_DIMS, () -> dims(8, 2, 2));
          raises(MPI.ERR_DIMS, () -> dims(4, -1, 0));
          raises(MPI.ERR_DIMS, () -> dims(0, 0));
        });
  }

  private static int[] dims(int nodes, int... dims) throws MPIException {
    CartComm.createDims(nodes, dims);
    return dims;
  }

  private static void gridsCountWithTheLastCoordinateFastest(CartComm grid) throws MPIException {
    int me = grid.getRank();
    CartParms shape = grid.getTopo();
    assertThat(grid.getTopology()).isEqualTo(MPI.CART);
    assertThat(IntStream.range(0, shape.getDimCount()).map(shape::getDim)).containsExactly(3, 1, 2);
    assertThat(IntStream.range(0, 3).mapToObj(shape::getPeriod)).containsExactly(false, true, true);
    assertThat(IntStream.range(0, 3).map(shape::getCoord)).containsExactly(me / 2, 0, me % 2);
    assertThat(grid.getCoords(5)).containsExactly(2, 0, 1);
    assertThat(grid.getRank(new int[] {1, 9, -1})).isEqualTo(3);

    ShiftParms down = grid.shift(0, -2);
    assertThat(down.getRankDest()).isEqualTo(me >= 4 ? me - 4 : PROC_NULL);
    assertThat(down.getRankSource()).isEqualTo(me < 2 ? me + 4 : PROC_NULL);
    assertThat(grid.shift(2, Integer.MAX_VALUE).getRankDest()).isEqualTo(me ^ 1);
    assertThat(grid.shift(0, 0).getRankSource()).isEqualTo(me);
    assertThat(grid.map(new int[] {2, 2}, new boolean[2])).isEqualTo(me < 4 ? me : MPI.UNDEFINED);

    raises(MPI.ERR_ARG, () -> grid.getRank(new int[] {3, 0, 0}));
    raises(MPI.ERR_ARG, () -> grid.getRank(new int[2]));
    raises(MPI.ERR_RANK, () -> grid.getCoords(6));
    raises(MPI.ERR_DIMS, () -> grid.shift(3, 1));
    raises(MPI.ERR_DIMS, () -> grid.map(new int[] {7}, new boolean[1]));
    assertThat(grid.split(0, 0).getTopology()).isEqualTo(MPI.UNDEFINED);
  }

  private static void gridsAreSliced(CartComm grid) throws MPIException {
    int me = grid.getRank();
    CartComm column = grid.sub(new boolean[] {true, true, false});
    assertMembers(column, me % 2, 2 + me % 2, 4 + me % 2);
    assertThat(column.getCoords(column.getRank())).containsExactly(me / 2, 0);
    assertThat(column.getTopo().getPeriod(1)).isTrue();
    CartComm point = grid.sub(new boolean[3]);
    assertMembers(point, me);
    assertThat(point.getTopo().getDimCount()).isZero();
    assertThat(point.getRank(NONE)).isZero();
  }

  private static void narrowPeriodicDimensionsKeepTheirDirections(CartComm grid)
      throws MPIException {
    int me = grid.getRank();
    int[] sent = IntStream.range(0, 6).map(block -> 10 * me + block).toArray();
    int[] got = {-1, -1, -1, -1, -1, -1};
    grid.neighborAllToAll(sent, 1, INT, got, 1, INT);
    int other = 10 * (me ^ 1);
    assertThat(got)
        .containsExactly(
            me < 2 ? -1 : 10 * (me - 2) + 1,
            me >= 4 ? -1 : 10 * (me + 2),
            10 * me + 3,
            10 * me + 2,
            other + 5,
            other + 4);
  }

  private static void graphsAreKnownToAll() throws MPIException {
    int[] index = {3, 5, 6};
    int[] edges = {1, 2, 1, 0, 0, 0};
    GraphComm created = COMM_WORLD.createGraph(index, edges, false);
    assertThat(COMM_WORLD.createGraph(NONE, NONE, false).isNull()).isTrue();
    int me = COMM_WORLD.getRank();
    assertThat(created.isNull()).isEqualTo(me >= 3);
    if (me >= 3) {
      return;
    }
    GraphComm graph = (GraphComm) duplicates(created).getFirst();
    GraphParms shape = graph.getDims();
    assertThat(graph.getTopology()).isEqualTo(MPI.GRAPH);
    assertThat(IntStream.range(0, shape.getIndexCount()).map(shape::getIndex).toArray())
        .isEqualTo(index);
    assertThat(IntStream.range(0, shape.getEdgeCount()).map(shape::getEdge).toArray())
        .isEqualTo(edges);
    assertThat(graph.getNeighbors(0)).containsExactly(1, 2, 1);
    assertThat(graph.map(new int[2], NONE)).isEqualTo(me < 2 ? me : MPI.UNDEFINED);
    raises(MPI.ERR_RANK, () -> graph.getNeighbors(3));
    raises(MPI.ERR_TOPOLOGY, graph::getDistGraphNeighbors);

    int[] got = new int[3];
    graph.neighborAllToAll(new int[] {10 * me + 1, 10 * me + 2, 10 * me + 3}, 1, INT, got, 1, INT);
    assertThat(got).isEqualTo(new int[][] {{11, 21, 12}, {1, 3, 0}, {2, 0, 0}}[me]);
  }

  /** Each rank names two parallel edges between the next two ranks, and rank 0 also a loop. */
  private static void anyRankMayNameAnEdge() throws MPIException {
    int me = COMM_WORLD.getRank();
    int[] sources = {(me + 1) % 7, 3};
    int[] degrees = {2, me == 0 ? 1 : 0};
    int[] destinations = {(me + 2) % 7, (me + 2) % 7, 3};
    int[] weights = {10 * me, 10 * me + 1, 99};
    GraphComm graph =
        COMM_WORLD.createDistGraph(sources, degrees, destinations, weights, INFO_NULL, true);
    DistGraphNeighbors edges = graph.getDistGraphNeighbors();
    int loops = me == 3 ? 1 : 0;
    assertThat(graph.getTopology()).isEqualTo(MPI.DIST_GRAPH);
    assertThat(edges.isWeighted()).isTrue();
    assertThat(new int[] {edges.getInDegree(), edges.getOutDegree()}).containsOnly(2 + loops);
    assertThat(new int[] {edges.getSource(loops), edges.getDestination(loops + 1)})
        .containsExactly((me + 6) % 7, (me + 1) % 7);
    assertThat(edges.getDestinationWeight(loops + 1)).isEqualTo((me + 6) % 7 * 10 + 1);

    int[] sent = IntStream.range(0, 2 + loops).map(edges::getDestinationWeight).toArray();
    int[] got = new int[sent.length];
    graph.neighborAllToAll(sent, 1, INT, got, 1, INT);
    assertThat(got).isEqualTo(IntStream.range(0, got.length).map(edges::getSourceWeight).toArray());
    raises(MPI.ERR_TOPOLOGY, graph::getDims);

    DistGraphNeighbors plain =
        COMM_WORLD.createDistGraph(NONE, NONE, NONE, INFO_NULL, false).getDistGraphNeighbors();
    assertThat(plain.isWeighted()).isFalse();
    assertThat(plain.getInDegree()).isZero();
  }

  private static void adjacentGraphsKeepTheirOrder() throws MPIException {
    int me = COMM_WORLD.getRank();
    int[] sources = {(me + 6) % 7, (me + 5) % 7};
    int[] destinations = {(me + 2) % 7, (me + 1) % 7};
    GraphComm graph =
        COMM_WORLD.createDistGraphAdjacent(
            sources, new int[] {1, 2}, destinations, new int[] {2, 1}, INFO_NULL, false);
    assertThat(graph.getDistGraphNeighbors().getSourceWeight(1)).isEqualTo(2);
    int[] got = new int[2];
    graph.dup().neighborAllGather(new int[] {me}, 1, INT, got, 1, INT);
    assertThat(got).isEqualTo(sources);
  }

  private static void badShapesAreRefused() {
    int[] one = {1};
    raises(
        MPI.ERR_ARG, () -> COMM_WORLD.createCart(new int[] {65536, 65536}, new boolean[2], false));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.createCart(one, new boolean[0], false));
    raises(MPI.ERR_DIMS, () -> COMM_WORLD.createCart(new int[1], new boolean[1], false));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.createGraph(new int[8], NONE, false));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.createGraph(one, NONE, false));
    raises(MPI.ERR_ARG, () -> COMM_WORLD.createGraph(one, one, false));
    raises(
        MPI.ERR_ARG, () -> COMM_WORLD.createDistGraph(one, new int[] {2}, one, INFO_NULL, false));
    raises(
        MPI.ERR_ARG,
        () -> COMM_WORLD.createDistGraphAdjacent(new int[] {7}, NONE, INFO_NULL, false));
    raises(
        MPI.ERR_ARG,
        () ->
            COMM_WORLD.createDistGraphAdjacent(one, new int[] {-1}, NONE, NONE, INFO_NULL, false));
  }
}
