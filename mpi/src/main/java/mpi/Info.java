package mpi;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jbtl.mpi.internal.ErrorClass;
import org.jspecify.annotations.Nullable;

/**
 * Hints: pairs of a key and a value, in the order in which the keys were first set. Thread-safe.
 * Errors go to the handler of {@link MPI#COMM_WORLD}.
 */
@SuppressWarnings("AvoidCommonTypeNames") // old class files link to this name
public final class Info implements Freeable, Cloneable {
  static final Info NULL = new Info(null);
  static final Info ENV = new Info(new LinkedHashMap<>());

  // C's limits, which count a terminating zero.
  private static final int MAX_KEY = 36;
  private static final int MAX_VALUE = 256;

  private @Nullable Map<String, String> entries;

  /** Creates an object with no hints. */
  public Info() throws MPIException {
    this(new LinkedHashMap<>());
    Library.check();
  }

  private Info(@Nullable Map<String, String> entries) {
    this.entries = entries;
  }

  /** Returns a new object that holds a copy of {@code hints}. */
  static Info of(Map<String, String> hints) {
    return new Info(new LinkedHashMap<>(hints));
  }

  /** Returns a copy of an argument's hints: none for null or INFO_NULL, ERR_INFO if freed. */
  static Map<String, String> hintsOf(@Nullable Info info) {
    return info == null || info.equals(NULL) ? new LinkedHashMap<>() : info.snapshot();
  }

  /** Adds entries, cutting values that are too long. */
  synchronized void putAll(Map<String, String> more) {
    for (Map.Entry<String, String> entry : more.entrySet()) {
      String value = entry.getValue();
      entries().put(entry.getKey(), value.substring(0, Math.min(value.length(), MAX_VALUE - 1)));
    }
  }

  /**
   * Sets a hint. The key must be shorter than {@link MPI#MAX_INFO_KEY} and the value shorter than
   * {@link MPI#MAX_INFO_VAL}, and neither may be empty.
   */
  public synchronized void set(String key, String value) throws MPIException {
    Library.check();
    try {
      entries().put(checkKey(key), check(value, MAX_VALUE, ErrorClass.INFO_VALUE, "value"));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the value for {@code key}, or null if it has none. */
  public synchronized @Nullable String get(String key) throws MPIException {
    Library.check();
    try {
      return entries().get(checkKey(key));
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Removes a hint; {@link MPI#ERR_INFO_NOKEY} if there is none. */
  public synchronized void delete(String key) throws MPIException {
    Library.check();
    try {
      if (entries().remove(checkKey(key)) == null) {
        throw ErrorClass.INFO_NOKEY.error("the info object has no key '" + key + "'");
      }
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns the number of hints. */
  public synchronized int size() throws MPIException {
    Library.check();
    try {
      return entries().size();
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns key number {@code i}, counting from 0. */
  public synchronized String getKey(int i) throws MPIException {
    Library.check();
    try {
      String[] keys = entries().keySet().toArray(new String[0]);
      if (i < 0 || i >= keys.length) {
        throw (i < 0 ? ErrorClass.ARG : ErrorClass.INFO_KEY)
            .error("there is no key number " + i + " among " + keys.length);
      }
      return keys[i];
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns an independent copy. */
  public Info dup() throws MPIException {
    Library.check();
    try {
      return new Info(snapshot());
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Like {@link #dup}, but fails with an unchecked exception. */
  @Override
  public Info clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Makes this the null info object. */
  @Override
  public synchronized void free() throws MPIException {
    Library.check();
    try {
      entries().clear();
      entries = null;
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  /** Returns whether this is {@link MPI#INFO_NULL} or has been freed. */
  public synchronized boolean isNull() {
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
