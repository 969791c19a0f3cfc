package org.jbtl.engine.internal.comm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.internal.Blobs;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.Workers;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jspecify.annotations.Nullable;

/**
 * Makes an intercommunicator: two leaders swap their groups, and each tells its own. Unless all
 * processes belong to one job, they then open transports of their own, as a job whose launcher is
 * the two leaders.
 */
public final class IntercommCreation {
  private final Context local;
  private final int leader;
  private @Nullable LeaderLink link;

  private IntercommCreation(Context local, int leader) {
    this.local = local;
    this.leader = leader;
  }

  /**
   * Returns the intercommunicator; collective over both groups. Only the leader asks {@code
   * meeting}, and its errors fail its whole group.
   */
  public static Context connect(Context local, int leader, Supplier<LeaderLink> meeting) {
    if (local.isInter()) {
      throw ErrorClass.COMM.error("the local communicator must not be an intercommunicator");
    }
    checkLeader("local", leader, local.size());
    IntercommCreation creation = new IntercommCreation(local, leader);
    try {
      return creation.join(meeting);
    } finally {
      if (creation.link != null) {
        creation.link.close();
      }
    }
  }

  /** Returns the way to a leader that is a rank of {@code bridge}. */
  public static LeaderLink through(@Nullable Context bridge, int remoteLeader, int tag) {
    if (bridge == null) {
      throw ErrorClass.COMM.error("the leaders' communicator is null or has been freed");
    }
    checkLeader("remote", remoteLeader, bridge.peers().size());
    SetupChannel.checkTag(tag);
    return new SetupChannel(bridge.sideChannel(Context.INTERCOMM_CREATION), tag)
        .linkTo(remoteLeader);
  }

  private Context join(Supplier<LeaderLink> meeting) {
    LongBuffer answer = ByteBuffer.wrap(fromLeader(() -> meet(meeting.get()))).asLongBuffer();
    long id = answer.get();
    long[] processes = new long[answer.remaining()];
    answer.get(processes);
    ProcessGroup remote = ProcessGroup.of(processes);
    if (local.group().intersection(remote).size() > 0) {
      throw ErrorClass.COMM.error("the two groups of an intercommunicator must not overlap");
    }
    Workers workers = local.worker().family();
    boolean first = local.group().processAt(0) < remote.processAt(0);
    ProcessGroup both = first ? local.group().union(remote) : remote.union(local.group());
    if (workers.peers().members().contains(both)) {
      return new Context(workers.first(), local.group(), remote, null).open(id);
    }
    Worker worker =
        workers.openFor(workers.btl().openAnother(new JointBootstrap(first, remote.size())), both);
    Disconnection.watch(worker);
    return new Context(worker, local.group(), remote, null).open(id);
  }

  /** Returns the id and the remote group. */
  private byte[] meet(LeaderLink opened) {
    link = opened;
    long id = Contexts.newId(local);
    ByteBuffer mine = ByteBuffer.allocate(Long.BYTES * (1 + local.size()));
    mine.asLongBuffer().put(id).put(local.group().toArray());
    ByteBuffer theirs = ByteBuffer.wrap(opened.swap(mine.array()));
    return theirs.putLong(0, Math.min(id, theirs.getLong(0))).array();
  }

  /** Gives every rank what the leader gets from {@code work}, or its error. */
  private byte[] fromLeader(Supplier<byte[]> work) {
    MpiError failure = null;
    byte[] body = {};
    try {
      body = local.rank() == leader ? work.get() : body;
    } catch (RuntimeException e) {
      failure = MpiError.from(e);
      body = ("at rank " + leader + ", " + failure.getMessage()).getBytes(UTF_8);
    }
    int[] header = {failure == null ? 0 : failure.errorClass().code(), body.length};
    InternalCollectives.broadcast(local.team(), header, leader);
    body = Arrays.copyOf(body, header[1]);
    InternalCollectives.broadcast(local.team(), body, leader);
    if (header[0] != 0) {
      throw failure != null ? failure : ErrorClass.of(header[0]).error(new String(body, UTF_8));
    }
    return body;
  }

  private static void checkLeader(String which, int leader, int size) {
    if (leader < 0 || leader >= size) {
      throw ErrorClass.ARG.error(
          "the " + which + " leader, rank " + leader + ", is not in a group of " + size);
    }
  }

  /** Serves only while the transports open. */
  private final class JointBootstrap implements Bootstrap {
    private final boolean first;
    private final int remoteSize;

    JointBootstrap(boolean first, int remoteSize) {
      this.first = first;
      this.remoteSize = remoteSize;
    }

    @Override
    public int rank() {
      return local.rank() + (first ? 0 : remoteSize);
    }

    @Override
    public int size() {
      return local.size() + remoteSize;
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
      List<byte[]> ours = InternalCollectives.allGatherAny(local.team(), mine);
      byte[] answer =
          fromLeader(
              () ->
                  Objects.requireNonNull(link)
                      .swap(
                          Blobs.write(
                              out -> {
                                for (byte[] part : ours) {
                                  Blobs.writeBytes(out, part);
                                }
                              })));
      List<byte[]> all =
          Blobs.read(
              answer,
              0,
              in -> {
                List<byte[]> theirs = new ArrayList<>();
                while (theirs.size() < remoteSize) {
                  theirs.add(Blobs.readBytes(in));
                }
                return theirs;
              });
      all.addAll(first ? 0 : remoteSize, ours);
      return all;
    }

    @Override
    public void abort(int status, String reason) {
      local.worker().family().btl().bootstrap().abort(status, reason);
    }

    @Override
    public void close() {}
  }
}
