package mpi;

import java.nio.Buffer;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.AllGather;
import org.jbtl.mpi.internal.coll.AllToAll;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/** The allgathers and complete exchanges of {@link Comm}. */
abstract class ExchangeCalls extends RootedCalls {

  ExchangeCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Collects a block from each rank, in rank order, on every rank. */
  public void allGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllGather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, SEPARATE);
  }

  /** Starts {@link #allGather(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGather(
            NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGather(
            NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, SEPARATE));
  }

  /** Allgathers in place: {@code buf} has room for all blocks and holds this rank's already. */
  public void allGather(@Nullable Object buf, int count, @Nullable Datatype type)
      throws MPIException {
    doAllGather(BLOCKING, null, 0, null, buf, count, type, IN_PLACE);
  }

  /** Starts {@link #allGather(Object, int, Datatype)}. */
  public Request iAllGather(@Nullable Object buf, int count, @Nullable Datatype type)
      throws MPIException {
    return started(doAllGather(NONBLOCKING, null, 0, null, buf, count, type, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGather(@Nullable Buffer buf, int count, @Nullable Datatype type)
      throws MPIException {
    return started(doAllGather(NONBLOCKING, null, 0, null, buf, count, type, IN_PLACE));
  }

  /** Allgathers blocks of any lengths, at displacements that count extents of the type. */
  public void allGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllGatherv(
        BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype, SEPARATE);
  }

  /** Starts {@link #allGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(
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
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcounts,
            rdispls,
            recvtype,
            SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGatherv(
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
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcounts,
            rdispls,
            recvtype,
            SEPARATE));
  }

  /** Allgathers blocks of any lengths in place. */
  public void allGatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllGatherv(BLOCKING, null, 0, null, recvbuf, recvcounts, rdispls, recvtype, IN_PLACE);
  }

  /** Starts {@link #allGatherv(Object, int[], int[], Datatype)}. */
  public Request iAllGatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGatherv(NONBLOCKING, null, 0, null, recvbuf, recvcounts, rdispls, recvtype, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllGatherv(
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype)
      throws MPIException {
    return started(
        doAllGatherv(NONBLOCKING, null, 0, null, recvbuf, recvcounts, rdispls, recvtype, IN_PLACE));
  }

  /** Sends block j to rank j, and receives block i from rank i. */
  public void allToAll(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype)
      throws MPIException {
    doAllToAll(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Starts {@link #allToAll(Object, int, Datatype, Object, int, Datatype)}. */
  public Request iAllToAll(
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
  public Request iAllToAll(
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

  /** Exchanges blocks of any lengths, at displacements that count extents of the types. */
  public void allToAllv(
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

  /** Starts {@link #allToAllv(Object, int[], int[], Datatype, Object, int[], int[], Datatype)}. */
  public Request iAllToAllv(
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
  public Request iAllToAllv(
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

  /** Exchanges blocks of any lengths and types, at displacements in bytes. */
  public void allToAllw(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    doAllToAllw(
        BLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
  }

  /** The form for buffers, which older class files link to. */
  public void allToAllw(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    doAllToAllw(
        BLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
  }

  /**
   * Starts {@link #allToAllw(Object, int[], int[], Datatype[], Object, int[], int[], Datatype[])}.
   */
  public Request iAllToAllw(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    return started(
        doAllToAllw(
            NONBLOCKING,
            sendbuf,
            sendcounts,
            sdispls,
            sendtypes,
            recvbuf,
            recvcounts,
            rdispls,
            recvtypes));
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllToAllw(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    return started(
        doAllToAllw(
            NONBLOCKING,
            sendbuf,
            sendcounts,
            sdispls,
            sendtypes,
            recvbuf,
            recvcounts,
            rdispls,
            recvtypes));
  }

  private @Nullable Request doAllGather(
      boolean blocking,
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.ALL_GATHER, blocking);
    try {
      if (inPlace) {
        s.team().checkInPlace();
      } else {
        s.sent.one(sendbuf, sendcount, Datatype.committed(sendtype));
      }
      s.received.even(recvbuf, recvcount, Datatype.committed(recvtype), s.team().remoteSize());
      AllGather.plan(s);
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
      @Nullable Datatype recvtype,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.ALL_GATHER, blocking);
    try {
      if (inPlace) {
        s.team().checkInPlace();
      } else {
        s.sent.one(sendbuf, sendcount, Datatype.committed(sendtype));
      }
      s.received.varying(
          recvbuf, recvcounts, rdispls, Datatype.committed(recvtype), s.team().remoteSize());
      AllGather.plan(s);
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
    Schedule s = begin(Collective.ALL_TO_ALL, blocking);
    try {
      s.sent.even(sendbuf, sendcount, Datatype.committed(sendtype), s.team().remoteSize());
      s.received.even(recvbuf, recvcount, Datatype.committed(recvtype), s.team().remoteSize());
      AllToAll.plan(s);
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
    Schedule s = begin(Collective.ALL_TO_ALL, blocking);
    try {
      s.sent.varying(
          sendbuf, sendcounts, sdispls, Datatype.committed(sendtype), s.team().remoteSize());
      s.received.varying(
          recvbuf, recvcounts, rdispls, Datatype.committed(recvtype), s.team().remoteSize());
      AllToAll.plan(s);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doAllToAllw(
      boolean blocking,
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype @Nullable [] sendtypes,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype @Nullable [] recvtypes)
      throws MPIException {
    Schedule s = begin(Collective.ALL_TO_ALL, blocking);
    try {
      int peers = s.team().remoteSize();
      s.sent.mixed(sendbuf, sendcounts, sdispls, committed(sendtypes, peers));
      s.received.mixed(recvbuf, recvcounts, rdispls, committed(recvtypes, peers));
      AllToAll.plan(s);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private static TypeMap[] committed(@Nullable Datatype @Nullable [] types, int peers) {
    if (types == null || types.length < peers) {
      String found = types == null ? "is null" : "holds " + types.length;
      throw ErrorClass.ARG.error("the call needs " + peers + " datatypes, but the array " + found);
    }
    TypeMap[] maps = new TypeMap[peers];
    for (int i = 0; i < peers; i++) {
      maps[i] = Datatype.committed(types[i]);
    }
    return maps;
  }
}
