package org.jbtl.btl.pcie.internal;

import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.internal.SharedKeyTable;
import org.jbtl.mpool.Access;

/**
 * Lets the initiator of a native transfer check its key without reading across the link: the owner
 * of the memory writes each grant into the initiator's area, and wipes it when the key is revoked.
 * Address, length and rights then come from the grant, never from the key.
 */
final class Grants {

  private final SharedKeyTable received;
  private final SharedKeyTable given;
  private final SharedKeyTable.Grant grant = new SharedKeyTable.Grant();

  Grants(long localArea, long remoteArea) {
    received = new SharedKeyTable(localArea + AreaLayout.GRANT_TABLE, AreaLayout.GRANTS, true);
    given = new SharedKeyTable(remoteArea + AreaLayout.GRANT_TABLE, AreaLayout.GRANTS, true);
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
    given.publish(index, proof(key), region.address, region.handle, region.length, rights.bits());
  }

  void revoke(int index) {
    given.revoke(index);
  }

  /** Finds a range of the peer's memory, if the peer grants this access. Any arguments are safe. */
  boolean find(RemoteKey key, long offset, long length, Access needed, Region found) {
    boolean allowed = received.open(key.detail() - 1, proof(key), offset, length, needed, grant);
    found.address = grant.address + offset;
    found.handle = grant.handle;
    found.length = length;
    return allowed;
  }

  /** Binds the slot to the secret. A real key's proof is never 0, as its secret is odd. */
  private static long proof(RemoteKey key) {
    return key.secret() ^ ((long) key.slot() << 32);
  }
}
