package org.jbtl.engine;

import static org.jbtl.engine.MpiError.present;

import java.util.function.Supplier;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.comm.Contexts;
import org.jbtl.engine.internal.topology.Dimensions;
import org.jbtl.engine.internal.topology.DistributedGraph;
import org.jbtl.engine.internal.topology.Graph;
import org.jbtl.engine.internal.topology.Grid;
import org.jbtl.engine.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Makes communicators whose ranks form a grid or a graph, and answers for one. Ranks keep their
 * order.
 */
public final class Topologies {
  // As MPI numbers them.
  private static final int CART = 1;
  private static final int GRAPH = 2;
  private static final int DIST_GRAPH = 3;

  /** A grid, and this rank's place in it. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record GridShape(int[] dims, boolean[] periods, int[] coordinates) {}

  /** A graph that all ranks know. */
  @SuppressWarnings("ArrayRecordComponent")
  public record GraphShape(int[] index, int[] edges) {}

  /** This rank's edges in a distributed graph. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Edges(
      int[] sources,
      int[] sourceWeights,
      int[] destinations,
      int[] destinationWeights,
      boolean weighted) {}

  private final Communicator owner;
  private final Context context;

  Topologies(Communicator owner) {
    this.owner = owner;
    this.context = owner.context;
  }

  /** Replaces the zeros in {@code dims} with falling, nearly equal factors of {@code nodes}. */
  public static void fillDimensions(int nodes, int @Nullable [] dims) {
    Dimensions.fill(nodes, present(dims, "dims"));
  }

  /** Returns MPI's number for the kind of topology, or UNDEFINED. */
  public int kind() {
    return switch (context.topologyOrNull()) {
      case null -> ProcessGroup.UNDEFINED;
      case Grid _ -> CART;
      case Graph _ -> GRAPH;
      case DistributedGraph _ -> DIST_GRAPH;
    };
  }

  public @Nullable Communicator createGrid(int[] dims, boolean[] periods) {
    return owner.derive(
        null,
        () -> {
          int size =
              Grid.size(
                  present(dims, "dims"),
                  present(periods, "periods"),
                  context.size(),
                  ErrorClass.ARG);
          return amongFirst(
              size, context.rank() < size ? new Grid(dims, periods, context.rank()) : null);
        });
  }

  /** Cuts the grid into grids of the dimensions that remain, and returns this rank's. */
  public @Nullable Communicator subGrid(boolean[] remain) {
    return owner.derive(
        null,
        () ->
            Contexts.create(
                context,
                context.group().include(grid().membersOfSlice(present(remain, "remainDims"))),
                grid().slice(remain)));
  }

  public @Nullable Communicator createGraph(int[] index, int[] edges) {
    return owner.derive(
        null,
        () -> {
          int size = Graph.size(present(index, "index"), present(edges, "edges"), context.size());
          return amongFirst(
              size, context.rank() < size ? new Graph(index, edges, context.rank()) : null);
        });
  }

  /** Creates a graph of which any rank names any edges. */
  public @Nullable Communicator createDistributed(
      int[] sources,
      int[] degrees,
      int[] destinations,
      int @Nullable [] weights,
      @Nullable Hints hints) {
    return owner.derive(
        hints,
        () ->
            amongFirst(
                context.size(),
                DistributedGraph.collect(
                    context.team(),
                    present(sources, "sources"),
                    present(degrees, "degrees"),
                    present(destinations, "destinations"),
                    weights)));
  }

  /** Creates a graph of which each rank names the edges that lead to it and from it. */
  public @Nullable Communicator createAdjacent(
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destinationWeights,
      @Nullable Hints hints) {
    return owner.derive(
        hints,
        () ->
            amongFirst(
                context.size(),
                DistributedGraph.adjacent(
                    present(sources, "sources"),
                    sourceWeights,
                    present(destinations, "destinations"),
                    destinationWeights,
                    context.size())));
  }

  public GridShape gridShape() {
    return ask(
        () -> new GridShape(grid().dims(), grid().periods(), grid().coordinatesOf(context.rank())));
  }

  public int rankAt(int[] coordinates) {
    return ask(() -> grid().rankAt(present(coordinates, "coords")));
  }

  public int[] coordinatesOf(int rank) {
    return ask(() -> grid().coordinatesOf(rank));
  }

  /**
   * Returns the rank that lies {@code steps} from this one along a dimension, or the null process.
   */
  public int shifted(int dimension, long steps) {
    return ask(() -> grid().shifted(dimension, steps));
  }

  /** Returns the rank that this process would have in such a grid, or UNDEFINED. */
  public int rankInGrid(int[] dims, boolean[] periods) {
    return ask(
        () ->
            rankAmongFirst(
                Grid.size(
                    present(dims, "dims"),
                    present(periods, "periods"),
                    context.size(),
                    ErrorClass.DIMS)));
  }

  public GraphShape graphShape() {
    return ask(() -> new GraphShape(graph().index(), graph().edges()));
  }

  public int[] neighborsOf(int rank) {
    return ask(() -> graph().neighborsOf(rank));
  }

  /** Returns the rank that this process would have in such a graph, or UNDEFINED. */
  public int rankInGraph(int[] index, int[] edges) {
    return ask(
        () ->
            rankAmongFirst(
                Graph.size(present(index, "index"), present(edges, "edges"), context.size())));
  }

  public Edges edges() {
    DistributedGraph graph =
        ask(() -> context.topology(DistributedGraph.class, "a distributed graph"));
    return new Edges(
        graph.sources(),
        graph.sourceWeights(),
        graph.destinations(),
        graph.destinationWeights(),
        graph.isWeighted());
  }

  private <T> T ask(Supplier<T> query) {
    return owner.policy().ask(query);
  }

  private @Nullable Context amongFirst(int size, @Nullable Topology topology) {
    return Contexts.create(context, context.group().prefix(size), topology);
  }

  private int rankAmongFirst(int size) {
    return context.rank() < size ? context.rank() : ProcessGroup.UNDEFINED;
  }

  private Grid grid() {
    return context.topology(Grid.class, "a Cartesian topology");
  }

  private Graph graph() {
    return context.topology(Graph.class, "a graph from createGraph");
  }
}
