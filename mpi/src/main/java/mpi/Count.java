package mpi;

import org.jspecify.annotations.Nullable;

/** A count that may exceed an {@code int}. Not thread-safe. */
@SuppressWarnings({"rawtypes", "ComparableType"}) // existing programs compare it with any Object
public final class Count implements Comparable {
  private long count;

  /** Creates a count with this value. */
  public Count(long count) {
    this.count = count;
  }

  /** Returns the value. */
  public long getCount() {
    return count;
  }

  /** Changes the value. */
  public void setCount(long count) {
    this.count = count;
  }

  /** Orders counts by value; anything else is greater than every count. */
  @Override
  public int compareTo(Object obj) {
    return obj instanceof Count other ? Long.compare(count, other.count) : -1;
  }

  @Override
  public boolean equals(@Nullable Object obj) {
    return obj instanceof Count other && count == other.count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }

  @Override
  public String toString() {
    return Long.toString(count);
  }
}
