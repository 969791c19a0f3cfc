package org.jbtl.btl.xpmem.internal.copy;

import java.io.IOException;
import java.lang.foreign.Arena;
import org.jbtl.btl.internal.SharedKeyTable;
import org.jbtl.btl.xpmem.internal.ring.SharedFile;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.KeyTable;
import org.jbtl.mpool.internal.PoolFile;
import org.jbtl.mpool.internal.Raw;

/**
 * A view of what one rank tells its neighbours about its memory. It follows the rings in the rank's
 * shared file, and takes no memory until the rank first offers some.
 *
 * <pre>
 *   0  closed
 *   8  pool: token (stored last), descriptor, size, the owner's address for it
 *  40  XPMEM segment id
 *  48  CMA: the address of a word in the owner (stored last), its value
 * 128  a {@link SharedKeyTable} with a row for each key slot, whose proof is the secret
 *      then 128 bytes for each neighbour:
 *         0  the {@link Claims} on the owner's current transfer with it
 *        64 the kinds of the owner's memory that it has failed to reach
 *      80 1 + the slot of the closeable memory that it is writing to, or 0
 * </pre>
 */
final class Directory {
  /** Registrations in later slots are served by messages. */
  static final int KEY_SLOTS = 4096;

  private static final int CLOSED = 0;
  private static final int POOL_TOKEN = 8;
  private static final int POOL_DESCRIPTOR = 16;
  private static final int POOL_SIZE = 24;
  private static final int POOL_BASE = 32;
  private static final int SEGMENT = 40;
  private static final int CMA_ADDRESS = 48;
  private static final int CMA_VALUE = 56;

  private static final int KEYS = 128;

  private static final int POOLED = 4; // above the bits of Access
  private static final int CLOSEABLE = 8;

  private static final int NEIGHBOURS = KEYS + KEY_SLOTS * SharedKeyTable.ROW_BYTES;
  private static final int NEIGHBOUR_BYTES = 128;
  private static final int POOL_UNREACHABLE = 64;
  private static final int PRIVATE_UNREACHABLE = 72;
  private static final int WRITING = 80;

  /** The user half of any 64-bit address space; a range within it cannot overflow. */
  private static final long ADDRESS_SPACE = 1L << 57;

  private final long base;
  private final SharedKeyTable keys;
  private final SharedKeyTable.Grant grant = new SharedKeyTable.Grant();

  /** Maps a directory until {@code arena} is closed; the owner reserves its memory. */
  Directory(SharedFile.Handle file, long offset, int neighbours, boolean owner, Arena arena)
      throws IOException {
    base = file.map(offset, bytes(neighbours), owner, arena);
    keys = new SharedKeyTable(base + KEYS, KEY_SLOTS, /* acrossBus= */ false);
  }

  static long bytes(int neighbours) {
    return NEIGHBOURS + (long) NEIGHBOUR_BYTES * neighbours;
  }

  static boolean isAddressRange(long address, long length) {
    return KeyTable.fits(address, length, ADDRESS_SPACE);
  }

  void markClosed() {
    Raw.putLongRelease(base + CLOSED, 1);
  }

  boolean isClosed() {
    return Raw.getLongAcquire(base + CLOSED) != 0;
  }

  void publishPool(PoolFile pool) {
    Raw.putLong(base + POOL_DESCRIPTOR, pool.fd());
    Raw.putLong(base + POOL_SIZE, pool.size());
    Raw.putLong(base + POOL_BASE, pool.base());
    Raw.putLongRelease(base + POOL_TOKEN, pool.token());
  }

  boolean hasPool() {
    return Raw.getLongAcquire(base + POOL_TOKEN) != 0;
  }

  /** Returns the pool as its owner has it mapped, once it {@linkplain #hasPool has one}. */
  PoolFile pool() {
    return new PoolFile(
        (int) Raw.getLong(base + POOL_DESCRIPTOR),
        Raw.getLong(base + POOL_BASE),
        Raw.getLong(base + POOL_SIZE),
        Raw.getLong(base + POOL_TOKEN));
  }

  void publishSegment(long id) {
    Raw.putLongRelease(base + SEGMENT, id);
  }

  /** Returns the owner's XPMEM segment, or 0. */
  long segment() {
    return Raw.getLongAcquire(base + SEGMENT);
  }

  /** The word itself serves as the one that peers read. */
  void publishCmaWord(long value) {
    Raw.putLong(base + CMA_VALUE, value);
    Raw.putLongRelease(base + CMA_ADDRESS, base + CMA_VALUE);
  }

  /** Returns where the owner keeps {@link #cmaValue}, or 0 if it does not offer CMA. */
  long cmaAddress() {
    return Raw.getLongAcquire(base + CMA_ADDRESS);
  }

  long cmaValue() {
    return Raw.getLong(base + CMA_VALUE);
  }

  void grant(int slot, long secret, Span memory, Access rights, boolean pooled) {
    int flags = rights.bits() | (pooled ? POOLED : 0) | (memory.isCloseable() ? CLOSEABLE : 0);
    keys.publish(slot, secret, memory.address(), 0, memory.size(), flags);
  }

  void revoke(int slot) {
    keys.revoke(slot);
  }

  /** Returns whether the key is live. Any arguments are safe. */
  boolean isGranted(int slot, long secret) {
    return keys.isLive(slot, secret);
  }

  /** Fills in all that a key opens, if it allows this access. Any arguments are safe. */
  boolean open(int slot, long secret, long offset, long length, Access needed, Region opened) {
    if (!keys.open(slot, secret, offset, length, needed, grant)) {
      return false;
    }
    opened.address = grant.address;
    opened.length = grant.length;
    opened.pooled = (grant.flags & POOLED) != 0;
    opened.closeable = (grant.flags & CLOSEABLE) != 0;
    return isAddressRange(opened.address, opened.length);
  }

  /** Returns the address of the claims on the owner's transfers with the neighbour at a place. */
  long claims(int place) {
    return base + NEIGHBOURS + (long) NEIGHBOUR_BYTES * place;
  }

  void markUnreachable(int place, boolean pooled) {
    Raw.putLongRelease(claims(place) + (pooled ? POOL_UNREACHABLE : PRIVATE_UNREACHABLE), 1);
  }

  boolean isUnreachable(int place, boolean pooled) {
    return Raw.getLong(claims(place) + (pooled ? POOL_UNREACHABLE : PRIVATE_UNREACHABLE)) != 0;
  }

  /**
   * Announces a write under a key, and returns whether the key is still live. Either this sees the
   * revocation, or the owner sees the write in {@link #isWriting}.
   */
  boolean beginWrite(int place, int slot, long secret) {
    Raw.getAndSetLong(claims(place) + WRITING, slot + 1L);
    return isGranted(slot, secret);
  }

  void endWrite(int place) {
    Raw.putLongRelease(claims(place) + WRITING, 0);
  }

  /** For the owner, after a revocation and a fence. */
  boolean isWriting(int place, int slot) {
    return Raw.getLongAcquire(claims(place) + WRITING) == slot + 1L;
  }
}
