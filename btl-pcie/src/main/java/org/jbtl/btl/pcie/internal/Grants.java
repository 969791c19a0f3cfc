package org.jbtl.btl.pcie.internal;

import java.lang.invoke.VarHandle;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.internal.KeyTable;

/**
 * Lets the initiator of a native transfer check its key without reading across the link: the owner
 * of the memory writes each grant into the initiator's area, and wipes it when the key is revoked.
 * Address, length and rights then come from the grant, never from the key.
 *
 * <pre>
 *  0 proof, or 0    8 address    16 handle    24 length (bits 2-63) and rights (0-1)
 * </pre>
 */
final class Grants {
  private static final int PROOF = 0;
  private static final int ADDRESS = 8;
  private static final int HANDLE = 16;
  private static final int EXTENT = 24;
  private static final int BYTES = 32;
  private static final int RIGHTS_BITS = 2;

  private final long received;
  private final long given;

  Grants(long localArea, long remoteArea) {
    received = localArea + AreaLayout.GRANT_TABLE;
    given = remoteArea + AreaLayout.GRANT_TABLE;
  }

  /** Returns the {@link RemoteKey#detail()} of a key whose grant has this index. */
  static long detailOf(int index) {
    return index + 1L;
  }

  /** Returns the index of the grant for a key of this rank's own. */
  static int indexOf(RemoteKey key) {
    return (int) key.detail() - 1;
  }

  void give(int index, RemoteKey key, Access rights, Region region) {
    long at = given + (long) index * BYTES;
    AreaLayout.write(at + ADDRESS, region.address);
    AreaLayout.write(at + HANDLE, region.handle);
    AreaLayout.write(at + EXTENT, region.length << RIGHTS_BITS | rights.bits());
    VarHandle.fullFence();
    AreaLayout.write(at + PROOF, proof(key));
    VarHandle.fullFence();
  }

  void revoke(int index) {
    AreaLayout.write(given + (long) index * BYTES + PROOF, 0);
    VarHandle.fullFence();
  }

  /** Finds a range of the peer's memory, if the peer grants this access. Any arguments are safe. */
  boolean find(RemoteKey key, long offset, long length, Access needed, Region found) {
    long proof = proof(key);
    if (key.detail() < 1 || key.detail() > AreaLayout.GRANTS || proof == 0) {
      return false;
    }
    long at = received + (long) indexOf(key) * BYTES;
    if (AreaLayout.read(at + PROOF) != proof) {
      return false;
    }
    found.address = AreaLayout.read(at + ADDRESS) + offset;
    found.handle = AreaLayout.read(at + HANDLE);
    found.length = length;
    long extent = AreaLayout.read(at + EXTENT);
    // A secret is never used twice, so if it is still there, the words between belong to it.
    return AreaLayout.read(at + PROOF) == proof
        && needed.isWithin((int) extent)
        && KeyTable.fits(offset, length, extent >>> RIGHTS_BITS);
  }

  /** Binds the slot to the secret. A real key's proof is never 0, as its secret is odd. */
  private static long proof(RemoteKey key) {
    return key.secret() ^ ((long) key.slot() << 32);
  }
}
