package mpi;

import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Neighbors;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.topology.Topology;
import org.jspecify.annotations.Nullable;

/** The neighbourhood collectives of {@link Comm}, which need a topology. */
abstract class NeighborCalls extends ExchangeCalls {

  NeighborCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /**
   * Sends one block to all neighbours, and receives a block from each. A grid's neighbours come by
   * dimension, the lower one first; the block of one that is missing stays as it is.
   */
  public void neighborAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllGather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Starts {@link #neighborAllGather(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iNeighborAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype));
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype));
  }

  /** Sends one block to all neighbours, and receives a block of any length from each. */
  public void neighborAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllGatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
  }

  /** Starts {@link #neighborAllGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public Request iNeighborAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGatherv(
            NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype));
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGatherv(
            NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype));
  }

  /** Sends each neighbour its own block, and receives a block from each. */
  public void neighborAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllToAll(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Starts {@link #neighborAllToAll(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iNeighborAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllToAll(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype));
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllToAll(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllToAll(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype));
  }

  /** Exchanges blocks of any lengths with the neighbours. */
  public void neighborAllToAllv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllToAllv(
        BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
  }

  /**
   * Starts {@link #neighborAllToAllv(Object, int[], int[], Datatype, Object, int[], int[],
   * Datatype)}.
   */
  public Request iNeighborAllToAllv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllToAllv(
            NONBLOCKING,
            sendbuf,
            sendcounts,
            sdispls,
            sendtype,
            recvbuf,
            recvcounts,
            rdispls,
            recvtype));
  }

  /** The form for buffers, which older class files link to. */
  public Request iNeighborAllToAllv(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllToAllv(
            NONBLOCKING,
            sendbuf,
            sendcounts,
            sdispls,
            sendtype,
            recvbuf,
            recvcounts,
            rdispls,
            recvtype));
  }

  private @Nullable Request doAllGather(
      boolean blocking,
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    Schedule s = begin(Collective.NEIGHBOR, blocking);
    try {
      Topology topology = topology();
      s.sent.one(sendbuf, sendcount, Datatype.committed(sendtype));
      s.received.even(recvbuf, recvcount, Datatype.committed(recvtype), topology.sources().length);
      Neighbors.plan(s, topology, /* personal= */ false);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doAllGatherv(
      boolean blocking,
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    Schedule s = begin(Collective.NEIGHBOR, blocking);
    try {
      Topology topology = topology();
      s.sent.one(sendbuf, sendcount, Datatype.committed(sendtype));
      s.received.varying(
          recvbuf, recvcounts, rdispls, Datatype.committed(recvtype), topology.sources().length);
      Neighbors.plan(s, topology, /* personal= */ false);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doAllToAll(
      boolean blocking,
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    Schedule s = begin(Collective.NEIGHBOR, blocking);
    try {
      Topology topology = topology();
      s.sent.even(sendbuf, sendcount, Datatype.committed(sendtype), topology.destinations().length);
      s.received.even(recvbuf, recvcount, Datatype.committed(recvtype), topology.sources().length);
      Neighbors.plan(s, topology, /* personal= */ true);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doAllToAllv(
      boolean blocking,
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    Schedule s = begin(Collective.NEIGHBOR, blocking);
    try {
      Topology topology = topology();
      s.sent.varying(
          sendbuf,
          sendcounts,
          sdispls,
          Datatype.committed(sendtype),
          topology.destinations().length);
      s.received.varying(
          recvbuf, recvcounts, rdispls, Datatype.committed(recvtype), topology.sources().length);
      Neighbors.plan(s, topology, /* personal= */ true);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private Topology topology() {
    return Objects.requireNonNull(communicator).topology(Topology.class, "a topology");
  }
}
