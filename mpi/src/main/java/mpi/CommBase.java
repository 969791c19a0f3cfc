package mpi;

import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jspecify.annotations.Nullable;

/**
 * What every call on a communicator goes through. {@link Comm} has too many methods for one file,
 * so it inherits them, a topic at a time, from classes that users do not see.
 */
abstract class CommBase {
  final ErrorPolicy policy;

  /** Null for the null communicator, after {@code free}, and before Init. */
  @Nullable Communicator communicator;

  private @Nullable Engine entered;

  /** The communicator's own, one load nearer. */
  private @Nullable Channel pointToPoint;

  CommBase(@Nullable Communicator communicator, ErrorPolicy policy) {
    this.communicator = communicator;
    this.policy = policy;
  }

  /** Begins a call, which {@link #leave} ends. It needs no leave if it throws. */
  final Communicator enter() throws MPIException {
    Engine engine = Library.enter();
    Communicator current = communicator;
    if (current == null) {
      engine.leave();
      throw Library.raise(nullCommunicator());
    }
    if (entered == null) {
      entered = engine;
    }
    return current;
  }

  /** As {@link #enter}, for a point-to-point call. */
  final Channel enterChannel() throws MPIException {
    Communicator current = enter();
    if (pointToPoint != null) {
      return pointToPoint;
    }
    try {
      pointToPoint = current.pointToPoint();
      return pointToPoint;
    } catch (RuntimeException notYetOpen) {
      leave();
      throw raise(notYetOpen);
    }
  }

  final void leave() {
    if (entered != null) {
      entered.leave();
    }
  }

  /** Begins a collective call of several phases, which {@link #leaveCall} must end. */
  final Communicator enterCall(Collective kind) throws MPIException {
    Communicator current = enter();
    try {
      current.team().beginCall(kind);
      return current;
    } catch (RuntimeException e) {
      leave();
      throw raise(e);
    }
  }

  final void leaveCall(Communicator current) {
    current.team().endCall();
    leave();
  }

  /**
   * Returns the communicator for a call that only reads what is fixed, which any thread may make.
   */
  final Communicator current() throws MPIException {
    Library.check();
    Communicator current = communicator;
    if (current == null) {
      throw Library.raise(nullCommunicator());
    }
    return current;
  }

  static MpiError nullCommunicator() {
    return ErrorClass.COMM.error("the communicator is null or has been freed");
  }

  /** Ends the job, or returns the exception to throw, as this communicator's handler says. */
  final MPIException raise(RuntimeException failure) {
    return policy.raise(failure);
  }

  final Request request(Operation started) {
    return new Request(started, policy);
  }
}
