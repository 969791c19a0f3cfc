package mpi;

import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.comm.Communicators;
import org.jspecify.annotations.Nullable;

/**
 * A communicator between two groups. Ranks in calls are those of the remote group, and collectives
 * deliver each group's data to the other. In the group that has the root, that process passes
 * {@link MPI#ROOT} and the others {@link MPI#PROC_NULL}.
 */
public final class Intercomm extends Comm {
  Intercomm(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  @Override
  public Intercomm dup() throws MPIException {
    return (Intercomm) super.dup();
  }

  @Override
  public Intercomm iDup() throws MPIException {
    return (Intercomm) super.iDup();
  }

  @Override
  public Intercomm dupWithInfo(Info info) throws MPIException {
    return (Intercomm) super.dupWithInfo(info);
  }

  @Override
  public Intercomm clone() {
    return (Intercomm) super.clone();
  }

  @Override
  Intercomm sameKind(Communicator twin) {
    return new Intercomm(twin, inheritedPolicy());
  }

  /** Returns the number of ranks in the remote group. */
  public int getRemoteSize() throws MPIException {
    return current().peers().length;
  }

  /** Returns the remote group. */
  public Group getRemoteGroup() throws MPIException {
    return new Group(current().peers());
  }

  /** Joins both groups; if only one passes {@code high}, its ranks come last. Collective. */
  public Intracomm merge(boolean high) throws MPIException {
    Communicator c = enterCall(Collective.CONSTRUCT);
    try {
      return new Intracomm(Communicators.merge(c, high), inheritedPolicy());
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leaveCall(c);
    }
  }

  /** Returns the null communicator, since no process is spawned by another. */
  public static Intercomm getParent() throws MPIException {
    Library.check();
    return new Intercomm(null, MPI.COMM_WORLD.inheritedPolicy());
  }
}
