package org.jbtl.mpool.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jbtl.mpool.Access;
import org.jspecify.annotations.Nullable;

/**
 * Decides which accesses by peers are allowed. A key is a slot, for look-up in constant time, and a
 * random secret that is never used again. One thread uses a table at a time.
 *
 * @param <T> what a key opens
 */
public final class KeyTable<T> {
  private static final class Grant<T> {
    @Nullable T target;
    long secret;
    long length;
    int rights;
  }

  private final Entropy entropy = new Entropy();
  private final List<Grant<T>> grants = new ArrayList<>();
  private int[] freeSlots = new int[16];
  private int freeCount;

  /** Opens {@code length} bytes of {@code target} and returns the key's slot. */
  public int grant(T target, long length, Access rights) {
    int slot = freeCount > 0 ? freeSlots[--freeCount] : addSlot();
    Grant<T> grant = grants.get(slot);
    grant.target = target;
    grant.secret = entropy.nextLong() | 1; // zero stands for "no key" in shared tables
    grant.length = length;
    grant.rights = rights.bits();
    return slot;
  }

  public long secret(int slot) {
    return grants.get(slot).secret;
  }

  public void revoke(int slot) {
    Grant<T> grant = grants.get(slot);
    if (grant.target == null) {
      throw new IllegalStateException("key " + slot + " is already revoked");
    }
    grant.target = null;
    freeSlots[freeCount++] = slot;
  }

  /** Returns what the key opens if it allows this access, else null. Any arguments are safe. */
  public @Nullable T verify(int slot, long secret, long offset, long length, Access needed) {
    if (slot < 0 || slot >= grants.size()) {
      return null;
    }
    Grant<T> grant = grants.get(slot);
    boolean allowed =
        grant.secret == secret
            && needed.isWithin(grant.rights)
            && fits(offset, length, grant.length);
    return allowed ? grant.target : null;
  }

  /** Returns the targets of all keys that are not revoked. */
  public List<T> live() {
    List<T> targets = new ArrayList<>();
    for (Grant<T> grant : grants) {
      if (grant.target != null) {
        targets.add(grant.target);
      }
    }
    return targets;
  }

  /** Returns whether a range lies within {@code size} bytes, without overflowing. */
  public static boolean fits(long offset, long length, long size) {
    return (offset | length | size) >= 0 && length <= size - offset;
  }

  private int addSlot() {
    grants.add(new Grant<>());
    if (freeSlots.length < grants.size()) {
      freeSlots = Arrays.copyOf(freeSlots, 2 * freeSlots.length);
    }
    return grants.size() - 1;
  }
}
