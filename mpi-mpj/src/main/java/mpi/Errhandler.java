package mpi;

import org.jbtl.engine.ErrorPolicy;

/** What happens when a call fails: {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}. */
public class Errhandler {
  final ErrorPolicy.Handler handler;

  Errhandler(ErrorPolicy.Handler handler) {
    this.handler = handler;
  }
}
