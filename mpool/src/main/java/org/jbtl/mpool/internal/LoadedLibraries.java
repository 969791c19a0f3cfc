package org.jbtl.mpool.internal;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Reads the list of shared libraries that the dynamic linker keeps for debuggers ({@code struct
 * r_debug} and {@code struct link_map} in {@code <link.h>}). Looking costs a few loads, where
 * {@code /proc/self/maps} would cost hundreds of microseconds. Without such a list, it appears
 * empty.
 */
final class LoadedLibraries {
  private static final int PHDR_BYTES = 56;
  private static final int PHDR_ADDRESS = 16;
  private static final int PT_DYNAMIC = 2;
  private static final int PT_PHDR = 6;
  private static final int DYN_BYTES = 16;
  private static final int DT_DEBUG = 21;

  private static final int DEBUG_MAP = 8;
  private static final int DEBUG_STATE = 24;
  private static final int RT_DELETE = 2;

  private static final int MAP_NAME = 8;
  private static final int MAP_DYNAMIC = 16;
  private static final int MAP_NEXT = 24;

  private static final long DEBUG = findDebug();
  private static final long FIRST = DEBUG == 0 ? 0 : Raw.getLong(DEBUG + DEBUG_MAP);

  /** The list grows at its end, and the JVM never unloads this one. */
  private static final long LAST_PERMANENT = search("libjava.so");

  private LoadedLibraries() {}

  /** Returns a number that is not zero, and changes when a library is loaded or unloaded. */
  static long fingerprint() {
    long sum = 1;
    for (long map = LAST_PERMANENT == 0 ? FIRST : LAST_PERMANENT; map != 0; map = next(map)) {
      sum += Raw.getLong(map + MAP_DYNAMIC);
    }
    return sum;
  }

  /** Returns the path of a loaded library whose file name starts with {@code prefix}, or null. */
  static @Nullable String find(String prefix) {
    long map = search(prefix);
    return map == 0 ? null : pathOf(map);
  }

  private static long search(String prefix) {
    for (long map = FIRST; map != 0; map = next(map)) {
      String path = pathOf(map);
      if (path.startsWith(prefix, path.lastIndexOf('/') + 1)) {
        return map;
      }
    }
    return 0;
  }

  /** Starts over after another thread has unloaded a library, since that frees its entry. */
  private static long next(long map) {
    long next = Raw.getLongAcquire(map + MAP_NEXT);
    if (!isUnloading()) {
      return next;
    }
    while (isUnloading()) {
      Thread.onSpinWait();
    }
    return FIRST;
  }

  private static boolean isUnloading() {
    return Raw.getInt(DEBUG + DEBUG_STATE) == RT_DELETE;
  }

  private static String pathOf(long map) {
    long name = Raw.getLong(map + MAP_NAME);
    // Not by a bulk copy, which would have the JIT compile the path of array messages anew.
    ByteArrayOutputStream path = new ByteArrayOutputStream();
    for (long at = name; name != 0 && Raw.getByte(at) != 0; at++) {
      path.write(Raw.getByte(at));
    }
    return path.toString(StandardCharsets.UTF_8);
  }

  /** Follows the program's own headers to its dynamic section, where the linker leaves the list. */
  private static long findDebug() {
    long headers = AuxiliaryVector.get(AuxiliaryVector.PROGRAM_HEADERS, 0);
    long count = AuxiliaryVector.get(AuxiliaryVector.PROGRAM_HEADER_COUNT, 0);
    long headersLinkedAt = -1;
    long dynamicLinkedAt = -1;
    for (long header = headers; header < headers + count * PHDR_BYTES; header += PHDR_BYTES) {
      if (Raw.getInt(header) == PT_PHDR) {
        headersLinkedAt = Raw.getLong(header + PHDR_ADDRESS);
      } else if (Raw.getInt(header) == PT_DYNAMIC) {
        dynamicLinkedAt = Raw.getLong(header + PHDR_ADDRESS);
      }
    }
    if (headersLinkedAt < 0 || dynamicLinkedAt < 0) {
      return 0;
    }
    long entry = headers - headersLinkedAt + dynamicLinkedAt;
    for (; Raw.getLong(entry) != 0; entry += DYN_BYTES) {
      if (Raw.getLong(entry) == DT_DEBUG) {
        return Raw.getLong(entry + Long.BYTES);
      }
    }
    return 0;
  }
}
