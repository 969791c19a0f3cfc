package org.jbtl.engine.internal;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Counters;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.internal.Log;

/** What {@code mpi_print_counters} prints. */
final class CounterReport {
  private CounterReport() {}

  static void print(Workers workers) {
    Btl btl = workers.btl();
    List<String> lines = new ArrayList<>();
    for (Worker worker : workers.all()) {
      String prefix =
          "jbtl: rank "
              + btl.rank()
              + (worker.index() == 0 ? " " : " worker " + worker.index() + " ");
      for (Endpoint endpoint : worker.layer().endpointsInUse()) {
        add(lines, prefix + "to " + endpoint, endpoint.counters());
      }
      for (BtlModule module : worker.modules()) {
        add(lines, prefix + module.name(), module.counters());
      }
    }
    Log.report(String.join("\n", lines));
  }

  private static void add(List<String> lines, String owner, Counters counters) {
    if (!counters.snapshot().isEmpty()) {
      lines.add(owner + ": " + counters.snapshot());
    }
  }
}
