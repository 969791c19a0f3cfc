package org.jbtl.engine.internal.dynamic;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.MpiParameters;
import org.jbtl.engine.internal.comm.LeaderLink;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** The ports that this process has open. Thread-safe. */
public final class Ports implements AutoCloseable {
  private final Parameters parameters;
  private final Map<String, Port> open = new ConcurrentHashMap<>();

  public Ports(Parameters parameters) {
    this.parameters = parameters;
  }

  /** Returns the way to a port's owner, once that has called accept. */
  public static LeaderLink call(@Nullable String name) {
    return PortConnection.call(PortName.parse(name));
  }

  public String open() {
    Port port = new Port(parameters.get(MpiParameters.PORT_INTERFACES));
    open.put(port.name(), port);
    return port.name();
  }

  public LeaderLink accept(@Nullable String name) {
    return find(name).accept(() -> {});
  }

  public void close(@Nullable String name) {
    Port port = find(name);
    open.remove(port.name());
    port.close();
  }

  @Override
  public void close() {
    open.values().forEach(Port::close);
  }

  private Port find(@Nullable String name) {
    Port port = open.get(PortName.parse(name).text());
    if (port == null) {
      throw ErrorClass.PORT.error(
          "this process has no such port open: it has been closed, or belongs to another");
    }
    return port;
  }
}
