package org.jbtl.btl.efa.internal;

import java.lang.foreign.MemorySegment;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Region;
import org.jbtl.btl.internal.SharedKeyTable;
import org.jbtl.mpool.RegistrationCache.Entry;

/**
 * Lets peers find out, without this process's help, whether a key is still good.
 *
 * <p>The device cannot be the judge. It knows whole pages, a cached registration outlives its key,
 * and providers answer a bad key by dropping the connection, or do not check at all. So a key's
 * detail is a digest of its other fields, which shows one that was altered; and it is also kept
 * here, as the proof in the slot's row of a {@link SharedKeyTable}, until the key is revoked.
 *
 * <p>The detail's low bits are the <i>epoch</i> at which the key was made: the number of
 * revocations so far. Each message carries the current epoch, so a key that arrives with its own
 * epoch was good when it was sent, and needs no looking up.
 */
final class KeyDirectory {
  static final int SLOTS = 16384;
  static final int NO_EPOCH = -1;

  private static final int EPOCH_MASK = 0xFFFF;

  private final MemorySegment rows = Slabs.allocate((long) SLOTS * SharedKeyTable.ROW_BYTES);
  private final SharedKeyTable table =
      new SharedKeyTable(rows.address(), SLOTS, /* acrossBus= */ false);
  private final Region region;
  private int epoch;

  /** Creates an empty directory, which peers can read only if {@code shared}. */
  KeyDirectory(Slabs slabs, boolean shared) throws UnavailableException {
    region = shared ? slabs.register(rows, Fi.REMOTE_READ) : new Region(0, 0, 0, rows.address());
  }

  /** Returns whether a key is as its owner made it. */
  static boolean isIntact(RemoteKey key) {
    return key.slot() >= 0
        && key.slot() < SLOTS
        && (key.detail() & ~EPOCH_MASK) == digest(key, key.address(), key.handle());
  }

  static int epochOf(RemoteKey key) {
    return (int) key.detail() & EPOCH_MASK;
  }

  long remoteAddress() {
    return rows.address() - region.origin();
  }

  long remoteKey() {
    return region.key();
  }

  int epoch() {
    return epoch;
  }

  /** Exposes a registration whose slot is below {@link #SLOTS}. */
  void publish(Registration registration, Entry<Region> entry) {
    long address = registration.memory().address() - entry.handle().origin();
    long handle = entry.handle().key();
    long detail = digest(registration.key(), address, handle) | epoch;
    registration.expose(address, handle, detail, entry);
    table.publish(
        registration.key().slot(),
        detail,
        address,
        handle,
        registration.key().length(),
        registration.access().bits());
  }

  void withdraw(Registration registration) {
    table.revoke(registration.key().slot());
    epoch = (epoch + 1) & EPOCH_MASK;
  }

  /** Returns 48 high bits that are never all zero. */
  private static long digest(RemoteKey key, long address, long handle) {
    long sum = mix(mix(key.secret()) ^ ((long) key.slot() << 32 | (key.rights() & 0xFFFFFFFFL)));
    sum = mix(mix(mix(sum ^ key.length()) ^ address) ^ handle);
    return (sum | Long.MIN_VALUE) & ~EPOCH_MASK;
  }

  private static long mix(long word) {
    long product = (word ^ word >>> 32) * 0x9E3779B97F4A7C15L;
    return (product ^ product >>> 29) * 0x9E3779B97F4A7C15L;
  }
}
