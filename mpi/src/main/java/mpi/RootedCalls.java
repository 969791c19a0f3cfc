package mpi;

import java.nio.Buffer;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Gather;
import org.jbtl.mpi.internal.coll.Scatter;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jspecify.annotations.Nullable;

/** The gathers and scatters of {@link Comm}. */
abstract class RootedCalls extends CollectiveCalls {

  RootedCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /**
   * Collects a block from each rank, in rank order, in the root's {@code recvbuf}. The last three
   * arguments before {@code root} matter only there.
   */
  public void gather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    doGather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, SEPARATE);
  }

  /** Starts {@link #gather(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iGather(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doGather(
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcount,
            recvtype,
            root,
            SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doGather(
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcount,
            recvtype,
            root,
            SEPARATE));
  }

  /**
   * Gathers in place: the root's {@code buf} has room for all blocks and holds its own already, and
   * any other rank's is its block.
   */
  public void gather(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    doGather(BLOCKING, buf, count, type, buf, count, type, root, IN_PLACE);
  }

  /** Starts {@link #gather(Object, int, Datatype, int)}. */
  public Request iGather(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return started(doGather(NONBLOCKING, buf, count, type, buf, count, type, root, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iGather(@Nullable Buffer buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return started(doGather(NONBLOCKING, buf, count, type, buf, count, type, root, IN_PLACE));
  }

  /** Gathers blocks of any lengths, at displacements that count extents of {@code recvtype}. */
  public void gatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    doGatherv(
        BLOCKING,
        sendbuf,
        sendcount,
        sendtype,
        recvbuf,
        recvcounts,
        rdispls,
        recvtype,
        root,
        SEPARATE);
  }

  /** Starts {@link #gatherv(Object, int, Datatype, Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doGatherv(
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcounts,
            rdispls,
            recvtype,
            root,
            SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doGatherv(
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcounts,
            rdispls,
            recvtype,
            root,
            SEPARATE));
  }

  /** The root's part of an in-place gather of blocks of any lengths. */
  public void gatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    doGatherv(BLOCKING, null, 0, null, recvbuf, recvcounts, rdispls, recvtype, root, IN_PLACE);
  }

  /** Starts {@link #gatherv(Object, int[], int[], Datatype, int)}. */
  public Request iGatherv(
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doGatherv(
            NONBLOCKING, null, 0, null, recvbuf, recvcounts, rdispls, recvtype, root, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iGatherv(
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doGatherv(
            NONBLOCKING, null, 0, null, recvbuf, recvcounts, rdispls, recvtype, root, IN_PLACE));
  }

  /** The part of any rank but the root in a gather of blocks of any lengths. */
  public void gatherv(
      @Nullable Object sendbuf, int sendcount, @Nullable Datatype sendtype, int root)
      throws MPIException {
    doGatherv(BLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root, SEPARATE);
  }

  /** Starts {@link #gatherv(Object, int, Datatype, int)}. */
  public Request iGatherv(
      @Nullable Object sendbuf, int sendcount, @Nullable Datatype sendtype, int root)
      throws MPIException {
    return started(
        doGatherv(
            NONBLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iGatherv(
      @Nullable Buffer sendbuf, int sendcount, @Nullable Datatype sendtype, int root)
      throws MPIException {
    return started(
        doGatherv(
            NONBLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root, SEPARATE));
  }

  /**
   * Hands each rank its block of the root's {@code sendbuf}. The first three arguments matter only
   * at the root.
   */
  public void scatter(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    doScatter(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, SEPARATE);
  }

  /** Starts {@link #scatter(Object, int, Datatype, Object, int, Datatype, int)}. */
  public Request iScatter(
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doScatter(
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcount,
            recvtype,
            root,
            SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatter(
      @Nullable Buffer sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doScatter(
            NONBLOCKING,
            sendbuf,
            sendcount,
            sendtype,
            recvbuf,
            recvcount,
            recvtype,
            root,
            SEPARATE));
  }

  /**
   * Scatters in place: the root's {@code buf} holds all blocks and keeps its own, and any other
   * rank's receives its block.
   */
  public void scatter(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    doScatter(BLOCKING, buf, count, type, buf, count, type, root, IN_PLACE);
  }

  /** Starts {@link #scatter(Object, int, Datatype, int)}. */
  public Request iScatter(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return started(doScatter(NONBLOCKING, buf, count, type, buf, count, type, root, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatter(@Nullable Buffer buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return started(doScatter(NONBLOCKING, buf, count, type, buf, count, type, root, IN_PLACE));
  }

  /** Scatters blocks of any lengths, from displacements that count extents of {@code sendtype}. */
  public void scatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    doScatterv(
        BLOCKING,
        sendbuf,
        sendcounts,
        sdispls,
        sendtype,
        recvbuf,
        recvcount,
        recvtype,
        root,
        SEPARATE);
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, Object, int, Datatype, int)}. */
  public Request iScatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doScatterv(
            NONBLOCKING,
            sendbuf,
            sendcounts,
            sdispls,
            sendtype,
            recvbuf,
            recvcount,
            recvtype,
            root,
            SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatterv(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root)
      throws MPIException {
    return started(
        doScatterv(
            NONBLOCKING,
            sendbuf,
            sendcounts,
            sdispls,
            sendtype,
            recvbuf,
            recvcount,
            recvtype,
            root,
            SEPARATE));
  }

  /** The root's part of an in-place scatter of blocks of any lengths. */
  public void scatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      int root)
      throws MPIException {
    doScatterv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, null, 0, null, root, IN_PLACE);
  }

  /** Starts {@link #scatterv(Object, int[], int[], Datatype, int)}. */
  public Request iScatterv(
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      int root)
      throws MPIException {
    return started(
        doScatterv(
            NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, null, 0, null, root, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatterv(
      @Nullable Buffer sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      int root)
      throws MPIException {
    return started(
        doScatterv(
            NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, null, 0, null, root, IN_PLACE));
  }

  /** The part of any rank but the root in a scatter of blocks of any lengths. */
  public void scatterv(
      @Nullable Object recvbuf, int recvcount, @Nullable Datatype recvtype, int root)
      throws MPIException {
    doScatterv(BLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root, SEPARATE);
  }

  /** Starts {@link #scatterv(Object, int, Datatype, int)}. */
  public Request iScatterv(
      @Nullable Object recvbuf, int recvcount, @Nullable Datatype recvtype, int root)
      throws MPIException {
    return started(
        doScatterv(
            NONBLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iScatterv(
      @Nullable Buffer recvbuf, int recvcount, @Nullable Datatype recvtype, int root)
      throws MPIException {
    return started(
        doScatterv(
            NONBLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root, SEPARATE));
  }

  private @Nullable Request doGather(
      boolean blocking,
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.GATHER, blocking);
    try {
      if (hasShare(s.team(), root, inPlace)) {
        s.sent.one(sendbuf, sendcount, Datatype.committed(sendtype));
      }
      if (s.team().isRoot(root)) {
        s.received.even(recvbuf, recvcount, Datatype.committed(recvtype), s.team().remoteSize());
      }
      Gather.plan(s, root, /* even= */ true);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doGatherv(
      boolean blocking,
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      int @Nullable [] rdispls,
      @Nullable Datatype recvtype,
      int root,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.GATHER, blocking);
    try {
      if (hasShare(s.team(), root, inPlace)) {
        refuseRootsForm(inPlace, root);
        s.sent.one(sendbuf, sendcount, Datatype.committed(sendtype));
      }
      if (s.team().isRoot(root)) {
        s.received.varying(
            recvbuf, recvcounts, rdispls, Datatype.committed(recvtype), s.team().remoteSize());
      }
      Gather.plan(s, root, /* even= */ false);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doScatter(
      boolean blocking,
      @Nullable Object sendbuf,
      int sendcount,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.SCATTER, blocking);
    try {
      if (s.team().isRoot(root)) {
        s.sent.even(sendbuf, sendcount, Datatype.committed(sendtype), s.team().remoteSize());
      }
      if (hasShare(s.team(), root, inPlace)) {
        s.received.one(recvbuf, recvcount, Datatype.committed(recvtype));
      }
      Scatter.plan(s, root, /* even= */ true);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doScatterv(
      boolean blocking,
      @Nullable Object sendbuf,
      int @Nullable [] sendcounts,
      int @Nullable [] sdispls,
      @Nullable Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype recvtype,
      int root,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.SCATTER, blocking);
    try {
      if (s.team().isRoot(root)) {
        s.sent.varying(
            sendbuf, sendcounts, sdispls, Datatype.committed(sendtype), s.team().remoteSize());
      }
      if (hasShare(s.team(), root, inPlace)) {
        refuseRootsForm(inPlace, root);
        s.received.one(recvbuf, recvcount, Datatype.committed(recvtype));
      }
      Scatter.plan(s, root, /* even= */ false);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private static void refuseRootsForm(boolean inPlace, int root) {
    if (inPlace) {
      throw ErrorClass.ARG.error("only the root, rank " + root + ", may use the in-place form");
    }
  }
}
