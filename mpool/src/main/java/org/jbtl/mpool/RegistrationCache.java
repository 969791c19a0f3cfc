package org.jbtl.mpool;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.MemorySegment.Scope;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jbtl.mpool.internal.Pages;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a driver's registrations of whole pages for reuse. A hit takes logarithmic time and
 * allocates nothing.
 *
 * <p>A hit needs a registration that covers the range, has the same rights, and was made under an
 * equal {@link Scope} that is still alive; so memory that was freed and reused at the same address
 * never hits. Memory of unknown lifetime (no scope, or the global one) is registered anew each
 * time. An idle registration does not keep its memory from being collected.
 *
 * <p>One thread uses a cache at a time, and the driver is called only from within its methods.
 *
 * @param <H> the driver's handle for a registration
 */
public final class RegistrationCache<H> implements AutoCloseable {
  /**
   * The device or mechanism behind a cache.
   *
   * @param <H> its handle for a registration
   */
  public interface Driver<H> {
    /**
     * Registers whole {@linkplain #granule granules}, or returns null to refuse; the cache then
     * evicts and asks again.
     */
    @Nullable H register(long address, long length, Access access);

    /** Undoes a registration, whose memory may have been freed since. */
    void deregister(H handle);

    /**
     * Returns the power of two to which the range that is being acquired is widened: a page, by
     * default.
     */
    default long granule() {
      return Pages.SIZE;
    }

    /** Learns of each event as it is counted. */
    default void onEvent(Event event) {}
  }

  /** What a cache counts. */
  public enum Event {
    /** A request was served without the driver. */
    HIT,
    /** A request needed a new registration. */
    MISS,
    /** An idle registration was given up for a limit, or because the driver refused another. */
    EVICTION,
    /** An idle registration was given up because its memory was freed. */
    INVALIDATION,
    /** A request failed, at the hard limit or at the driver, with nothing left to evict. */
    REFUSAL
  }

  /**
   * How much a cache holds. Idle registrations are evicted, least recently used first, to stay
   * within all four; only the hard limit ever refuses a request.
   *
   * @param soft the number of registrations above which none is kept idle
   * @param hard the most registrations, in use or idle
   * @param stale the most idle registrations; zero turns lazy deregistration off
   * @param bytes the registered bytes above which no registration is kept idle
   */
  public record Limits(int soft, int hard, int stale, long bytes) {
    /** Limits for a device that has no tight ones of its own. */
    public static final Limits DEFAULT = new Limits(1024, 16384, 256, 4L << 30);

    /** Checks that no limit is negative and that the hard one allows a registration. */
    public Limits {
      if (soft < 0 || hard < 1 || stale < 0 || bytes < 0) {
        throw new IllegalArgumentException(
            "cache limits cannot be negative, nor the hard one zero: soft %d, hard %d, stale %d, bytes %d"
                .formatted(soft, hard, stale, bytes));
      }
    }
  }

  /**
   * One registration, valid from {@link #acquire} until the matching {@link #release}.
   *
   * @param <H> the driver's handle
   */
  public static final class Entry<H> {
    private final RegistrationCache<H> cache;
    private final H handle;
    private final long address;
    private final long end;
    private int users;
    private @Nullable Shelf<H> shelf;
    private @Nullable Entry<H> older;
    private @Nullable Entry<H> newer;

    @SuppressWarnings("UnusedVariable") // keeps the memory from being collected while in use
    private @Nullable Scope pinned;

    private Entry(RegistrationCache<H> cache, H handle, long address, long end) {
      this.cache = cache;
      this.handle = handle;
      this.address = address;
      this.end = end;
    }

    /** Returns what the driver gave. */
    public H handle() {
      return handle;
    }

    /** Returns the first registered byte, at or before the one that was asked for. */
    public long address() {
      return address;
    }

    /** Returns the number of registered bytes. */
    public long length() {
      return end - address;
    }
  }

  /**
   * The entries of one scope and one set of rights, by address. None lies within another, so their
   * ends are in order too, and only the last that starts at or before a range can cover it.
   */
  private static final class Shelf<H> extends WeakReference<Scope> {
    final List<Entry<H>> entries = new ArrayList<>(1);

    Shelf(Scope scope) {
      super(scope);
    }

