package org.jbtl.mca;

import java.util.List;

/**
 * The parameters of one part of the library. Parts other than BTL components provide this as a
 * service, so that {@code jbtl info} lists their parameters and misspellings are caught.
 */
public interface ParameterGroup {
  /** Returns the part's name, which its parameters' names contain. */
  String name();

  /** Returns the declarations. */
  List<Parameter<?>> parameters();
}
