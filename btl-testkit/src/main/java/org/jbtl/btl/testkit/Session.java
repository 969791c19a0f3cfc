package org.jbtl.btl.testkit;

import java.util.Map;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** A rank's open transports, which cases share because opening a device can be slow. */
final class Session {
  private final Control control;
  private @Nullable Btl btl;
  private Map<String, String> parameters = Map.of();

  Session(Control control) {
    this.control = control;
  }

  Btl open(CaseSetup order) {
    if (btl != null && (btl.size() != order.size() || !parameters.equals(order.parameters()))) {
      close();
    }
    if (btl == null) {
      parameters = order.parameters();
      Parameters values = Parameters.defaults();
      for (Map.Entry<String, String> entry : parameters.entrySet()) {
        values = values.with(entry.getKey(), entry.getValue());
      }
      btl = Btl.open(control.bootstrap(order), values);
    }
    return btl;
  }

  void close() {
    Btl closing = btl;
    btl = null;
    if (closing != null) {
      closing.close();
    }
  }

  /** Closes after a failure, whose aftermath would only hide its cause. */
  void discard() {
    try {
      close();
    } catch (RuntimeException | AssertionError aftermath) {
      // The failure itself has been reported.
    }
  }

  String describe() {
    StringBuilder text = new StringBuilder();
    if (btl != null) {
      for (BtlModule module : btl.modules()) {
        for (Endpoint endpoint : module.endpoints()) {
          text.append(endpoint).append(": ").append(endpoint.counters().snapshot()).append('\n');
        }
      }
    }
    return text.toString();
  }
}
