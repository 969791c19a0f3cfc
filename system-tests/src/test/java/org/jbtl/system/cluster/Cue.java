package org.jbtl.system.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Lets a test tell ranks when to go on, through a file and so without any call to MPI. */
record Cue(Path file) {
  Cue(String name) {
    this(Path.of(name));
  }

  void give() throws IOException {
    Files.createFile(file);
  }

  void await() throws InterruptedException {
    while (!Files.exists(file)) {
      Thread.sleep(10);
    }
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
