package org.jbtl.launch.internal;

import java.util.List;
import org.jbtl.bootstrap.Bootstrap;

/** The job of one rank that a process forms when no launcher started it. */
public final class Singleton implements Bootstrap {
  @Override
  public int rank() {
    return 0;
  }

  @Override
  public int size() {
    return 1;
  }

  @Override
  public List<byte[]> allGather(byte[] mine) {
    return List.of(mine.clone());
  }

  @Override
  public void abort(int status, String reason) {
    System.err.println(Endings.abortReport(0, status, reason));
  }

  @Override
  public void close() {}
}
