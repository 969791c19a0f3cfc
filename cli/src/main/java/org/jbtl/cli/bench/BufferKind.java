package org.jbtl.cli.bench;

import java.util.Locale;

/** Where a benchmark's data lies. */
public enum BufferKind {
  POOLED,
  DIRECT,
  ARRAY;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
