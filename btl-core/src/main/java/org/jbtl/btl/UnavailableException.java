package org.jbtl.btl;

/**
 * A component cannot run here, or a module cannot reach a peer. This is an ordinary answer: another
 * transport may serve. The message gives the reason and, where there is one, the remedy.
 */
public final class UnavailableException extends Exception {
  /** Creates the answer. It has no stack trace, as start-up makes one for most pairs of ranks. */
  public UnavailableException(String reason) {
    super(reason, null, false, false);
  }
}
