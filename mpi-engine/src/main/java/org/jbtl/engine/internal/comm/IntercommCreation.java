package org.jbtl.engine.internal.comm;

import org.jbtl.btl.Job;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jspecify.annotations.Nullable;

/** Makes an intercommunicator: two leaders swap their groups, and each tells its own. */
public final class IntercommCreation {
  private static final int CONTEXT = 0;
  private static final int SIZE = 1;
  private static final int ERROR = 2;

  private final Context local;
  private final long[] header = new long[ERROR + 1];
  private long[] remoteGroup = {};

  private IntercommCreation(Context local) {
    this.local = local;
  }

  /**
   * Returns the intercommunicator; collective over both groups. The last three arguments matter
   * only at the leader, whose errors fail its whole group.
   */
  public static Context connect(
      Context local, int leader, @Nullable Context bridge, int remoteLeader, int tag) {
    if (local.isInter()) {
      throw ErrorClass.COMM.error("the local communicator must not be an intercommunicator");
    }
    checkLeader("local", leader, local.size());
    IntercommCreation creation = new IntercommCreation(local);
    MpiError failure = null;
    if (local.rank() == leader) {
      try {
        creation.meet(bridge, remoteLeader, tag);
      } catch (MpiError e) {
        failure = e;
        creation.header[ERROR] = e.errorClass().code();
      }
    }
    return creation.spread(leader, failure);
  }

  private void meet(@Nullable Context bridge, int remoteLeader, int tag) {
    if (bridge == null) {
      throw ErrorClass.COMM.error("the leaders' communicator is null or has been freed");
    }
    checkLeader("remote", remoteLeader, bridge.peers().size());
    SetupChannel.checkTag(tag);
    SetupChannel setup = new SetupChannel(bridge.sideChannel(Context.INTERCOMM_CREATION), tag);
    long context = Contexts.newId(local);
    setup.swap(new long[] {context, local.size()}, header, remoteLeader);
    header[CONTEXT] = Math.min(header[CONTEXT], context);
    remoteGroup = roomForRemoteGroup();
    setup.swap(local.group().toArray(), remoteGroup, remoteLeader);
    if (local.group().intersection(ProcessGroup.of(remoteGroup)).size() > 0) {
      throw ErrorClass.COMM.error("the two groups of an intercommunicator must not overlap");
    }
  }

  private Context spread(int leader, @Nullable MpiError failure) {
    InternalCollectives.broadcast(local.team(), header, leader);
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
    InternalCollectives.broadcast(local.team(), remoteGroup, leader);
    // Only the first worker reaches every process.
    Worker first = local.worker().family().first();
    return new Context(first, local.group(), ProcessGroup.of(remoteGroup), null)
        .open(header[CONTEXT]);
  }

  private long[] roomForRemoteGroup() {
    if (header[SIZE] < 1 || header[SIZE] > Job.MAX_RANKS) {
      throw ErrorClass.INTERN.error("the remote leader claims a group of " + header[SIZE]);
    }
    return new long[(int) header[SIZE]];
  }

  private static void checkLeader(String which, int leader, int size) {
    if (leader < 0 || leader >= size) {
      throw ErrorClass.ARG.error(
          "the " + which + " leader, rank " + leader + ", is not in a group of " + size);
    }
  }
}
