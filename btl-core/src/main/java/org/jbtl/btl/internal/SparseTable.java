package org.jbtl.btl.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Objects by rank, in memory that follows the ranks in use. A look-up allocates nothing. */
public final class SparseTable<T> {
  private static final int PAGE_SHIFT = 6;
  private static final int PAGE = 1 << PAGE_SHIFT;

  private @Nullable Object[] @Nullable [] pages = new Object[0][];

  /** Returns null for a rank that has nothing, or is negative. */
  @SuppressWarnings("unchecked") // only put stores
  public @Nullable T get(int rank) {
    int number = rank >>> PAGE_SHIFT;
    @Nullable Object[] page = number < pages.length ? pages[number] : null;
    return page == null ? null : (T) page[rank & (PAGE - 1)];
  }

  public void put(int rank, @Nullable T value) {
    int number = rank >>> PAGE_SHIFT;
    if (number >= pages.length) {
      pages = Arrays.copyOf(pages, number + 1);
    }
    @Nullable Object[] page = pages[number];
    if (page == null) {
      page = new Object[PAGE];
      pages[number] = page;
    }
    page[rank & (PAGE - 1)] = value;
  }
}
