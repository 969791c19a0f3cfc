package org.jbtl.engine.internal.file;

import java.nio.ByteOrder;
import org.jbtl.btl.Layout;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.datatype.TypeMap;

/**
 * The bytes of a file that one rank sees, as a stream. A <em>position</em> counts bytes of that
 * stream, and an <em>offset</em> counts elementary types in it, as programs do.
 *
 * @param displacement where in the file the first tile has its origin
 * @param unit the size of the elementary type
 * @param tile the file type, which repeats without end
 * @param swapsBytes whether the file's numbers have the other byte order than memory's
 */
record View(long displacement, long unit, TypeMap tile, boolean swapsBytes) {
  static final View WHOLE_FILE = new View(0, 1, TypeMap.BYTES, false);

  static View of(long displacement, TypeMap etype, TypeMap filetype, String representation) {
    boolean external = representation.equalsIgnoreCase("external32");
    if (!external
        && !representation.equalsIgnoreCase("native")
        && !representation.equalsIgnoreCase("internal")) {
      throw ErrorClass.UNSUPPORTED_DATAREP.error(
          "the data representation '" + representation + "' is not native, internal or external32");
    }
    if (displacement < 0) {
      throw ErrorClass.ARG.error("the view's displacement is negative: " + displacement);
    }
    if (etype.size() == 0 ? filetype.size() != 0 : filetype.size() % etype.size() != 0) {
      throw ErrorClass.ARG.error(
          "a filetype of %d bytes cannot consist of etypes of %d bytes"
              .formatted(filetype.size(), etype.size()));
    }
    if (filetype.size() > 0 && (filetype.trueLowerBound() < 0 || filetype.extent() <= 0)) {
      throw ErrorClass.TYPE.error(
          "a filetype needs a positive extent and no negative displacement");
    }
    boolean swaps = external && ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);
    return new View(displacement, Math.max(1, etype.size()), filetype, swaps);
  }

  boolean isEmpty() {
    return tile.size() == 0;
  }

  long positionOf(long offset) {
    if (offset < 0 || offset > Long.MAX_VALUE / unit) {
      throw ErrorClass.ARG.error("offset " + offset + " lies outside the file's view");
    }
    return offset * unit;
  }

  /** Returns where in the file the byte at {@code position} lies. */
  long byteAt(long position) {
    if (isEmpty()) {
      return displacement;
    }
    long room = Long.MAX_VALUE - displacement - tile.layout().upperBound();
    if (position < 0 || room < 0 || position / tile.size() > room / tile.extent()) {
      throw ErrorClass.ARG.error("the access lies beyond the largest possible file");
    }
    long[] found = new long[1];
    forEachRun(position, 1, (offset, length) -> found[0] = offset);
    return found[0];
  }

  /** Returns the offset of the first elementary type that starts at or after {@code fileSize}. */
  long endOffset(long fileSize) {
    if (isEmpty() || fileSize <= displacement) {
      return 0;
    }
    long low = 0;
    long high = ((fileSize - displacement) / tile.extent() + 1) * (tile.size() / unit);
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (byteAt(middle * unit) < fileSize) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * Returns the first position from {@code low} to {@code high} that lies at or after a byte of the
   * file.
   */
  long positionAt(long fileOffset, long low, long high) {
    long from = low;
    for (long to = high; from < to; ) {
      long middle = (from + to) >>> 1;
      if (byteAt(middle) < fileOffset) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }

  /** Returns whether later positions lie later in the file, as the standard asks. */
  boolean isAscending() {
    return tile.layout().isAscending() && tile.extent() >= tile.trueExtent();
  }

  long meanRun() {
    return tile.size() / tile.layout().runs();
  }

  void forEachRun(long position, long length, Layout.RunVisitor visitor) {
    tile.layout().forEachRun(displacement, tile.extent(), position, length, visitor);
  }
}
