package org.jbtl.engine.internal;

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
          "Memory that one sender's unreceived messages may take at one receiver before the sender"
              + " is slowed to the receiver's pace.");

  public static final Parameter<Long> FLOW_LIMIT =
      Parameter.size(
          "mpi_flow_limit",
          0,
          0,
          1L << 50,
          "Most memory that unreceived messages may take beyond their windows, while the receiver"
              + " waits for others; 0 is a quarter of the heap.");

  public static final Parameter<Duration> FLOW_TIMEOUT =
      Parameter.seconds(
          "mpi_flow_timeout",
          Duration.ofSeconds(30),
          "How long a receiver may wait at mpi_flow_limit before the sends that it holds up fail with"
              + " ERR_NO_MEM; 0 is for ever.");

  public static final Parameter<Integer> WORKERS =
      Parameter.integer(
          "mpi_workers",
          8,
          1,
          32,
          "Most workers under THREAD_MULTIPLE. Each has its own lock and connections, and new"
              + " communicators are spread over them.");

  public static final Parameter<Long> STRIPE_SIZE =
      Parameter.size(
          "mpi_stripe_size",
          1 << 20,
          1,
          1L << 50,
          "Length from which a message, put or get is striped over a peer's rails.");

  public static final Parameter<List<String>> PORT_INTERFACES =
      Parameter.list(
          "mpi_port_if_include",
          "Names of the network interfaces on which ports listen. By default all that are up.");

  public static final Parameter<String> NAME_DIRECTORY =
      Parameter.text(
          "mpi_name_directory",
          "~/.jbtl/names",
          "Where published names are kept for other jobs to look up.");

  public static final Parameter<Duration> SPAWN_TIMEOUT =
      Parameter.seconds(
          "mpi_spawn_timeout",
          Duration.ofMinutes(2),
          "How long spawned processes may take to call Init; 0 is for ever.");

  public static final Parameter<Duration> HANG_REPORT =
      Parameter.seconds(
          "mpi_hang_report",
          Duration.ZERO,
          "A rank that has waited this long with nothing arriving prints what it waits for; 0 never"
              + " does.");

  public static final Parameter<Boolean> END_DEADLOCK =
      Parameter.flag(
          "mpi_end_deadlock",
          true,
          "Whether jbtl run ends a job whose ranks provably all wait for each other. With mpi_hang_report, it does only if this is set.");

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
    return List.of(
        FLOW_WINDOW,
        FLOW_LIMIT,
        FLOW_TIMEOUT,
        WORKERS,
        STRIPE_SIZE,
        PORT_INTERFACES,
        NAME_DIRECTORY,
        SPAWN_TIMEOUT,
        HANG_REPORT,
        END_DEADLOCK,
        YIELD,
        PRINT_COUNTERS);
  }
}
