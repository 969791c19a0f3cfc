package org.jbtl.engine;

/** Makes an API's own exception, which the engine then throws although it may be a checked one. */
public interface ErrorMapper {
  Exception toException(MpiError error);
}
