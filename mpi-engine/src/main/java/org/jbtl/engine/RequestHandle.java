package org.jbtl.engine;

import org.jbtl.engine.internal.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The base of an API's request, so that a nonblocking call makes one object. It starts out null;
 * the call that is given it fills it in, and {@link Requests} completes it.
 */
public abstract class RequestHandle {
  @Nullable RequestScope scope;

  /** Null once the request is null or, if persistent, while it is inactive. */
  @Nullable Operation operation;

  protected RequestHandle() {}
}
