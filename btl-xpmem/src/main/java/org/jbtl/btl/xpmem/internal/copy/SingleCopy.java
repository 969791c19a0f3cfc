package org.jbtl.btl.xpmem.internal.copy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Job;
import org.jbtl.btl.Registration;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.xpmem.internal.ring.SharedFile;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Entropy;
import org.jbtl.mpool.internal.PoolFile;
import org.jbtl.mpool.internal.Uninterruptible;
import org.jspecify.annotations.Nullable;

/**
 * A module's side of put and get: it offers this rank's memory to its neighbours, and drives the
 * copies in flight. Unless a mechanism is forced, nothing is probed or mapped, and JNA is not
 * loaded, until some memory could use it.
 */
public final class SingleCopy implements AutoCloseable {
  /** Changes with the layout of the directory, the claims or the help request. */
  public static final int VERSION = 3;

  private static final int LATE_WRITE_POLLS = 1000;
  private static final long LATE_WRITE_POLL_NANOS = 1_000_000;

  private record LateWrite(int place, int slot, Span retained) {}

  final Job job;
  final Choice choice;
  final int ownPlace;
  final long chunkBytes;
  final long mappedThreshold;
  final long mappedHelpThreshold;
  final long helpThreshold;
  final boolean asksForHelp;

  private final SharedFile.Handle file;
  private final long offset;
  private final int neighbours;
  private final Arena arena;
  private final List<PeerCopies> busy = new ArrayList<>();

  /** Closeable memory whose key was revoked while a neighbour was writing to it. */
  private final List<LateWrite> lateWrites = new ArrayList<>();

  private @Nullable Directory directory;
  private boolean noDirectory;
  private boolean poolOffered;
  private boolean privateProbed;
  private boolean xpmemWorks;
  private boolean cmaWorks;

  /**
   * Prepares to keep a directory at {@code offset} in this rank's shared file.
   *
   * @param arena outlives this object
   * @throws org.jbtl.mca.ParameterException if a mechanism is forced and does not work
   */
  public SingleCopy(
      Job job, SharedFile.Handle file, long offset, int neighbours, int ownPlace, Arena arena) {
    Parameters values = job.parameters();
    this.job = job;
    this.file = file;
    this.offset = offset;
    this.neighbours = neighbours;
    this.ownPlace = ownPlace;
    this.arena = arena;
    choice = values.get(CopyParameters.SINGLE_COPY);
    chunkBytes = values.get(CopyParameters.CHUNK);
    mappedThreshold = values.get(CopyParameters.MAPPED_THRESHOLD);
    mappedHelpThreshold = values.get(CopyParameters.MAPPED_HELP_THRESHOLD);
    helpThreshold = values.get(CopyParameters.HELP_THRESHOLD);
    // A helper that loses its processor in mid-chunk holds the transfer up for a time slice.
    asksForHelp = !job.isOversubscribed() || values.get(CopyParameters.HELP_WHEN_OVERSUBSCRIBED);
    if (choice.isForced()) {
      String failure = Probes.failure(values, choice);
      if (failure != null) {
        throw Probes.refusal(values, failure);
      }
      offer(choice == Choice.MAPPED);
    }
  }

  /** Returns the room that a rank's directory needs in its shared file. */
  public static long bytes(int neighbours) {
    return Directory.bytes(neighbours);
  }

  public static Set<Capability> capabilities(Parameters values) {
    Choice choice = values.get(CopyParameters.SINGLE_COPY);
    if (choice == Choice.NONE) {
      return Set.of();
    }
    return choice == Choice.CMA
        ? Set.of(Capability.PUT, Capability.GET)
        : Set.of(Capability.PUT, Capability.GET, Capability.ATOMICS);
  }

  /** Returns whether a mechanism was asked for by name, so that each peer is tried at once. */
  public boolean isForced() {
    return choice.isForced();
  }

  public void expose(Registration registration) {
    Span memory = registration.memory();
    int slot = registration.key().slot();
    boolean pooled = isMapped(memory);
    if (slot >= Directory.KEY_SLOTS || !memory.isNative() || !offer(pooled)) {
      return;
    }

    directory().grant(slot, registration.key().secret(), memory, registration.access(), pooled);
    registration.expose(0, 0, 1, null);
  }

  public void conceal(Registration registration) {
    int slot = registration.key().slot();
    directory().revoke(slot);
    if (registration.memory().isCloseable() && registration.access() != Access.READ) {
      VarHandle.fullFence();
      for (int place = 0; place < neighbours; place++) {
        if (directory().isWriting(place, slot)) {
          lateWrites.add(new LateWrite(place, slot, Span.of(registration.memory()).retain()));
        }
      }
    }
  }