    int countStartingUpTo(long address) {
      int low = 0;
      for (int high = entries.size(); low < high; ) {
        int middle = (low + high) >>> 1;
        if (entries.get(middle).address <= address) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }

    boolean isDead() {
      Scope scope = get();
      return scope == null || !scope.isAlive();
    }
  }

  /** Entries from the least to the most recently added. */
  private static final class Chain<H> {
    @Nullable Entry<H> oldest;
    @Nullable Entry<H> newest;
    int size;

    void add(Entry<H> entry) {
      entry.older = newest;
      if (newest == null) {
        oldest = entry;
      } else {
        newest.newer = entry;
      }
      newest = entry;
      size++;
    }

    void remove(Entry<H> entry) {
      if (entry.older == null) {
        oldest = entry.newer;
      } else {
        entry.older.newer = entry.newer;
      }
      if (entry.newer == null) {
        newest = entry.older;
      } else {
        entry.newer.older = entry.older;
      }
      entry.older = null;
      entry.newer = null;
      size--;
    }
  }

  private final Driver<H> driver;
  private final Limits limits;
  private final List<Map<Scope, Shelf<H>>> shelvesByAccess =
      List.of(new WeakHashMap<>(), new WeakHashMap<>(), new WeakHashMap<>());
  private final Chain<H> idle = new Chain<>();
  private final Chain<H> busy = new Chain<>();
  private final long[] counts = new long[Event.values().length];
  private long bytes;
  private boolean closed;

  /** Creates an empty cache. */
  public RegistrationCache(Driver<H> driver, Limits limits) {
    this.driver = Objects.requireNonNull(driver);
    this.limits = Objects.requireNonNull(limits);
  }

  /**
   * Returns a registration that covers {@code memory}, or null if none can be had now.
   *
   * @throws IllegalArgumentException if the memory is empty or not {@linkplain Span#isNative
   *     native}
   * @throws IllegalStateException if it has been freed
   */
  public @Nullable Entry<H> acquire(Span memory, Access access) {
    if (!memory.isNative()) {
      throw new IllegalArgumentException("only native host memory can be registered: " + memory);
    }
    return acquire(memory.address(), memory.size(), memory.scope(), access);
  }

  /**
   * As {@link #acquire(Span, Access)}, for a range in any address space, whose registrations hold
   * for as long as {@code lifetime} is alive and reachable.
   */
  public @Nullable Entry<H> acquire(
      long address, long length, @Nullable Scope lifetime, Access access) {
    check(address, length, lifetime);
    boolean known = lifetime != null && !isGlobal(lifetime);
    Shelf<H> shelf = known ? shelvesByAccess.get(access.bits() - 1).get(lifetime) : null;
    int before = shelf == null ? 0 : shelf.countStartingUpTo(address);
    if (shelf != null && before > 0 && shelf.entries.get(before - 1).end >= address + length) {
      note(Event.HIT);
      Entry<H> hit = shelf.entries.get(before - 1);
      if (hit.users == 0) {
        idle.remove(hit);
      }
      return use(hit, lifetime);
    }
    note(Event.MISS);
    long granule = driver.granule();
    Entry<H> entry =
        register(address & -granule, (address + length + granule - 1) & -granule, access);
    if (entry == null) {
      note(Event.REFUSAL);
      return null;
    }
    use(entry, lifetime);
    if (lifetime != null && known) {
      shelve(entry, lifetime, access);
    }
    return entry;
  }

  /**
   * Ends one use of a registration. After {@link #close()} it does nothing.
   *
   * @throws IllegalStateException if this cache has no such use
   */
  @SuppressWarnings("ReferenceEquality")
  public void release(Entry<H> entry) {
    if (closed) {
      return;
    }
    if (entry.cache != this || entry.users == 0) {
      throw new IllegalStateException("the registration is not in use in this cache");
    }
    if (--entry.users > 0) {
      return;
    }
    busy.remove(entry);
    entry.pinned = null;
    if (entry.shelf == null || entry.length() > limits.bytes) {
      discard(entry);
    } else {
      idle.add(entry);
      evictFor(0, 0);
    }
  }

  /**
   * Deregisters what is idle and whose memory has been freed or collected. Every miss does this; a
   * transport also calls it now and then, so that the device lets go of such pages.
   */
  public void sweep() {
    for (Entry<H> entry = idle.oldest; entry != null; ) {
      Entry<H> next = entry.newer;
      if (Objects.requireNonNull(entry.shelf).isDead()) {
        note(Event.INVALIDATION);
        discardIdle(entry);
      }
      entry = next;
    }
  }

