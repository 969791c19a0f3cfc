package org.jbtl.mpi.internal.comm;

import org.jbtl.btl.Job;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.coll.Collectives;
import org.jspecify.annotations.Nullable;

/** Makes an intercommunicator: two leaders swap their groups, and each tells its own. */
public final class Introduction {
  private static final int CONTEXT = 0;
  private static final int SIZE = 1;
  private static final int ERROR = 2;

  private final Communicator local;
  private final long[] header = new long[ERROR + 1];
  private int[] remoteGroup = {};

  private Introduction(Communicator local) {
    this.local = local;
  }

  /**
   * Returns the intercommunicator; collective over both groups. The last three arguments matter
   * only at the leader, whose errors fail its whole group.
   */
  public static Communicator connect(
      Communicator local, int leader, @Nullable Communicator bridge, int remoteLeader, int tag) {
    if (local.isInter()) {
      throw ErrorClass.COMM.error("the local communicator must not be an intercommunicator");
    }
    checkLeader("local", leader, local.size());
    Introduction introduction = new Introduction(local);
    MpiError failure = null;
    if (local.rank() == leader) {
      try {
        introduction.meet(bridge, remoteLeader, tag);
      } catch (MpiError e) {
        failure = e;
        introduction.header[ERROR] = e.errorClass().code();
      }
    }
    return introduction.spread(leader, failure);
  }

  private void meet(@Nullable Communicator bridge, int remoteLeader, int tag) {
    if (bridge == null) {
      throw ErrorClass.COMM.error("the leaders' communicator is null or has been freed");
    }
    checkLeader("remote", remoteLeader, bridge.peers().length);
    Letters.checkTag(tag);
    Letters letters = new Letters(bridge.sideChannel(Communicator.INTERCOMM_CREATION), tag);
    long context = local.engine().newContext();
    letters.swap(new long[] {context, local.size()}, header, remoteLeader);
    header[CONTEXT] = Math.min(header[CONTEXT], context);
    remoteGroup = roomForRemoteGroup();
    letters.swap(local.group(), remoteGroup, remoteLeader);
    if (Groups.intersection(local.group(), remoteGroup).length > 0) {
      throw ErrorClass.COMM.error("the two groups of an intercommunicator must not overlap");
    }
  }

  private Communicator spread(int leader, @Nullable MpiError failure) {
    Collectives.broadcast(local.team(), header, leader);
    if (failure != null) {
      throw failure;
    }
    if (header[ERROR] != 0) {
      throw ErrorClass.of((int) header[ERROR])
          .error("the leader, rank " + leader + ", could not meet the remote group");
    }
    if (local.rank() != leader) {
      remoteGroup = roomForRemoteGroup();
    }
    Collectives.broadcast(local.team(), remoteGroup, leader);
    return local.child(local.group(), remoteGroup, null).open(header[CONTEXT]);
  }

  private int[] roomForRemoteGroup() {
    if (header[SIZE] < 1 || header[SIZE] > Job.MAX_RANKS) {
      throw ErrorClass.INTERN.error("the remote leader claims a group of " + header[SIZE]);
    }
    return new int[(int) header[SIZE]];
  }

  private static void checkLeader(String which, int leader, int size) {
    if (leader < 0 || leader >= size) {
      throw ErrorClass.ARG.error(
          "the " + which + " leader, rank " + leader + ", is not in a group of " + size);
    }
  }
}
