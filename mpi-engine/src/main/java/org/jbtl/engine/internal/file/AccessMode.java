package org.jbtl.engine.internal.file;

import org.jbtl.engine.Direction;
import org.jbtl.engine.ErrorClass;

/**
 * How a file was opened.
 *
 * @param bits a sum of the {@code MPI.MODE_} constants for files
 */
public record AccessMode(int bits) {
  static final int CREATE = 1;
  static final int RDONLY = 2;
  static final int WRONLY = 4;
  static final int RDWR = 8;
  static final int DELETE_ON_CLOSE = 16;
  static final int EXCL = 64;
  static final int APPEND = 128;
  static final int SEQUENTIAL = 256;

  boolean has(int mode) {
    return (bits & mode) != 0;
  }

  void checkConsistent() {
    if (Integer.bitCount(bits & (RDONLY | WRONLY | RDWR)) != 1) {
      throw invalid("needs exactly one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR");
    }
    if (has(RDONLY) && has(CREATE | EXCL)) {
      throw invalid("combines MODE_RDONLY with MODE_CREATE or MODE_EXCL");
    }
    if (has(RDWR) && has(SEQUENTIAL)) {
      throw invalid("combines MODE_RDWR with MODE_SEQUENTIAL");
    }
  }

  void checkAllows(Direction direction) {
    if (direction == Direction.WRITE && has(RDONLY)) {
      throw ErrorClass.READ_ONLY.error("the file was opened with MODE_RDONLY");
    }
    if (direction == Direction.READ && has(WRONLY)) {
      throw ErrorClass.ACCESS.error("the file was opened with MODE_WRONLY");
    }
  }

  private RuntimeException invalid(String problem) {
    return ErrorClass.AMODE.error("access mode " + bits + " " + problem);
  }
}
