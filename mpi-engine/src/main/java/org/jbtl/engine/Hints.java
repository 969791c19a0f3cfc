package org.jbtl.engine;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an info object holds: keys and values, in the order in which the keys were first set.
 * Thread-safe.
 */
public final class Hints {
  // C's limits, which count a terminating zero.
  public static final int MAX_KEY = 36;
  public static final int MAX_VALUE = 256;

  private @Nullable Map<String, String> entries = new LinkedHashMap<>();

  public Hints() {}

  /** Returns a copy of an argument, which may be null for no hints. */
  public static Hints copyOf(@Nullable Hints given) {
    Hints copy = new Hints();
    copy.addAll(given);
    return copy;
  }

  public void addAll(@Nullable Hints more) {
    if (more != null) {
      putAll(more.snapshot());
    }
  }

  /** Adds entries, cutting values that are too long. */
  public synchronized void putAll(Map<String, String> more) {
    for (Map.Entry<String, String> entry : more.entrySet()) {
      String value = entry.getValue();
      entries().put(entry.getKey(), value.substring(0, Math.min(value.length(), MAX_VALUE - 1)));
    }
  }

  public synchronized void set(@Nullable String key, @Nullable String value) {
    entries().put(checkKey(key), check(value, MAX_VALUE, ErrorClass.INFO_VALUE, "value"));
  }

  public synchronized @Nullable String get(@Nullable String key) {
    return entries().get(checkKey(key));
  }

  public synchronized void delete(@Nullable String key) {
    if (entries().remove(checkKey(key)) == null) {
      throw ErrorClass.INFO_NOKEY.error("the info object has no key '" + key + "'");
    }
  }

  public synchronized int size() {
    return entries().size();
  }

  public synchronized String keyAt(int index) {
    String[] keys = entries().keySet().toArray(new String[0]);
    if (index < 0 || index >= keys.length) {
      throw (index < 0 ? ErrorClass.ARG : ErrorClass.INFO_KEY)
          .error("there is no key number " + index + " among " + keys.length);
    }
    return keys[index];
  }

  public synchronized void free() {
    entries().clear();
    entries = null;
  }

  public synchronized boolean isFreed() {
    return entries == null;
  }

  private synchronized Map<String, String> snapshot() {
    return new LinkedHashMap<>(entries());
  }

  private Map<String, String> entries() {
    if (entries == null) {
      throw ErrorClass.INFO.error("the info object is null or has been freed");
    }
    return entries;
  }

  private static String checkKey(@Nullable String key) {
    return check(key, MAX_KEY, ErrorClass.INFO_KEY, "key");
  }

  private static String check(@Nullable String text, int limit, ErrorClass kind, String what) {
    if (text == null || text.isEmpty() || text.length() >= limit) {
      String found = text == null ? "is null" : "has " + text.length();
      throw kind.error(
          "an info " + what + " has 1 to " + (limit - 1) + " characters, but this one " + found);
    }
    return text;
  }
}
