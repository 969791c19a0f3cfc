package mpi;

import java.util.Arrays;
import java.util.Optional;
import org.jbtl.engine.Communicator;
import org.jspecify.annotations.Nullable;

/**
 * A communicator within one group. All its ranks make its collective calls in the same order. A
 * call that makes a communicator returns null on a rank that is left out.
 */
public class Intracomm extends Comm {
  Intracomm(@Nullable Communicator handle) {
    super(handle);
  }

  /**
   * Joins the ranks of each colour, ordered by key and then by rank; {@link MPI#UNDEFINED} joins
   * none.
   */
  public @Nullable Intracomm Split(int color, int key) {
    return Optional.ofNullable(handle().split(Numbers.colourToEngine(color), key))
        .map(Intracomm::new)
        .orElse(null);
  }

  /** Joins the processes of a group. */
  public @Nullable Intracomm Create(Group group) {
    return Optional.ofNullable(handle().create(group.live())).map(Intracomm::new).orElse(null);
  }

  /** Arranges the first ranks in a grid, in their order. */
  public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
    return Optional.ofNullable(handle().topologies().createGrid(dims, periods))
        .map(Cartcomm::new)
        .orElse(null);
  }

  /** Arranges the first ranks in a graph, in their order. */
  public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    return Optional.ofNullable(handle().topologies().createGraph(index, edges))
        .map(Graphcomm::new)
        .orElse(null);
  }

  /** Waits until every rank has called it. */
  public void Barrier() {
    handle().collectives().barrier(null);
  }

  /** Copies the root's items to every rank. */
  public void Bcast(@Nullable Object buf, int offset, int count, Datatype type, int root) {
    if (type.isObjects()) {
      objects().broadcast(new ObjectItems(buf, offset, count, type), root);
      return;
    }

    handle()
        .collectives()
        .broadcast(
            type.memory(buf, offset, count), type.bytes(offset), count, type.handle, root, null);
  }

  /** Gives the root each rank's block, in rank order. */
  public void Gather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    if (sendtype.isObjects()) {
      objects()
          .gather(
              new ObjectItems(sendbuf, sendoffset, sendcount, sendtype),
              ObjectCalls.even(recvbuf, recvoffset, recvcount, recvtype),
              root);
      return;
    }
    Datatype own = Rank() == root ? recvtype : sendtype;
    handle()
        .collectives()
        .gather(
            sendtype.memory(sendbuf, sendoffset, sendcount),
            sendtype.bytes(sendoffset),
            sendcount,
            sendtype.handle,
            Rank() == root ? recvtype.memory(recvbuf, recvoffset, recvcount) : null,
            own.bytes(recvoffset),
            recvcount,
            own.handle,
            root,
            null);
  }

  /** As {@link #Gather}, with a count and a displacement, in elements, for each rank. */
  public void Gatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] recvdispls,
      Datatype recvtype,
      int root) {
    if (sendtype.isObjects()) {
      objects()
          .gather(
              new ObjectItems(sendbuf, sendoffset, sendcount, sendtype),
              ObjectCalls.varying(recvbuf, recvoffset, recvcounts, recvdispls, recvtype),
              root);
      return;
    }
    VaryingBlocks to =
        new VaryingBlocks(
            recvbuf, recvoffset, recvcounts, recvdispls, recvtype, Rank() == root ? Size() : 0);
    handle()
        .collectives()
        .gatherVarying(
            sendtype.memory(sendbuf, sendoffset, sendcount),
            sendtype.bytes(sendoffset),
            sendcount,
            sendtype.handle,
            to.memory,
            to.offset,
            to.counts,
            to.displacements,
            to.type,
            root,
            null);
    to.deliver();
  }

  /** Gives each rank its block of the root's. */
  public void Scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    if (recvtype.isObjects()) {
      objects()
          .scatter(
              ObjectCalls.even(sendbuf, sendoffset, sendcount, sendtype),
              new ObjectItems(recvbuf, recvoffset, recvcount, recvtype),
              root);
      return;
    }
    Datatype own = Rank() == root ? sendtype : recvtype;
    handle()
        .collectives()
        .scatter(
            Rank() == root ? sendtype.memory(sendbuf, sendoffset, sendcount) : null,
            own.bytes(sendoffset),
            sendcount,
            own.handle,
            recvtype.memory(recvbuf, recvoffset, recvcount),
            recvtype.bytes(recvoffset),
            recvcount,
            recvtype.handle,
            root,
            null);
  }

  /** As {@link #Scatter}, with a count and a displacement, in elements, for each rank. */
  public void Scatterv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] senddispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    if (recvtype.isObjects()) {
      objects()
          .scatter(
              ObjectCalls.varying(sendbuf, sendoffset, sendcounts, senddispls, sendtype),
              new ObjectItems(recvbuf, recvoffset, recvcount, recvtype),
              root);
      return;
    }
    VaryingBlocks from =
        new VaryingBlocks(
            sendbuf, sendoffset, sendcounts, senddispls, sendtype, Rank() == root ? Size() : 0);
    handle()
        .collectives()
        .scatterVarying(
            from.memory,
            from.offset,
            from.counts,
            from.displacements,
            from.type,
            recvtype.memory(recvbuf, recvoffset, recvcount),
            recvtype.bytes(recvoffset),
            recvcount,
            recvtype.handle,
            root,
            null);
  }

  /** As {@link #Gather}, on every rank. */
  public void Allgather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    if (sendtype.isObjects()) {
      objects()
          .allGather(
              new ObjectItems(sendbuf, sendoffset, sendcount, sendtype),
              ObjectCalls.even(recvbuf, recvoffset, recvcount, recvtype));
      return;
    }

    handle()
        .collectives()
        .allGather(
            sendtype.memory(sendbuf, sendoffset, sendcount),
            sendtype.bytes(sendoffset),
            sendcount,
            sendtype.handle,
            recvtype.memory(recvbuf, recvoffset, recvcount),
            recvtype.bytes(recvoffset),
            recvcount,
            recvtype.handle,
            null);
  }

  /** As {@link #Gatherv}, on every rank. */
  public void Allgatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] recvdispls,
      Datatype recvtype) {
    if (sendtype.isObjects()) {
      objects()
          .allGather(
              new ObjectItems(sendbuf, sendoffset, sendcount, sendtype),
              ObjectCalls.varying(recvbuf, recvoffset, recvcounts, recvdispls, recvtype));
      return;
    }
    VaryingBlocks to =
        new VaryingBlocks(recvbuf, recvoffset, recvcounts, recvdispls, recvtype, Size());
    handle()
        .collectives()
        .allGatherVarying(
            sendtype.memory(sendbuf, sendoffset, sendcount),
            sendtype.bytes(sendoffset),
            sendcount,
            sendtype.handle,
            to.memory,
            to.offset,
            to.counts,
            to.displacements,
            to.type,
            null);
    to.deliver();
  }

  /** Gives each rank its block of every rank's. */
  public void Alltoall(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    if (sendtype.isObjects()) {
      objects()
          .allToAll(
              ObjectCalls.even(sendbuf, sendoffset, sendcount, sendtype),
              ObjectCalls.even(recvbuf, recvoffset, recvcount, recvtype));
      return;
    }

    handle()
        .collectives()
        .allToAll(
            sendtype.memory(sendbuf, sendoffset, sendcount),
            sendtype.bytes(sendoffset),
            sendcount,
            sendtype.handle,
            recvtype.memory(recvbuf, recvoffset, recvcount),
            recvtype.bytes(recvoffset),
            recvcount,
            recvtype.handle,
            null);
  }

  /** As {@link #Alltoall}, with a count and a displacement, in elements, for each rank. */
  public void Alltoallv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] senddispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] recvdispls,
      Datatype recvtype) {
    if (sendtype.isObjects()) {
      objects()
          .allToAll(
              ObjectCalls.varying(sendbuf, sendoffset, sendcounts, senddispls, sendtype),
              ObjectCalls.varying(recvbuf, recvoffset, recvcounts, recvdispls, recvtype));
      return;
    }
    VaryingBlocks from =
        new VaryingBlocks(sendbuf, sendoffset, sendcounts, senddispls, sendtype, Size());
    VaryingBlocks to =
        new VaryingBlocks(recvbuf, recvoffset, recvcounts, recvdispls, recvtype, Size());
    handle()
        .collectives()
        .allToAllVarying(
            from.memory,
            from.offset,
            from.counts,
            from.displacements,
            from.type,
            to.memory,
            to.offset,
            to.counts,
            to.displacements,
            to.type,
            null);
    to.deliver();
  }

  /** Gives the root the combination of all ranks' items. */
  public void Reduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op,
      int root) {
    if (datatype.isObjects()) {
      objects()
          .reduce(
              new ObjectItems(sendbuf, sendoffset, count, datatype),
              new ObjectItems(recvbuf, recvoffset, count, datatype),
              op,
              root);
      return;
    }
    Operands o =
        new Operands(
            sendbuf,
            sendoffset,
            count,
            recvbuf,
            recvoffset,
            Rank() == root ? count : 0,
            datatype,
            op);
    handle()
        .collectives()
        .reduce(
            o.sent,
            o.sentOffset,
            o.received,
            o.receivedOffset,
            (long) count * o.perItem,
            o.type,
            o.op,
            root,
            null);
    o.deliver();
  }

  /** As {@link #Reduce}, on every rank. */
  public void Allreduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op) {
    if (datatype.isObjects()) {
      objects()
          .allReduce(
              new ObjectItems(sendbuf, sendoffset, count, datatype),
              new ObjectItems(recvbuf, recvoffset, count, datatype),
              op,
              0);
      return;
    }
    Operands o = new Operands(sendbuf, sendoffset, count, recvbuf, recvoffset, count, datatype, op);
    handle()
        .collectives()
        .allReduce(
            o.sent,
            o.sentOffset,
            o.received,
            o.receivedOffset,
            (long) count * o.perItem,
            o.type,
            o.op,
            null);
    o.deliver();
  }

  /** Gives each rank the combination of the items of all ranks up to and with its own. */
  public void Scan(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype datatype,
      Op op) {
    if (datatype.isObjects()) {
      objects()
          .scan(
              new ObjectItems(sendbuf, sendoffset, count, datatype),
              new ObjectItems(recvbuf, recvoffset, count, datatype),
              op);
      return;
    }
    Operands o = new Operands(sendbuf, sendoffset, count, recvbuf, recvoffset, count, datatype, op);
    handle()
        .collectives()
        .scan(
            o.sent,
            o.sentOffset,
            o.received,
            o.receivedOffset,
            (long) count * o.perItem,
            o.type,
            o.op,
            null);
    o.deliver();
  }

  /** Gives rank i the next {@code recvcounts[i]} items of the combination. */
  public void Reduce_scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype datatype,
      Op op) {
    int total = Arrays.stream(recvcounts, 0, Size()).sum();
    if (datatype.isObjects()) {
      objects()
          .allReduce(
              new ObjectItems(sendbuf, sendoffset, total, datatype),
              new ObjectItems(recvbuf, recvoffset, recvcounts[Rank()], datatype),
              op,
              Arrays.stream(recvcounts, 0, Rank()).sum());
      return;
    }
    Operands o =
        new Operands(
            sendbuf, sendoffset, total, recvbuf, recvoffset, recvcounts[Rank()], datatype, op);
    handle()
        .collectives()
        .reduceScatter(
            o.sent,
            o.sentOffset,
            o.received,
            o.receivedOffset,
            Arrays.stream(recvcounts).map(count -> count * o.perItem).toArray(),
            o.type,
            o.op,
            null);
    o.deliver();
  }

  @Override
  Comm sameKind(Communicator twin) {
    return new Intracomm(twin);
  }

  private ObjectCalls objects() {
    return new ObjectCalls(handle());
  }
}
