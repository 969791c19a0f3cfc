package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.function.Executable;

/** Assertions on MPI errors. */
final class Errors {
  private Errors() {}

  /** Asserts that the call raises this error class, and returns the message. */
  static String raises(int errorClass, Executable call) {
    MPIException e = assertThrows(MPIException.class, call);
    assertThat(e.getErrorClass()).as(e.getMessage()).isEqualTo(errorClass);
    return e.getMessage();
  }
}
