package mpi;

import java.nio.Buffer;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Scan;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.op.Reduction;
import org.jspecify.annotations.Nullable;

/** The prefix reductions of {@link Intracomm}. */
abstract class ScanCalls extends Comm {

  ScanCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Gives each rank the combination of the items of all ranks up to and with its own. */
  public void scan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    doScan(BLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE);
  }

  /** Starts {@link #scan(Object, Object, int, Datatype, Op)}. */
  public Request iScan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doScan(NONBLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iScan(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doScan(NONBLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE));
  }

  /** Scans in place: the result replaces this rank's items. */
  public void scan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    doScan(BLOCKING, null, buf, count, type, op, IN_PLACE);
  }

  /** Starts {@link #scan(Object, int, Datatype, Op)}. */
  public Request iScan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doScan(NONBLOCKING, null, buf, count, type, op, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iScan(@Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doScan(NONBLOCKING, null, buf, count, type, op, IN_PLACE));
  }

  /**
   * Gives each rank the combination of the items of all ranks before it. Rank 0's {@code recvbuf}
   * is not looked at.
   */
  public void exScan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    doExScan(BLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE);
  }

  /** Starts {@link #exScan(Object, Object, int, Datatype, Op)}. */
  public Request iExScan(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doExScan(NONBLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iExScan(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op)
      throws MPIException {
    return started(doExScan(NONBLOCKING, sendbuf, recvbuf, count, type, op, SEPARATE));
  }

  /** Scans exclusively in place; rank 0 keeps its items. */
  public void exScan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    doExScan(BLOCKING, buf, buf, count, type, op, IN_PLACE);
  }

  /** Starts {@link #exScan(Object, int, Datatype, Op)}. */
  public Request iExScan(@Nullable Object buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doExScan(NONBLOCKING, buf, buf, count, type, op, IN_PLACE));
  }

  /** The form for buffers, which older class files link to. */
  public Request iExScan(@Nullable Buffer buf, int count, @Nullable Datatype type, @Nullable Op op)
      throws MPIException {
    return started(doExScan(NONBLOCKING, buf, buf, count, type, op, IN_PLACE));
  }

  private @Nullable Request doScan(
      boolean blocking,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.SCAN, blocking);
    try {
      Reduction reduction = Op.reduction(op, type);
      TypeMap map = Datatype.committed(type);
      if (!inPlace) {
        s.sent.one(sendbuf, count, map);
      }
      s.received.one(recvbuf, count, map);
      Scan.inclusive(s, reduction);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doExScan(
      boolean blocking,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      @Nullable Datatype type,
      @Nullable Op op,
      boolean inPlace)
      throws MPIException {
    Schedule s = begin(Collective.SCAN, blocking);
    try {
      Reduction reduction = Op.reduction(op, type);
      TypeMap map = Datatype.committed(type);
      boolean first = s.team().rank() == 0;
      if (first || !inPlace) {
        s.sent.one(sendbuf, count, map);
      }
      if (!first) {
        s.received.one(recvbuf, count, map);
      }
      Scan.exclusive(s, reduction);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }
}
