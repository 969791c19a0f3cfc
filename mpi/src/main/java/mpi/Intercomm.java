package mpi;

import org.jbtl.engine.Communicator;
import org.jspecify.annotations.Nullable;

/**
 * A communicator between two groups. Ranks in calls are those of the remote group, and collectives
 * deliver each group's data to the other. In the group that has the root, that process passes
 * {@link MPI#ROOT} and the others {@link MPI#PROC_NULL}.
 */
public final class Intercomm extends Comm {
  Intercomm(@Nullable Communicator handle) {
    super(handle);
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
  public Intercomm shrink() throws MPIException {
    return (Intercomm) super.shrink();
  }

  /** Returns the number of ranks in the remote group. */
  public int getRemoteSize() throws MPIException {
    return handle().peers().size();
  }

  /** Returns the remote group. */
  public Group getRemoteGroup() throws MPIException {
    return new Group(handle().peers());
  }

  /** Joins both groups; if only one passes {@code high}, its ranks come last. Collective. */
  public Intracomm merge(boolean high) throws MPIException {
    return new Intracomm(handle().merge(high));
  }

  /**
   * Returns the intercommunicator with the processes that spawned this job, or the null
   * communicator if none did or it has been freed.
   */
  public static Intercomm getParent() throws MPIException {
    return new Intercomm(Library.engine().dynamic().parent());
  }

  @Override
  Intercomm sameKind(Communicator twin) {
    return new Intercomm(twin);
  }
}
