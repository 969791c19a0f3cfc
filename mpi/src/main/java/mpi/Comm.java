package mpi;

import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jbtl.mpi.internal.p2p.PointToPoint;
import org.jbtl.mpi.internal.p2p.SendMode;
import org.jspecify.annotations.Nullable;

/** A set of ranks and a context that keeps their messages apart from all others. */
public class Comm extends RequestCalls {
  Comm(@Nullable Communicator communicator, ErrorPolicy policy) {
    super(communicator, policy);
  }

  static void bindPredefined(Engine engine, Comm world, Comm self) {
    int[] everyone = new int[engine.btl().size()];
    for (int i = 0; i < everyone.length; i++) {
      everyone[i] = i;
    }
    int me = engine.process();
    world.communicator = new Communicator(engine, Engine.WORLD_CONTEXT, me, everyone, null);
    world.communicator.setName("MPI_COMM_WORLD");
    self.communicator = new Communicator(engine, Engine.SELF_CONTEXT, 0, new int[] {me}, null);
    self.communicator.setName("MPI_COMM_SELF");
  }

  /** Returns this process's rank. */
  public int getRank() throws MPIException {
    Communicator c = enter();
    leave();
    return c.rank();
  }

  /** Returns the number of ranks. */
  public int getSize() throws MPIException {
    Communicator c = enter();
    leave();
    return c.size();
  }

  /** Sets what happens when a call on this communicator fails. */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    enter();
    try {
      policy.set(errhandler);
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }

  /** Returns what happens when a call on this communicator fails. */
  public Errhandler getErrhandler() throws MPIException {
    enter();
    leave();
    return policy.handler();
  }

  /** Acts as if a call had failed, except that {@code ERRORS_RETURN} throws nothing. */
  public void callErrhandler(int errorCode) throws MPIException {
    enter();
    leave();
    policy.call(errorCode);
  }

  /** Ends every rank of the job, with {@code errorcode} as its status. */
  public void abort(int errorcode) throws MPIException {
    Library.check();
    Library.abort(errorcode, "the program called abort");
  }

  /** Returns once every rank has called it. */
  public void barrier() throws MPIException {
    Communicator c = enter();
    try {
      Channel channel = c.collective();
      int size = c.size();
      for (int step = 1; step < size; step *= 2) {
        int to = (c.rank() + step) % size;
        int from = (c.rank() - step + size) % size;
        channel
            .engine()
            .await(PointToPoint.send(channel, SendMode.STANDARD, null, 0, TypeMap.BYTES, to, 0));
        channel.engine().await(PointToPoint.receive(channel, null, 0, TypeMap.BYTES, from, 0));
      }
    } catch (RuntimeException e) {
      throw raise(e);
    } finally {
      leave();
    }
  }
}
