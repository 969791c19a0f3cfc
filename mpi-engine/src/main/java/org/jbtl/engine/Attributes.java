package org.jbtl.engine;

import java.util.HashMap;
import java.util.Map;
import org.jbtl.engine.internal.comm.FrozenValue;
import org.jspecify.annotations.Nullable;

/**
 * The attributes that a program has cached on one communicator, datatype or window. Thread-safe.
 */
public final class Attributes {
  private final AttributeKeys keys;
  private final AttributeKeys.Kind kind;
  private final Map<Integer, FrozenValue> values = new HashMap<>();

  Attributes(AttributeKeys keys, AttributeKeys.Kind kind) {
    this.keys = keys;
    this.kind = kind;
  }

  /** Stores the value as it is now, so that later changes to the object do not show. */
  public synchronized void set(int key, @Nullable Object value) {
    checkUsable(key);
    values.put(key, FrozenValue.of(value));
  }

  /** Returns a copy of the value, or null if none is set or the key is predefined. */
  public synchronized @Nullable Object get(int key) {
    if (AttributeKeys.isPredefined(key)) {
      return null;
    }
    checkUsable(key);
    FrozenValue value = values.get(key);
    return value == null ? null : value.thaw();
  }

  public synchronized void delete(int key) {
    checkUsable(key);
    values.remove(key);
  }

  synchronized Attributes copy() {
    Attributes copy = new Attributes(keys, kind);
    copy.values.putAll(values);
    return copy;
  }

  private void checkUsable(int key) {
    if (!values.containsKey(key)) {
      keys.check(kind, key);
    }
  }
}
