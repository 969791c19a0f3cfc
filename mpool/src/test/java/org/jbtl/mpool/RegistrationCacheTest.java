package org.jbtl.mpool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.jbtl.mpool.Access.READ;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.MemorySegment.Scope;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.RegistrationCache.Event;
import org.jbtl.mpool.RegistrationCache.Limits;
import org.jbtl.mpool.internal.Pages;
import org.junit.jupiter.api.Test;

class RegistrationCacheTest {
  /** Numbers its registrations from 0, and refuses when it is full. */
  private static final class Device implements RegistrationCache.Driver<Integer> {
    final Set<Integer> live = new HashSet<>();
    int capacity = Integer.MAX_VALUE;
    int next;

    @Override
    public Integer register(long address, long length, Access access) {
      assertThat((address | length) % Pages.SIZE).isZero();
      if (live.size() == capacity) {
        return null;
      }
      live.add(next);
      return next++;
    }

    @Override
    public void deregister(Integer handle) {
      assertThat(live.remove(handle)).isTrue();
    }
  }

  /** The same rules by linear search of one list, least recently released first. */
  private static final class Model {
    static final class Item {
      int id;
      long start;
      long end;
      Scope scope;
      Access access;
      int users;
    }

    final List<Item> items = new ArrayList<>();
    final Limits limits;
    final int capacity;
    int next;

    Model(Limits limits, int capacity) {
      this.limits = limits;
      this.capacity = capacity;
    }

    Item acquire(long address, long length, Scope scope, Access access) {
      Item best = null;
      for (Item item : items) {
        if (matches(item, scope, access) && item.start <= address && item.end >= address + length) {
          best = best == null || item.start > best.start ? item : best;
        }
      }
      best = best != null ? best : register(address, length, scope, access);
      if (best != null) {
        best.users++;
      }
      return best;
    }

    void release(Item item) {
      if (--item.users == 0) {
        items.remove(item);
        if (item.scope != null && item.end - item.start <= limits.bytes()) {
          items.add(item);
          trim(0, 0);
        }
      }
    }

    private Item register(long address, long length, Scope scope, Access access) {
      Item made = new Item();
      made.start = Pages.floor(address);
      made.end = Pages.ceil(address + length);
      made.scope = scope;
      made.access = access;
      items.removeIf(item -> item.users == 0 && !item.scope.isAlive());
      trim(1, made.end - made.start > limits.bytes() ? 0 : made.end - made.start);
      if (items.size() >= limits.hard() || (items.size() == capacity && !evict())) {
        return null;
      }
      for (Item item : items) {
        if (matches(item, scope, access) && item.start >= made.start && item.end <= made.end) {
          item.scope = null;
        }
      }
      items.removeIf(item -> item.users == 0 && item.scope == null);
      made.id = next++;
      items.add(made);
      return made;
    }

    private static boolean matches(Item item, Scope scope, Access access) {
      return scope != null && scope.equals(item.scope) && item.access == access;
    }

    private void trim(int entries, long bytes) {
      while ((items.size() + entries > Math.min(limits.soft(), limits.hard())
              || items.stream().filter(item -> item.users == 0).count() > limits.stale()
              || bytes() + bytes > limits.bytes())
          && evict()) {}
    }

    private boolean evict() {
      return items.remove(items.stream().filter(item -> item.users == 0).findFirst().orElse(null));
    }

    long bytes() {
      return items.stream().mapToLong(item -> item.end - item.start).sum();
    }
  }

  private final Device device = new Device();
  private final RegistrationCache<Integer> cache = new RegistrationCache<>(device, Limits.DEFAULT);

  @Test
  void agreesWithASimpleModel() {
    long[] totals = new long[5];
    for (int seed = 0; seed < 150; seed++) {
      RegistrationCache<Integer> used = runAgainstModel(seed);
      int i = 0;
      for (Event event : Event.values()) {
        totals[i++] += used.count(event);
      }
    }
    assertThat(Arrays.stream(totals).min().orElseThrow()).isGreaterThan(100);
  }

