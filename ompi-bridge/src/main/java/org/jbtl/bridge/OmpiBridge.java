package org.jbtl.bridge;

import java.io.IOException;
import java.io.UncheckedIOException;
import mpi.Comm;
import mpi.MPIException;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.mca.Parameters;

/**
 * Gives the ranks of an MPI communicator a {@link Btl}, with addresses exchanged over that
 * communicator. Ranks in the result are ranks in the communicator.
 *
 * {@snippet :
 * MPI.Init(args);
 * try (Btl btl = OmpiBridge.open(MPI.COMM_WORLD)) {
 *   // ...
 * }
 * MPI.Finalize();
 * }
 *
 * <p>Opening is collective, and must come from a thread that may call MPI. The communicator stays
 * the caller's, and the transports do not use it afterwards. Neither library makes progress for the
 * other.
 */
public final class OmpiBridge {
  private OmpiBridge() {}

  /** Opens the transports that {@link Parameters#load()} selects. The caller closes the result. */
  public static Btl open(Comm comm) throws MPIException {
    return open(comm, Parameters.load());
  }

  /**
   * Opens the transports that {@code parameters} select. The caller closes the result.
   *
   * @throws IllegalArgumentException if {@code comm} is null or an intercommunicator
   * @throws MPIException if MPI fails to carry the addresses
   * @throws org.jbtl.btl.BtlException if a rank cannot be reached, with each transport's reason
   */
  public static Btl open(Comm comm, Parameters parameters) throws MPIException {
    try {
      return Btl.open(bootstrap(comm), parameters);
    } catch (UncheckedIOException e) {
      IOException wrapper = e.getCause();
      if (wrapper != null && wrapper.getCause() instanceof MPIException cause) {
        throw cause;
      }
      throw e;
    }
  }

  private static Bootstrap bootstrap(Comm comm) throws MPIException {
    if (comm.isNull()) {
      throw new IllegalArgumentException("the communicator is COMM_NULL, or has been freed");
    }
    if (comm.isInter()) {
      throw new IllegalArgumentException(
          "an intercommunicator has two groups of ranks: pass the result of its merge()");
    }
    return new CommBootstrap(comm);
  }
}
