package org.jbtl.engine.internal.comm;

/** The way from one group's leader to the other's, while they make an intercommunicator. */
public interface LeaderLink extends AutoCloseable {
  /** Sends bytes, and returns those that the other leader has sent. */
  byte[] swap(byte[] mine);

  @Override
  default void close() {}
}
