package org.jbtl.mpi.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives objects small numbers by which peers can name them. */
public final class Slots<T> {
  private final List<@Nullable T> occupants = new ArrayList<>();
  private int[] vacant = new int[16];
  private int vacancies;

  public int add(T occupant) {
    if (vacancies == 0) {
      occupants.add(occupant);
      return occupants.size() - 1;
    }
    int slot = vacant[--vacancies];
    occupants.set(slot, occupant);
    return slot;
  }

  public boolean isEmpty() {
    return vacancies == occupants.size();
  }

  /** Returns the occupant, or null for any number that has none. */
  public @Nullable T get(int slot) {
    return slot >= 0 && slot < occupants.size() ? occupants.get(slot) : null;
  }

  public void remove(int slot) {
    occupants.set(slot, null);
    if (vacancies == vacant.length) {
      vacant = Arrays.copyOf(vacant, 2 * vacancies);
    }
    vacant[vacancies++] = slot;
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
