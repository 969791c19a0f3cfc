package mpi;

import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.mpi.internal.coll.Barrier;
import org.jbtl.mpi.internal.coll.Broadcast;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Schedule;
import org.jbtl.mpi.internal.coll.Team;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jspecify.annotations.Nullable;

/** The barrier and broadcast of {@link Comm}, and the frame that all its collective calls share. */
abstract class CollectiveCalls extends RequestCalls {
  static final boolean BLOCKING = true;
  static final boolean NONBLOCKING = false;
  static final boolean IN_PLACE = true;
  static final boolean SEPARATE = false;

  CollectiveCalls(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  /** Returns once every rank has called it; on an intercommunicator, every remote rank. */
  public void barrier() throws MPIException {
    doBarrier(BLOCKING);
  }

  /** Starts {@link #barrier}. */
  public Request iBarrier() throws MPIException {
    return started(doBarrier(NONBLOCKING));
  }

  /** Copies the root's {@code count} items into every other rank's {@code buf}. */
  public void bcast(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    doBcast(BLOCKING, buf, count, type, root);
  }

  /** Starts {@link #bcast(Object, int, Datatype, int)}. */
  public Request iBcast(@Nullable Object buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return started(doBcast(NONBLOCKING, buf, count, type, root));
  }

  /** The form for buffers, which older class files link to. */
  public Request iBcast(@Nullable Buffer buf, int count, @Nullable Datatype type, int root)
      throws MPIException {
    return started(doBcast(NONBLOCKING, buf, count, type, root));
  }

  /** Broadcasts more items than an {@code int} can count. */
  public void bcast(@Nullable Object buf, long count, @Nullable Datatype type, int root)
      throws MPIException {
    doBcast(BLOCKING, buf, count, type, root);
  }

  /** Starts {@link #bcast(Object, long, Datatype, int)}. */
  public Request iBcast(@Nullable Object buf, long count, @Nullable Datatype type, int root)
      throws MPIException {
    return started(doBcast(NONBLOCKING, buf, count, type, root));
  }

  /**
   * Enters a collective call, which goes on to {@link #complete} or {@link #abandon}, and leaves.
   */
  final Schedule begin(Collective kind, boolean blocking) throws MPIException {
    Communicator c = enter();
    try {
      return c.team().schedule(kind, blocking);
    } catch (RuntimeException e) {
      try {
        throw raise(e);
      } finally {
        leave();
      }
    }
  }

  /** Waits for a blocking call and returns null, or returns the request of a nonblocking one. */
  final @Nullable Request complete(Schedule schedule) {
    if (schedule.isBlocking()) {
      schedule.run();
      return null;
    }
    schedule.launch();
    return request(schedule);
  }

  final MPIException abandon(Schedule schedule, RuntimeException failure) {
    schedule.abandon(failure);
    return raise(failure);
  }

  static Request started(@Nullable Request request) {
    return Objects.requireNonNull(request);
  }

  /** Returns whether this rank has a block of its own to give to the root, or to get from it. */
  static boolean hasShare(Team team, int root, boolean inPlace) {
    return team.isRoot(root) ? !inPlace && !team.isInter() : root >= 0;
  }

  private @Nullable Request doBarrier(boolean blocking) throws MPIException {
    Schedule s = begin(Collective.BARRIER, blocking);
    try {
      Barrier.plan(s);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }

  private @Nullable Request doBcast(
      boolean blocking, @Nullable Object buf, long count, @Nullable Datatype type, int root)
      throws MPIException {
    Schedule s = begin(Collective.BCAST, blocking);
    try {
      if (s.team().isRoot(root)) {
        s.sent.one(buf, count, Datatype.committed(type));
      } else if (root >= 0) {
        s.received.one(buf, count, Datatype.committed(type));
      }
      Broadcast.plan(s, root);
      return complete(s);
    } catch (RuntimeException e) {
      throw abandon(s, e);
    } finally {
      leave();
    }
  }
}
