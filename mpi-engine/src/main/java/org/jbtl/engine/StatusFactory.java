package org.jbtl.engine;

/** Makes an API's own status, so that the engine allocates none of its own. */
public interface StatusFactory<S> {
  /**
   * Returns a new status.
   *
   * @param error the error class, or 0
   * @param index the request's place in the array that was waited for or tested
   */
  S create(int source, int tag, long bytes, int error, boolean cancelled, int index);
}
