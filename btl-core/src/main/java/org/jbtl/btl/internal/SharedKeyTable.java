package org.jbtl.btl.internal;

import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.internal.KeyTable;
import org.jbtl.mpool.internal.Raw;

/**
 * Keys that their owner publishes in memory which peers can read, so that an initiator checks an
 * access without the owner's help. One thread of the owner writes; anyone may read.
 *
 * <pre>
 * row of 32 bytes, in little-endian words:
 *   0 proof, or 0 if revoked   8 address   16 handle   24 length (bits 4-63) and flags (0-3)
 * </pre>
 *
 * <p>A proof is never used twice, so if it is still there after the other words have been read,
 * they belong to it. The low two flags are the {@link Access#bits rights}; the others are the
 * transport's.
 */
public final class SharedKeyTable {
  public static final int ROW_BYTES = 32;

  private static final int ADDRESS = 8;
  private static final int HANDLE = 16;
  private static final int EXTENT = 24;
  private static final int FLAG_BITS = 4;
  private static final boolean SWAPS = ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);

  /** What a key opens, as its owner published it. Reusable. */
  public static final class Grant {
    public long address;
    public long handle;
    public long length;
    public int flags;
  }

  private final long base;
  private final int rows;
  private final boolean acrossBus;

  /**
   * Views a table in zeroed memory.
   *
   * @param acrossBus whether stores to it are write-combined, which only a full fence orders
   */
  public SharedKeyTable(long base, int rows, boolean acrossBus) {
    this.base = base;
    this.rows = rows;
    this.acrossBus = acrossBus;
  }

  /** Returns the proof in the first word of a row that has been fetched to {@code address}. */
  public static long proofAt(long address) {
    return read(address);
  }

  public void publish(int row, long proof, long address, long handle, long length, int flags) {
    long at = addressOf(row);
    write(at + ADDRESS, address);
    write(at + HANDLE, handle);
    write(at + EXTENT, length << FLAG_BITS | flags);
    fence();
    write(at, proof);
    fence();
  }

  public void revoke(int row) {
    write(addressOf(row), 0);
    fence();
  }

  /** Returns whether the key is live. Any arguments are safe. */
  public boolean isLive(long row, long proof) {
    return row >= 0 && row < rows && proof != 0 && read(addressOf((int) row)) == proof;
  }

  /**
   * Fills in all that a key opens, and returns whether it allows this access. Any arguments are
   * safe.
   */
  public boolean open(long row, long proof, long offset, long length, Access needed, Grant opened) {
    if (!isLive(row, proof)) {
      return false;
    }
    long at = addressOf((int) row);
    long extent = read(at + EXTENT);
    opened.address = read(at + ADDRESS);
    opened.handle = read(at + HANDLE);
    opened.length = extent >>> FLAG_BITS;
    opened.flags = (int) extent & ((1 << FLAG_BITS) - 1);
    return read(at) == proof
        && needed.isWithin(opened.flags)
        && KeyTable.fits(offset, length, opened.length);
  }

  private long addressOf(int row) {
    return base + (long) row * ROW_BYTES;
  }

  private void fence() {
    if (acrossBus) {
      VarHandle.fullFence();
    }
  }

  private static long read(long address) {
    long word = Raw.getLongAcquire(address);
    return SWAPS ? Long.reverseBytes(word) : word;
  }

  private static void write(long address, long word) {
    Raw.putLongRelease(address, SWAPS ? Long.reverseBytes(word) : word);
  }
}
