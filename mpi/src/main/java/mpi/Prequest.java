package mpi;

/**
 * A send or receive that can be started again and again. Completing it leaves it inactive, not
 * null. It keeps its buffer alive until it is freed.
 */
public final class Prequest extends Request {
  Prequest() {}

  /** Starts the operation, which must be inactive. */
  public void start() throws MPIException {
    Library.engine().requests().start(this);
  }

  /** Starts each request in turn. */
  public static void startAll(Prequest[] requests) throws MPIException {
    Library.engine().requests().startAll(requests);
  }
}
