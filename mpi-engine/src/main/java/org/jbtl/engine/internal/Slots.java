package org.jbtl.engine.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives objects ids by which peers can name them. The low half of an id is a slot, which is reused;
 * the high half counts that slot's uses, so a late message cannot reach the next occupant.
 */
public final class Slots<T> {
  private final List<@Nullable T> occupants = new ArrayList<>();
  private long[] ids = new long[16];
  private int[] vacant = new int[16];
  private int vacancies;
  private int size;

  /** Returns an id that is not negative. */
  public long add(T occupant) {
    size++;
    if (vacancies > 0) {
      int slot = vacant[--vacancies];
      occupants.set(slot, occupant);
      ids[slot] = (ids[slot] + (1L << Integer.SIZE)) & Long.MAX_VALUE;
      return ids[slot];
    }
    int slot = occupants.size();
    if (slot == ids.length) {
      ids = Arrays.copyOf(ids, 2 * slot);
      vacant = Arrays.copyOf(vacant, 2 * slot);
    }
    occupants.add(occupant);
    ids[slot] = slot;
    return slot;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public int size() {
    return size;
  }

  /** Returns the occupant, or null for any id that has none. */
  public @Nullable T get(long id) {
    int slot = (int) id;
    return slot >= 0 && slot < occupants.size() && ids[slot] == id ? occupants.get(slot) : null;
  }

  public void remove(long id) {
    size--;
    occupants.set((int) id, null);
    vacant[vacancies++] = (int) id;
  }

  /** Returns a copy of all the occupants. */
  public List<T> all() {
    List<T> all = new ArrayList<>();
    for (T occupant : occupants) {
      if (occupant != null) {
        all.add(occupant);
      }
    }
    return all;
  }
}