  /** Returns the length from which put or get beats the rings, for the neighbour at a place. */
  public long threshold(Span memory, int place, long privateThreshold) {
    boolean pooled = isMapped(memory);
    if (!memory.isNative() || (directory != null && directory.isUnreachable(place, pooled))) {
      return Long.MAX_VALUE;
    }
    if (pooled) {
      return noDirectory ? Long.MAX_VALUE : mappedThreshold;
    }
    // Memory that is too short to matter is no reason to load JNA.
    boolean premature = choice == Choice.AUTO && !privateProbed && memory.size() < privateThreshold;
    return premature || offer(false) ? privateThreshold : Long.MAX_VALUE;
  }

  public boolean isBusy() {
    return !busy.isEmpty() || !lateWrites.isEmpty();
  }

  /** Copies about one chunk for each transfer in flight, and returns how much work that was. */
  public int advance() {
    endLateWrites();
    int work = 0;
    for (int i = 0; i < busy.size(); ) {
      PeerCopies peer = busy.get(i);
      work += peer.advance();
      if (peer.hasWork()) {
        i++;
      } else {
        peer.listed = false;
        busy.remove(i);
      }
    }
    return work;
  }

  /** Notes that the neighbour at a place has died, whatever it was writing. */
  public void onDeath(int place) {
    if (directory != null) {
      directory.endWrite(place);
    }
  }

  @Override
  public void close() {
    if (directory != null) {
      // A neighbour that is stopped in mid-write leaves that memory retained for good.
      for (int i = 0; i < LATE_WRITE_POLLS && !endLateWrites(); i++) {
        Uninterruptible.pause(LATE_WRITE_POLL_NANOS);
      }
      directory.markClosed();
      directory = null;
    }
    noDirectory = true;
    if (xpmemWorks) {
      xpmemWorks = false;
      LibXpmem.releaseSegment();
    }
  }

  void schedule(PeerCopies peer) {
    if (!peer.listed && peer.hasWork()) {
      peer.listed = true;
      busy.add(peer);
    }
  }

  /** Returns whether peers reach this memory by mapping the pool. */
  boolean isMapped(Span memory) {
    return choice.allows(Choice.MAPPED) && SharedPool.contains(memory);
  }

  /** Tells neighbours how to reach pool memory, or any other; returns whether there is a way. */
  boolean offer(boolean pooled) {
    if (pooled) {
      return poolOffered || offerPool();
    }
    if (!privateProbed) {
      offerPrivateMemory();
    }
    return xpmemWorks || cmaWorks;
  }

  boolean hasXpmem() {
    return offer(false) && xpmemWorks;
  }

  boolean hasCma() {
    return offer(false) && cmaWorks;
  }

  /** Returns this rank's directory, once an {@link #offer} has succeeded. */
  Directory directory() {
    return Objects.requireNonNull(directory);
  }

  Directory directoryOf(CopyEndpoint peer) throws IOException {
    return new Directory(peer.theirFile(), offset, neighbours, false, peer.mappings());
  }

  /** Returns whether none is left. */
  private boolean endLateWrites() {
    for (int i = lateWrites.size() - 1; i >= 0; i--) {
      LateWrite write = lateWrites.get(i);
      if (!directory().isWriting(write.place, write.slot)) {
        lateWrites.remove(i).retained.clear();
      }
    }
    return lateWrites.isEmpty();
  }

  private boolean offerPool() {
    PoolFile pool = PoolFile.own();
    if (pool != null && openDirectory()) {
      directory().publishPool(pool);
      poolOffered = true;
    }
    return poolOffered;
  }

  private void offerPrivateMemory() {
    privateProbed = true;
    if (choice.allows(Choice.XPMEM) && openDirectory()) {
      try {
        directory()
            .publishSegment(LibXpmem.acquireSegment(job.parameters().get(CopyParameters.LIBRARY)));
        xpmemWorks = true;
      } catch (IOException | LinkageError e) {
        Log.debug("xpmem: no XPMEM: " + e.getMessage());
      }
    }
    if (choice.allows(Choice.CMA) && openDirectory()) {
      String failure = Probes.failure(job.parameters(), Choice.CMA);
      cmaWorks = failure == null;
      if (cmaWorks) {
        Cma.admit(job.neighbours());
        directory().publishCmaWord(new Entropy().nextLong());
      } else {
        Log.debug("xpmem: no CMA: " + failure);
      }
    }
  }

  private boolean openDirectory() {
    if (directory == null && !noDirectory) {
      try {
        directory = new Directory(file, offset, neighbours, true, arena);
      } catch (IOException e) {
        noDirectory = true;
        if (choice.isForced()) {
          throw Probes.refusal(job.parameters(), "no room for its keys: " + e.getMessage());
        }
        Log.debug("xpmem: no room for keys, so no single copy: " + e);
      }
    }
    return directory != null;
  }
}
