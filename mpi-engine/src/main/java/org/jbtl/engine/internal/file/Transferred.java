package org.jbtl.engine.internal.file;

import org.jbtl.engine.internal.Operation;

/** A finished access to a file, for a status or a request. */
public final class Transferred extends Operation {
  private final long bytes;

  Transferred(long bytes) {
    this.bytes = bytes;
    finish();
  }

  @Override
  public long bytes() {
    return bytes;
  }
}
