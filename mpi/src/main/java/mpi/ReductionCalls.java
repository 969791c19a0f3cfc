package mpi;

import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.coll.AllReduce;
import org.jbtl.mpi.internal.coll.Blocks;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Reduce;
import org.jbtl.mpi.internal.coll.ReduceScatter;
import org.jbtl.mpi.internal.coll.ScalarAllReduce;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.coll.Team;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.op.Reduction;
import org.jspecify.annotations.Nullable;

/** The reductions of {@link Comm}. An operation that does not commute is applied in rank order. */
abstract class ReductionCalls extends NeighborCalls {

  ReductionCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Combines the ranks' items, element by element, in the root's {@code recvbuf}. */
  public void reduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      int root)
      throws MPIException {
    doReduce(BLOCKING, sendbuf, recvbuf, count, type, op, root, SEPARATE);
  }

  /** Starts {@link #reduce(Object, Object, int, Datatype, Op, int)}. */
  public Request iReduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      int root)
      throws MPIException {
    return started(doReduce(NONBLOCKING, sendbuf, recvbuf, count, type, op, root, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduce(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      int root)
      throws MPIException {
    return started(doReduce(NONBLOCKING, sendbuf, recvbuf, count, type, op, root, SEPARATE));
  }

  /** Reduces in place: the result replaces the root's items, and other ranks keep theirs. */
  public void reduce(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op, int root)
      throws MPIException {
    doReduce(BLOCKING, buf, buf, count, type, op, root, IN_PLACE);
  }

  /** Starts {@link #reduce(Object, int, Datatype, Op, int)}. */
  public Request iReduce(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op, int root)
      throws MPIException {
    return started(doReduce(NONBLOCKING, buf, buf, count, type, op, root, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduce(
      @Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op, int root)
      throws MPIException {
    return started(doReduce(NONBLOCKING, buf, buf, count, type, op, root, IN_PLACE));
  }

  /** Combines the ranks' items, element by element; every rank gets the same bits. */
  public void allReduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    if (count != 1 || !reduceOneNumber(sendbuf, recvbuf, type, op)) {
      doAllReduce(BLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE);
    }
  }

  /** Starts {@link #allReduce(Object, Object, int, Datatype, Op)}. */
  public Request iAllReduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doAllReduce(NONBLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllReduce(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doAllReduce(NONBLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE));
  }

  /** Allreduces in place: the result replaces every rank's items. */
  public void allReduce(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    if (count != 1 || !reduceOneNumber(buf, buf, type, op)) {
      doAllReduce(BLOCKING, null, buf, count, type, op, IN_PLACE);
    }
  }

  /** Starts {@link #allReduce(Object, int, Datatype, Op)}. */
  public Request iAllReduce(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doAllReduce(NONBLOCKING, null, buf, count, type, op, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iAllReduce(
      @Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doAllReduce(NONBLOCKING, null, buf, count, type, op, IN_PLACE));
  }

  /** Combines the ranks' items, and gives rank i the next {@code recvcounts[i]} of the result. */
  public void reduceScatter(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    doReduceScatter(BLOCKING, sendbuf, recvbuf, recvcounts, type, op, SEPARATE);
  }

  /** Starts {@link #reduceScatter(Object, Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int @Nullable [] recvcounts,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doReduceScatter(NONBLOCKING, sendbuf, recvbuf, recvcounts, type, op, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatter(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int @Nullable [] recvcounts,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doReduceScatter(NONBLOCKING, sendbuf, recvbuf, recvcounts, type, op, SEPARATE));
  }

  /** Reduces and scatters in place: this rank's part replaces the start of {@code buf}. */
  public void reduceScatter(
      @Nullable Object buf, int @Nullable [] counts, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    doReduceScatter(BLOCKING, buf, buf, counts, type, op, IN_PLACE);
  }

  /** Starts {@link #reduceScatter(Object, int[], Datatype, Op)}. */
  public Request iReduceScatter(
      @Nullable Object buf, int @Nullable [] counts, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doReduceScatter(NONBLOCKING, buf, buf, counts, type, op, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatter(
      @Nullable Buffer buf, int @Nullable [] counts, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doReduceScatter(NONBLOCKING, buf, buf, counts, type, op, IN_PLACE));
  }

  /** Combines the ranks' items, and gives each rank the next {@code recvcount} of the result. */
  public void reduceScatterBlock(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    doReduceScatterBlock(BLOCKING, sendbuf, recvbuf, recvcount, type, op, SEPARATE);
  }

  /** Starts {@link #reduceScatterBlock(Object, Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int recvcount,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(
        doReduceScatterBlock(NONBLOCKING, sendbuf, recvbuf, recvcount, type, op, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatterBlock(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int recvcount,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(
        doReduceScatterBlock(NONBLOCKING, sendbuf, recvbuf, recvcount, type, op, SEPARATE));
  }

  /** Reduces and scatters equal parts in place, into the start of {@code buf}. */
  public void reduceScatterBlock(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    doReduceScatterBlock(BLOCKING, buf, buf, count, type, op, IN_PLACE);
  }

  /** Starts {@link #reduceScatterBlock(Object, int, Datatype, Op)}. */
  public Request iReduceScatterBlock(
      @Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doReduceScatterBlock(NONBLOCKING, buf, buf, count, type, op, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iReduceScatterBlock(
      @Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doReduceScatterBlock(NONBLOCKING, buf, buf, count, type, op, IN_PLACE));
  }

  private @Nullable Request doReduce(
      boolean blocking,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      int root,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.REDUCE, blocking);
    try {
      boolean isRoot = s.team().isRoot(root);
      if (root != Team.PROC_NULL) {
        Reduction reduction = Op.reduction(op, type);
        TypeMap map = Datatype.committed(type);
        if (hasShare(s.team(), root, inPlace)) {
          s.sent.one(sendbuf, count, map);
        }
        if (isRoot) {
          s.received.one(recvbuf, count, map);
        }
        Reduce.plan(s, reduction, root);
      }
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private boolean reduceOneNumber(
      @Nullable Object sendbuf, @Nullable Object recvbuf, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    Reduction reduction;
    try {
      reduction = Op.reduction(op, type);
    } catch (MpiError refused) {
      return false; // the general path reports it, and counts the call
    }
    Communicator current = enter();
    try {
      return ScalarAllReduce.run(current.team(), sendbuf, recvbuf, reduction);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doAllReduce(
      boolean blocking,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.ALL_REDUCE, blocking);
    try {
      Reduction reduction = Op.reduction(op, type);
      TypeMap map = Datatype.committed(type);
      if (inPlace) {
        s.team().checkInPlace();
      } else {
        s.sent.one(sendbuf, count, map);
      }
      s.received.one(recvbuf, count, map);
      AllReduce.plan(s, reduction);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doReduceScatter(
      boolean blocking,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int @Nullable [] counts,
      @Nullable Datatype type,
      @Nullable Op op,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.REDUCE_SCATTER, blocking);
    try {
      Reduction reduction = Op.reduction(op, type);
      TypeMap map = Datatype.committed(type);
      if (inPlace) {
        s.team().checkInPlace();
      }
      s.sent.one(sendbuf, Blocks.sum(counts, s.team().size()), map);
      s.received.one(recvbuf, Objects.requireNonNull(counts)[s.team().rank()], map);
      ReduceScatter.plan(s, reduction, counts, 0, map.size());
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doReduceScatterBlock(
      boolean blocking,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.REDUCE_SCATTER, blocking);
    try {
      Reduction reduction = Op.reduction(op, type);
      TypeMap map = Datatype.committed(type);
      if (inPlace) {
        s.team().checkInPlace();
      }
      s.received.one(recvbuf, count, map);
      s.sent.one(sendbuf, (long) count * s.team().size(), map);
      ReduceScatter.plan(s, reduction, null, count, map.size());
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }
}
