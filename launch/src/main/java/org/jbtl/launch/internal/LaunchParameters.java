package org.jbtl.launch.internal;

import java.util.List;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.ParameterGroup;

/** The parameters of joining a job. */
public final class LaunchParameters implements ParameterGroup {
  /** How a rank talks to its launcher. */
  public enum Protocol {
    AUTO,
    PMIX,
    PMI1,
    SINGLETON
  }

  static final Parameter<Protocol> BOOTSTRAP =
      Parameter.choice(
          "launch_bootstrap",
          Protocol.AUTO,
          "How ranks find each other; singleton makes every process a job of its own.");
  static final Parameter<String> PMIX_LIBRARY =
      Parameter.text(
          "launch_pmix_library",
          "",
          "Path of libpmix. By default the one that the launcher uses, or else the system's.");

  @Override
  public String name() {
    return "launch";
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(BOOTSTRAP, PMIX_LIBRARY);
  }
}
