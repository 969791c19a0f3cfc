package mpi;

import org.jbtl.engine.Hints;
import org.jspecify.annotations.Nullable;

/**
 * Hints: pairs of a key and a value, in the order in which the keys were first set. Thread-safe.
 * Errors go to the handler of {@link MPI#COMM_WORLD}.
 */
@SuppressWarnings("AvoidCommonTypeNames") // old class files link to this name
public final class Info implements Freeable, Cloneable {
  static final Info NULL = new Info(new Hints());
  static final Info ENV = new Info(new Hints());

  static {
    NULL.hints.free();
  }

  final Hints hints;

  Info(Hints hints) {
    this.hints = hints;
  }

  /** Creates an object with no hints. */
  public Info() throws MPIException {
    this(new Hints());
    Library.engine();
  }

  /**
   * Sets a hint. The key must be shorter than {@link MPI#MAX_INFO_KEY} and the value shorter than
   * {@link MPI#MAX_INFO_VAL}, and neither may be empty.
   */
  public void set(String key, String value) throws MPIException {
    Library.local().run(() -> hints.set(key, value));
  }

  /** Returns the value for {@code key}, or null if it has none. */
  public @Nullable String get(String key) throws MPIException {
    return Library.local().<@Nullable String>ask(() -> hints.get(key));
  }

  /** Removes a hint; {@link MPI#ERR_INFO_NOKEY} if there is none. */
  public void delete(String key) throws MPIException {
    Library.local().run(() -> hints.delete(key));
  }

  /** Returns the number of hints. */
  public int size() throws MPIException {
    return Library.local().ask(hints::size);
  }

  /** Returns key number {@code i}, counting from 0. */
  public String getKey(int i) throws MPIException {
    return Library.local().ask(() -> hints.keyAt(i));
  }

  /** Returns an independent copy. */
  public Info dup() throws MPIException {
    return new Info(Library.local().ask(() -> Hints.copyOf(hints)));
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
  public void free() throws MPIException {
    Library.local().run(hints::free);
  }

  /** Returns whether this is {@link MPI#INFO_NULL} or has been freed. */
  public boolean isNull() {
    return hints.isFreed();
  }

  /** Returns the hints of an argument, or null if it is null or INFO_NULL. */
  static @Nullable Hints hintsOf(@Nullable Info info) {
    return info == null || info.equals(NULL) ? null : info.hints;
  }
}
