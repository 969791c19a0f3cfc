package org.jbtl.mpi.internal;

import java.time.Duration;
import java.util.List;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.ParameterGroup;

/** The parameters of the message layer. */
public final class MpiParameters implements ParameterGroup {
  public static final Parameter<Long> FLOW_WINDOW =
      Parameter.size(
          "mpi_flow_window",
          8 << 20,
          256 << 10,
          1L << 40,
          "Most memory that one sender's unreceived messages may take at one receiver; past it,"
              + " each send waits for its receive.");
  public static final Parameter<Duration> HANG_REPORT =
      Parameter.seconds(
          "mpi_hang_report",
          Duration.ZERO,
          "A rank that has waited this long with nothing arriving prints what it waits for; 0 never"
              + " does.");
  public static final Parameter<Boolean> YIELD =
      Parameter.flag(
          "mpi_yield_when_idle",
          false,
          "Yields the processor without spinning first. Ranks do so anyway when they outnumber the"
              + " processors.");
  public static final Parameter<Boolean> PRINT_COUNTERS =
      Parameter.flag(
          "mpi_print_counters",
          false,
          "Prints the counters of each transport and peer at Finalize.");

  @Override
  public String name() {
    return "mpi";
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(FLOW_WINDOW, HANG_REPORT, YIELD, PRINT_COUNTERS);
  }
}
