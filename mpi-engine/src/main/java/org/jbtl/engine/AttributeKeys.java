package org.jbtl.engine;

import java.util.HashMap;
import java.util.Map;

/** The keys that a program has made for attributes. Thread-safe. */
public final class AttributeKeys {
  /** What a key may be used on. */
  public enum Kind {
    COMM,
    TYPE,
    WIN
  }

  /** The keys below this are predefined. */
  private static final int FIRST = 12;

  private final Map<Integer, Kind> kinds = new HashMap<>();
  private int next = FIRST;

  AttributeKeys() {}

  public synchronized int create(Kind kind) {
    kinds.put(next, kind);
    return next++;
  }

  /** Frees a key. Attributes that were set with it can still be read and deleted. */
  public synchronized void free(Kind kind, int key) {
    check(kind, key);
    kinds.remove(key);
  }

  static boolean isPredefined(int key) {
    return key >= 0 && key < FIRST;
  }

  synchronized void check(Kind kind, int key) {
    Kind actual = kinds.get(key);
    if (actual != kind) {
      String problem =
          isPredefined(key)
              ? "is predefined and cannot be changed"
              : actual == null
                  ? "was never created, or has been freed"
                  : "belongs to kind " + actual + ", not " + kind;
      throw ErrorClass.KEYVAL.error("attribute key " + key + " " + problem);
    }
  }
}
