package org.jbtl.launch.internal.pmi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.Objects;

/** What the ranks have published in one exchange. Each element is fetched when it is taken. */
abstract class Contributions extends AbstractList<byte[]> {
  private final int size;

  Contributions(int size) {
    this.size = size;
  }

  abstract byte[] fetch(int rank) throws IOException;

  @Override
  public byte[] get(int rank) {
    try {
      return fetch(Objects.checkIndex(rank, size));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot look rank " + rank + " up: " + e.getMessage(), e);
    }
  }

  @Override
  public int size() {
    return size;
  }
}
