package org.jbtl.cli.bench;

import java.util.List;

/** One thing to time. Its text form carries it from the command to the ranks and back. */
record Case(Benchmark benchmark, BufferKind kind, int bytes) {
  static Case parse(String text) {
    List<String> parts = List.of(text.split(":", -1));
    return new Case(
        Benchmark.valueOf(parts.get(0)),
        BufferKind.valueOf(parts.get(1)),
        Integer.parseInt(parts.get(2)));
  }

  String encode() {
    return benchmark.name() + ":" + kind.name() + ":" + bytes;
  }
}