  /** Deregisters everything that is idle. */
  public void flush() {
    while (idle.oldest != null) {
      discardIdle(idle.oldest);
    }
  }

  /** Returns how often something has happened. */
  public long count(Event event) {
    return counts[indexOf(event)];
  }

  /** Returns the number of registrations that the driver holds. */
  public int size() {
    return busy.size + idle.size;
  }

  /** Returns how many of them are idle. */
  public int idleCount() {
    return idle.size;
  }

  /** Returns the sum of their lengths. */
  public long bytes() {
    return bytes;
  }

  /** Deregisters everything, in use or not. Closing again does nothing. */
  @Override
  public void close() {
    closed = true;
    flush();
    while (busy.oldest != null) {
      Entry<H> entry = busy.oldest;
      busy.remove(entry);
      entry.pinned = null;
      discard(entry);
    }
  }

  private void check(long address, long length, @Nullable Scope lifetime) {
    if (closed) {
      throw new IllegalStateException("the registration cache is closed");
    }
    if (address < 0 || length <= 0 || length > Long.MAX_VALUE - driver.granule() - address) {
      throw new IllegalArgumentException(
          "cannot register " + length + " bytes at 0x" + Long.toHexString(address));
    }
    if (lifetime != null && !lifetime.isAlive()) {
      throw new IllegalStateException("cannot register memory that has been freed");
    }
  }

  /** Addresses from C code get the global scope, although C may free them at any time. */
  private static boolean isGlobal(Scope scope) {
    return scope.equals(MemorySegment.NULL.scope()) || scope.equals(Arena.global().scope());
  }

  private Entry<H> use(Entry<H> entry, @Nullable Scope lifetime) {
    if (entry.users++ == 0) {
      busy.add(entry);
      entry.pinned = lifetime;
    }
    return entry;
  }

  private @Nullable Entry<H> register(long start, long end, Access access) {
    sweep();
    // A range too long to be kept afterwards is no reason to give up the others.
    evictFor(1, end - start > limits.bytes ? 0 : end - start);
    if (size() >= limits.hard) {
      return null;
    }
    H handle;
    while ((handle = driver.register(start, end - start, access)) == null) {
      if (idle.oldest == null) {
        return null;
      }
      note(Event.EVICTION);
      discardIdle(idle.oldest);
    }
    bytes += end - start;
    return new Entry<>(this, handle, start, end);
  }

  private void evictFor(int moreEntries, long moreBytes) {
    while (idle.oldest != null
        && (idle.size > limits.stale
            || size() + moreEntries > Math.min(limits.soft, limits.hard)
            || bytes + moreBytes > limits.bytes)) {
      note(Event.EVICTION);
      discardIdle(idle.oldest);
    }
  }

  private void shelve(Entry<H> entry, Scope lifetime, Access access) {
    Map<Scope, Shelf<H>> shelves = shelvesByAccess.get(access.bits() - 1);
    Shelf<H> shelf = shelves.get(lifetime);
    if (shelf == null) {
      shelf = new Shelf<>(lifetime);
      shelves.put(lifetime, shelf);
    }
    int at = shelf.countStartingUpTo(entry.address - 1);
    while (at < shelf.entries.size() && shelf.entries.get(at).end <= entry.end) {
      Entry<H> covered = shelf.entries.remove(at);
      covered.shelf = null; // one that is in use goes at its last release
      if (covered.users == 0) {
        discardIdle(covered);
      }
    }
    shelf.entries.add(at, entry);
    entry.shelf = shelf;
  }

  private void discardIdle(Entry<H> entry) {
    idle.remove(entry);
    discard(entry);
  }

  private void discard(Entry<H> entry) {
    Shelf<H> shelf = entry.shelf;
    if (shelf != null) {
      shelf.entries.remove(shelf.countStartingUpTo(entry.address) - 1);
      entry.shelf = null;
    }
    bytes -= entry.length();
    driver.deregister(entry.handle);
  }

  private void note(Event event) {
    counts[indexOf(event)]++;
    driver.onEvent(event);
  }

  @SuppressWarnings("EnumOrdinal") // a map of boxed counts would allocate on a hit
  private static int indexOf(Event event) {
    return event.ordinal();
  }
}
