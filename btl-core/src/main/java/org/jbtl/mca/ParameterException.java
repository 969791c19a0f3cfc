package org.jbtl.mca;

/** A parameter, or a file of them, is wrong. The message names it, its source and the remedy. */
public final class ParameterException extends IllegalArgumentException {
  /** Creates an exception with a message that is complete for a user. */
  public ParameterException(String message) {
    super(message);
  }
}
