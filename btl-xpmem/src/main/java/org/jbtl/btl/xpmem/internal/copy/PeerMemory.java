package org.jbtl.btl.xpmem.internal.copy;

import java.io.IOException;
import java.util.Objects;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Counters;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Atomics;
import org.jbtl.btl.internal.Log;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.KeyTable;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.PoolFile;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Reaches one peer's memory by the best mechanism that works for it: its mapped pool, XPMEM, or
 * CMA. Each is tried once, when the peer has offered it and some memory first needs it. The caller
 * has checked that ranges lie within their region.
 */
final class PeerMemory implements AutoCloseable {
  private static final Counter MAPPED_BYTES = Counter.named("mapped_bytes");
  private static final Counter XPMEM_BYTES = Counter.named("xpmem_bytes");
  private static final Counter CMA_BYTES = Counter.named("cma_bytes");

  private static final int CACHED_KEYS = 8;

  private final SingleCopy home;
  private final CopyEndpoint copies;
  private final Directory theirs;
  private final Counters counters;
  private final Span view = new Span();
  private final Region region = new Region();
  private final long[] cachedSecrets = new long[CACHED_KEYS];
  private final long[] cachedLengths = new long[CACHED_KEYS];
  private final long[] cachedAddresses = new long[CACHED_KEYS];
  private @Nullable PoolFile pool;
  private long poolBaseThere;
  private @Nullable XpmemPermit permit;
  private @Nullable Cma cma;
  private boolean poolTried;
  private boolean privateTried;
  private @Nullable String failure;
  private volatile int polls;

  PeerMemory(SingleCopy home, CopyEndpoint copies, Directory theirs) {
    this.home = home;
    this.copies = copies;
    this.theirs = theirs;
    this.counters = copies.endpoint().counters();
  }

  /** Returns why a mechanism that the peer offered does not work, if one does not. */
  @Nullable String failure() {
    return failure;
  }

  /** Returns whether one copy can join {@code local} and the peer's memory of this kind. */
  boolean reaches(boolean pooled, Span local) {
    if (pooled && hasPool()) {
      return true;
    }
    if (!privateTried) {
      tryPrivateMemory();
    }
    return (permit != null && !local.isDevice()) || (cma != null && local.isNative());
  }

  /** Memory that its owner can free at any moment is left to transfers, which keep it open. */
  long mappedAddress(RemoteKey key) {
    int cached = key.slot() & (CACHED_KEYS - 1);
    if (cachedSecrets[cached] == key.secret()
        && cachedLengths[cached] == key.length()
        && (key.isTrusted() || theirs.isGranted(key.slot(), key.secret()))) {
      return cachedAddresses[cached];
    }
    boolean usable =
        theirs.open(key.slot(), key.secret(), 0, key.length(), Access.READ_WRITE, region)
            && region.pooled
            && !region.closeable
            && hasPool();
    cachedSecrets[cached] = key.secret();
    cachedLengths[cached] = key.length();
    cachedAddresses[cached] = usable ? inPool(region, region.address, key.length()) : 0;
    return cachedAddresses[cached];
  }

  /** Copies between a region that this {@link #reaches} and local memory. */
  Outcome copy(boolean toPeer, Span local, long localAt, Region remote, long at, long length) {

    long address = remote.address + at;
    long mapped = inPool(remote, address, length);
    if (mapped != 0) {
      try {
        move(toPeer, local, localAt, view.wrapAddress(mapped, length));
      } catch (IllegalStateException refusedByDevice) {
        return Outcome.DEVICE_REFUSED;
      }
      counters.add(MAPPED_BYTES, length);
      return Outcome.DONE;
    }
    XpmemPermit xpmem = local.isDevice() ? null : permit;
    Entry<Long> attachment = xpmem == null ? null : xpmem.attach(remote);
    if (xpmem == null || attachment == null) {
      return copyInKernel(toPeer, local, localAt, address, length);
    }
    try {
      move(
          toPeer,
          local,
          localAt,
          view.wrapAttachment(XpmemPermit.translate(attachment, address), length));
      surfaceFault();
      counters.add(XPMEM_BYTES, length);
      return Outcome.DONE;
    } catch (InternalError busError) {
      return Outcome.FAULT;
    } finally {
      xpmem.release(attachment);
    }
  }

  /** Runs an atomic transfer with the processor's own instructions, if the word can be mapped. */
  Outcome atomic(Transfer transfer, Region remote) {
    long address = remote.address + transfer.remoteOffset(0);
    if ((address & (transfer.length() - 1)) != 0) {
      return Outcome.UNREACHABLE; // the target says what is wrong with it
    }

    long mapped = inPool(remote, address, transfer.length());
    if (mapped != 0) {
      return apply(transfer, mapped);
    }
    XpmemPermit xpmem = permit;
    Entry<Long> attachment = xpmem == null ? null : xpmem.attach(remote);
    if (xpmem == null || attachment == null) {
      return Outcome.UNREACHABLE;
    }
    try {
      long word = XpmemPermit.translate(attachment, address);
      polls = Raw.getByte(word); // the JVM survives a bus error in a load, but not in every atomic
      surfaceFault();
      return apply(transfer, word);
    } catch (InternalError busError) {
      return Outcome.FAULT;
    } finally {
      xpmem.release(attachment);
    }
  }

