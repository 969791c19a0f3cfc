package mpi;

/** A communicator within one group. */
public class Intracomm extends Comm {
  /** Creates a predefined communicator, which Init binds. */
  Intracomm(ErrorPolicy policy) {
    super(null, policy);
  }
}
