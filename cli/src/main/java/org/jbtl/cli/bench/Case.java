package org.jbtl.cli.bench;

import java.util.List;
import java.util.Locale;
import mpi.Intracomm;
import mpi.MPIException;

/** One thing to time. Its name carries it from the command to the ranks and back. */
public record Case(Benchmark benchmark, BufferKind kind, int bytes) {
  /** Reads a name such as {@code latency-pooled-8}. */
  public static Case parse(String name) {
    List<String> parts = List.of(name.toUpperCase(Locale.ROOT).split("-", -1));
    return new Case(
        Benchmark.valueOf(parts.get(0)),
        BufferKind.valueOf(parts.get(1)),
        Integer.parseInt(parts.get(2)));
  }

  public String name() {
    return benchmark + "-" + kind + "-" + bytes;
  }

  /** Returns this rank's part in the case; collective. */
  public Workload prepare(Intracomm world) throws MPIException {
    return benchmark.prepare(this, world);
  }
}