  private static RegistrationCache<Integer> runAgainstModel(int seed) {
    record Use(Entry<Integer> entry, Model.Item item) {}
    Random random = new Random(seed);
    Limits limits =
        new Limits(
            random.nextInt(40),
            1 + random.nextInt(40),
            random.nextInt(30),
            random.nextInt(150) * Pages.SIZE);
    Device device = new Device();
    device.capacity = 1 + random.nextInt(40);
    Model model = new Model(limits, device.capacity);
    RegistrationCache<Integer> cache = new RegistrationCache<>(device, limits);
    Arena[] arenas = {Arena.ofConfined(), Arena.ofConfined()};
    List<Use> uses = new ArrayList<>();
    for (int step = 0; step < 300; step++) {
      int action = random.nextInt(100);
      int which = random.nextInt(arenas.length);
      if (action < 3) {
        arenas[which].close(); // the same addresses come back under a new scope
        arenas[which] = Arena.ofConfined();
      } else if (action < 52 && !uses.isEmpty()) {
        Use use = uses.remove(random.nextInt(uses.size()));
        cache.release(use.entry);
        model.release(use.item);
      } else {
        long address = random.nextLong(16 * Pages.SIZE);
        long length = 1 + random.nextLong(Pages.SIZE << random.nextInt(4));
        Scope scope = action > 94 ? null : arenas[which].scope();
        Access access = random.nextInt(4) == 0 ? Access.WRITE : READ;
        Entry<Integer> entry = cache.acquire(address, length, scope, access);
        Model.Item item = model.acquire(address, length, scope, access);
        assertThat(entry == null ? null : entry.handle())
            .as("seed %d, step %d", seed, step)
            .isEqualTo(item == null ? null : item.id);
        if (entry != null) {
          assertThat(address).isBetween(entry.address(), entry.address() + entry.length() - length);
          uses.add(new Use(entry, item));
        }
      }
      assertThat(device.live)
          .as("seed %d, step %d", seed, step)
          .isEqualTo(model.items.stream().map(item -> item.id).collect(Collectors.toSet()));
      assertThat(cache.bytes()).isEqualTo(model.bytes());
    }
    cache.close();
    assertThat(device.live).isEmpty();
    return cache;
  }

  @Test
  void slicesOfOneBufferShareARegistration() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(100_000);
    Span whole = Span.of(buffer);
    Entry<Integer> first = cache.acquire(whole, READ);
    cache.release(first);
    assertThat(
            cache.acquire(
                Span.of(buffer.slice(50_000, 80).order(ByteOrder.nativeOrder()).asLongBuffer()),
                READ))
        .isSameAs(first);
    assertThat(cache.acquire(whole, READ)).isSameAs(first);
  }

  @Test
  void memoryReusedAtTheSameAddressNeverHits() {
    Set<Long> addresses = new HashSet<>();
    for (int i = 0; i < 10; i++) {
      try (Arena arena = Arena.ofConfined()) {
        Span memory = Span.of(SharedPool.allocate(123_456, arena));
        addresses.add(memory.address());
        cache.release(cache.acquire(memory, READ));
      }
    }
    assertThat(addresses).hasSizeLessThan(10);
    assertThat(cache.count(Event.HIT)).isZero();
    assertThat(cache.count(Event.INVALIDATION)).isEqualTo(9);
  }

  @Test
  void memoryOfUnknownLifetimeIsNotKept() {
    Span fromC = Span.of(MemorySegment.ofAddress(1 << 20).reinterpret(64));
    for (Span memory : List.of(fromC, new Span().wrapAddress(1 << 20, 64))) {
      cache.release(cache.acquire(memory, READ));
      assertThat(device.live).isEmpty();
    }
  }

  @Test
  void anIdleRegistrationLetsItsBufferBeCollected() {
    cache.release(cache.acquire(Span.of(ByteBuffer.allocateDirect(64)), READ));
    Entry<Integer> inUse = cache.acquire(Span.of(ByteBuffer.allocateDirect(64)), READ);
    System.gc();
    cache.release(inUse);
    cache.sweep();
    assertThat(device.live).containsExactly(inUse.handle());
  }

  @Test
  void aHitAllocatesNothing() {
    Span memory = Span.of(ByteBuffer.allocateDirect(64));
    assertThat(Bytes.allocatedPerRun(() -> cache.release(cache.acquire(memory, READ)))).isZero();
    assertThat(device.next).isOne();
  }

  @Test
  void misuseIsRefused() {
    Span memory = Span.of(ByteBuffer.allocateDirect(64));
    Entry<Integer> entry = cache.acquire(memory, READ);
    cache.release(entry);
    assertThatIllegalStateException().isThrownBy(() -> cache.release(entry));
    assertThatIllegalArgumentException().isThrownBy(() -> cache.acquire(Span.of(new int[1]), READ));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cache.acquire(Long.MAX_VALUE - 8, 16, null, READ));
    cache.close();
    assertThatIllegalStateException().isThrownBy(() -> cache.acquire(memory, READ));
  }
}