  @Override
  public void close() {
    if (pool != null) {
      pool.unmap();
      pool = null;
    }
    if (permit != null) {
      permit.close();
      permit = null;
    }
    cma = null;
  }

  /** Returns where a range of the peer's pool is mapped here, or 0. */
  private long inPool(Region remote, long address, long length) {
    long offset = address - poolBaseThere;
    PoolFile file = pool;
    return remote.pooled && file != null && KeyTable.fits(offset, length, file.size())
        ? file.base() + offset
        : 0;
  }

  private static void move(boolean toPeer, Span local, long localAt, Span mapped) {
    if (toPeer) {
      Span.copy(local, localAt, mapped, 0, mapped.size());
    } else {
      Span.copy(mapped, 0, local, localAt, mapped.size());
    }
  }

  /**
   * An attached page whose owner has gone raises SIGBUS, which the JVM turns into an InternalError
   * at the thread's next safepoint poll. A loop that the compiler cannot count has such a poll.
   */
  @SuppressWarnings("NonAtomicVolatileUpdate") // only this thread touches it
  private void surfaceFault() {
    for (polls = 0; polls < 2; polls++) {}
  }

  private static Outcome apply(Transfer transfer, long word) {
    int width = (int) transfer.length();
    long earlier =
        Atomics.apply(transfer.operation(), word, width, transfer.operand(), transfer.expected());
    try {
      Atomics.storeFetched(transfer.local(0), earlier);
      return Outcome.DONE;
    } catch (IllegalStateException refusedByDevice) {
      return Outcome.DEVICE_REFUSED;
    }
  }

  private Outcome copyInKernel(boolean toPeer, Span local, long localAt, long remote, long length) {
    if (cma == null || !local.isNative()) {
      return Outcome.UNREACHABLE;
    }
    Objects.checkFromIndexSize(localAt, length, local.size());
    int errno = cma.copy(toPeer, local.address() + localAt, remote, length);
    if (errno == 0) {
      counters.add(CMA_BYTES, length);
      return Outcome.DONE;
    }
    return switch (errno) {
      case Libc.EFAULT -> Outcome.FAULT;
      case Libc.ESRCH -> Outcome.GONE;
      case Libc.ENOMEM, Libc.EAGAIN -> Outcome.UNREACHABLE;
      default -> giveUpCma(errno);
    };
  }

  private Outcome giveUpCma(int errno) {
    cma = null;
    note(Cma.explain(errno));
    reportIfUnreachable();
    return Outcome.UNREACHABLE;
  }

  private boolean hasPool() {
    if (pool == null && !poolTried && theirs.hasPool()) {
      tryPool();
    }
    return pool != null;
  }

  private void tryPool() {
    poolTried = true;
    PoolFile there = theirs.pool();
    poolBaseThere = there.base();
    try {
      if (home.choice.allows(Choice.MAPPED)) {
        pool = PoolFile.mapFrom(pid(), there.fd(), there.size(), there.token());
        return;
      }
    } catch (IOException | LinkageError e) {
      note(String.valueOf(e.getMessage()));
    }
    theirs.markUnreachable(home.ownPlace, true);
  }

  private void tryPrivateMemory() {
    long cmaAddress = theirs.cmaAddress();
    long segment = theirs.segment();
    if (cmaAddress == 0 && segment == 0) {
      return;
    }
    privateTried = true;
    try {
      if (segment != 0 && home.hasXpmem()) {
        permit = new XpmemPermit(segment, home.job.parameters(), counters);
      }
    } catch (IOException e) {
      note(String.valueOf(e.getMessage()));
    }
    try {
      if (cmaAddress != 0 && home.hasCma()) {
        cma = new Cma(pid(), cmaAddress, theirs.cmaValue());
      }
    } catch (IOException e) {
      note(String.valueOf(e.getMessage()));
    }
    reportIfUnreachable();
  }

  /** Tells the peer to stop counting on single copy for its private memory. */
  private void reportIfUnreachable() {
    if (permit == null && cma == null) {
      theirs.markUnreachable(home.ownPlace, false);
    }
  }

  private void note(String cause) {
    failure = cause;
    Log.debug(copies.endpoint() + ": a single-copy mechanism does not work: " + cause);
  }

  private long pid() {
    return copies.endpoint().peer().pid();
  }
}
