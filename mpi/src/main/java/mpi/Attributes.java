package mpi;

import java.util.HashMap;
import java.util.Map;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.comm.FrozenValue;
import org.jspecify.annotations.Nullable;

/**
 * The attributes that a program has cached on one communicator, datatype or window. Thread-safe.
 * The owner answers for its predefined keys before it asks here.
 */
final class Attributes {
  enum Kind {
    COMM,
    TYPE,
    WIN
  }

  /** The keys below this are predefined. */
  private static final int FIRST_KEY = 12;

  private static final Map<Integer, Kind> KEYS = new HashMap<>();
  private static int nextKey = FIRST_KEY;

  private final Kind kind;
  private final Map<Integer, FrozenValue> values = new HashMap<>();

  Attributes(Kind kind) {
    this.kind = kind;
  }

  static synchronized int createKeyval(Kind kind) {
    KEYS.put(nextKey, kind);
    return nextKey++;
  }

  /** Frees a key. Attributes that were set with it can still be read and deleted. */
  static synchronized void freeKeyval(Kind kind, int keyval) {
    checkKey(kind, keyval);
    KEYS.remove(keyval);
  }

  /** Stores the value as it is now, so that later changes to the object do not show. */
  synchronized void set(int keyval, @Nullable Object value) {
    checkUsable(keyval);
    values.put(keyval, FrozenValue.of(value));
  }

  /** Returns a copy of the value, or null if none is set. */
  synchronized @Nullable Object get(int keyval) {
    if (keyval >= 0 && keyval < FIRST_KEY) {
      return null;
    }
    checkUsable(keyval);
    FrozenValue value = values.get(keyval);
    return value == null ? null : value.thaw();
  }

  synchronized void delete(int keyval) {
    checkUsable(keyval);
    values.remove(keyval);
  }

  /** Returns the attributes for a duplicate of the owner. */
  synchronized Attributes copy() {
    Attributes copy = new Attributes(kind);
    copy.values.putAll(values);
    return copy;
  }

  private void checkUsable(int keyval) {
    if (!values.containsKey(keyval)) {
      checkKey(kind, keyval);
    }
  }

  private static synchronized void checkKey(Kind kind, int keyval) {
    Kind actual = KEYS.get(keyval);
    if (actual != kind) {
      String problem =
          keyval >= 0 && keyval < FIRST_KEY
              ? "is predefined and cannot be changed"
              : actual == null
                  ? "was never created, or has been freed"
                  : "belongs to kind " + actual + ", not " + kind;
      throw ErrorClass.KEYVAL.error("attribute key " + keyval + " " + problem);
    }
  }
}
