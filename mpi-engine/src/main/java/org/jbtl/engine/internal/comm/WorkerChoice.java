package org.jbtl.engine.internal.comm;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.engine.Operator;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.Workers;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.coll.Team;

/**
 * Moves a new communicator to a worker with few others, so that threads on different ones share no
 * lock. All members use the worker that rank 0 picks, and connect it if they have not done so
 * before. If any cannot, the communicator stays on its parent's.
 */
public final class WorkerChoice {
  private WorkerChoice() {}

  /** Returns the context to use in place of one that has just been made; collective over it. */
  public static Context place(Context made) {
    if (!made.movable) {
      return made;
    }
    Workers workers = made.worker().family();
    long pick = made.rank() == 0 ? leastUsed(workers) : 0;
    long agreed =
        InternalCollectives.allReduce(
            made.team(), pick << Integer.SIZE | unconnected(made), Operator.BOR);
    int index = (int) (agreed >>> Integer.SIZE);
    if (index == made.worker().index() || ((agreed >>> index & 1) != 0 && !connect(made, index))) {
      return made;
    }
    made.free();
    return made.twinOn(Objects.requireNonNull(workers.find(index))).open(made.id());
  }

  private static int leastUsed(Workers workers) {
    int best = 1;
    int fewest = Integer.MAX_VALUE;
    for (int index = 1; index < workers.limit(); index++) {
      Worker worker = workers.find(index);
      int teams = worker == null ? 0 : worker.schedules().teams();
      if (teams < fewest) {
        best = index;
        fewest = teams;
      }
    }
    return best;
  }

  /** Returns a bit for each worker that does not reach all members from here. */
  private static long unconnected(Context made) {
    Workers workers = made.worker().family();
    int missing = -1;
    for (Worker worker : workers.all()) {
      boolean complete = worker.peers().equals(workers.peers());
      for (int rank = 0; complete && rank < made.size(); rank++) {
        complete = workers.peers().lane(made.group().processAt(rank), worker.index()) != null;
      }
      missing &= complete ? ~(1 << worker.index()) : -1;
    }
    return Integer.toUnsignedLong(missing);
  }

  /** Returns whether every member has added every other, which must precede any message. */
  private static boolean connect(Context made, int index) {
    Team team = made.team();
    Worker worker = made.worker().family().open(index);
    byte[] mine = worker == null ? new byte[0] : addressesOf(worker);
    int longest = (int) InternalCollectives.allReduce(team, mine.length, Operator.MAX);
    byte[] all = InternalCollectives.allGather(team, Arrays.copyOf(mine, longest));
    boolean added = worker != null && addMembers(worker, made.group(), all, longest);
    return InternalCollectives.allReduce(team, added ? 1 : 0, Operator.MIN) == 1;
  }

  /** For each module: the hash of its name (4), the length of its address (4) and the address. */
  private static byte[] addressesOf(Worker worker) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (BtlModule module : worker.modules()) {
      byte[] address = module.address();
      bytes.writeBytes(
          ByteBuffer.allocate(2 * Integer.BYTES)
              .putInt(module.name().hashCode())
              .putInt(address.length)
              .array());
      bytes.writeBytes(address);
    }
    return bytes.toByteArray();
  }

  private static boolean addMembers(Worker worker, ProcessGroup members, byte[] all, int each) {
    Workers workers = worker.family();
    worker.enter();
    try {
      for (int rank = 0; rank < members.size(); rank++) {
        long process = members.processAt(rank);
        String transport = workers.first().layer().endpointTo(process).module().name();
        for (BtlModule module : worker.modules()) {
          if (module.name().equals(transport)
              && workers.peers().lane(process, worker.index()) == null) {
            workers.connect(
                worker,
                process,
                module,
                addressOf(transport, ByteBuffer.wrap(all, rank * each, each)));
          }
        }
      }
      return true;
    } catch (UnavailableException e) {
      Log.debug("a communicator stays on its parent's worker: " + e.getMessage());
      return false;
    } finally {
      worker.leave();
    }
  }

  private static byte[] addressOf(String transport, ByteBuffer addresses)
      throws UnavailableException {
    while (addresses.remaining() >= 2 * Integer.BYTES) {
      int hash = addresses.getInt();
      byte[] address = new byte[Math.clamp(addresses.getInt(), 0, addresses.remaining())];
      addresses.get(address);
      if (hash == transport.hashCode()) {
        return address;
      }
    }
    throw new UnavailableException("a member could not open " + transport + " again");
  }
}
