package org.jbtl.btl.xpmem.internal.copy;

import java.lang.foreign.Arena;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Registration;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.xpmem.internal.ring.SharedFile;
import org.jbtl.mpool.Access;
import org.jspecify.annotations.Nullable;

/** What single copy needs from the endpoint that it serves. */
public interface CopyEndpoint {
  Endpoint endpoint();

  /** Returns the peer's place among the ranks on the host. */
  int place();

  SharedFile.Handle theirFile();

  /** Returns an arena that closes with the endpoint. */
  Arena mappings();

  /** Returns the address of room in the ring for a {@link HelpRequest}, or 0 if there is none. */
  long claimRequest();

  void publishRequest();

  /** Has the core carry a transfer in messages. */
  void fallBack(Transfer transfer);

  /** Returns this rank's registration that a key opens, if it allows this access. */
  @Nullable Registration verify(int slot, long secret, long offset, long length, Access needed);
}
