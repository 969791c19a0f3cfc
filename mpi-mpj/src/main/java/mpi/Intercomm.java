package mpi;

import org.jbtl.engine.Communicator;

/** A communicator between two groups. Ranks in calls are those of the remote group. */
public class Intercomm extends Comm {
  Intercomm(Communicator handle) {
    super(handle);
  }

  /** Returns the number of ranks in the remote group. */
  public int Remote_size() {
    return handle().peers().size();
  }

  /** Returns the remote group. */
  public Group Remote_group() {
    return new Group(handle().peers());
  }

  /** Joins both groups; if only one passes {@code high}, its ranks come last. Collective. */
  public Intracomm Merge(boolean high) {
    return new Intracomm(handle().merge(high));
  }

  @Override
  Comm sameKind(Communicator twin) {
    return new Intercomm(twin);
  }
}
