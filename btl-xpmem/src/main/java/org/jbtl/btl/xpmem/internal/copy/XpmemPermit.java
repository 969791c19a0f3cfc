package org.jbtl.btl.xpmem.internal.copy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jbtl.btl.Counters;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jspecify.annotations.Nullable;

/** Leave to attach one peer's XPMEM segment, and the attachments that have been made under it. */
final class XpmemPermit implements AutoCloseable {
  private static final long ATTACHMENT_ALIGNMENT = 8 << 20;

  private record Attacher(long permit) implements RegistrationCache.Driver<Long> {
    @Override
    public @Nullable Long register(long address, long length, Access access) {
      long attached = LibXpmem.xpmem_attach(permit, address, length, 0);
      return attached == LibXpmem.FAILED ? null : attached;
    }

    /**
     * Pages are faulted in on first touch, so a wide attachment costs no more, and serves the
     * neighbours.
     */
    @Override
    public long granule() {
      return ATTACHMENT_ALIGNMENT;
    }

    @Override
    public void deregister(Long attached) {
      LibXpmem.xpmem_detach(attached);
    }
  }

  /** An attachment follows the peer's page tables, so it stays true whatever the peer frees. */
  private final MemorySegment.Scope always = Arena.ofAuto().scope();

  private final long permit;
  private final RegistrationCache<Long> attachments;

  XpmemPermit(long segment, Parameters values, Counters counters) throws IOException {
    permit = LibXpmem.permitFor(segment);
    attachments = CopyParameters.ATTACHMENTS.open(values, new Attacher(permit), counters);
  }

  /** Returns an attachment that covers the region until it is released, or null if refused. */
  @Nullable Entry<Long> attach(Region region) {
    return attachments.acquire(region.address, region.length, always, Access.READ_WRITE);
  }

  /** Returns where an address of the peer's appears in this process. */
  static long translate(Entry<Long> attachment, long address) {
    return attachment.handle() + (address - attachment.address());
  }

  void release(Entry<Long> attachment) {
    attachments.release(attachment);
  }

  @Override
  public void close() {
    attachments.close();
    LibXpmem.xpmem_release(permit);
  }
}
