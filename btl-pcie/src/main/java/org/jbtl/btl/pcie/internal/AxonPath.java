package org.jbtl.btl.pcie.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jbtl.btl.Counters;
import org.jbtl.btl.Transfer;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** One Axon device as the path to its one peer. It can be used again after {@link #close}. */
final class AxonPath implements Driver.PeerPath {
  private final AxonDevice device;
  private final RegistrationCache<Long> cache;
  private final AxonEngine engine;
  private final List<@Nullable Entry<Long>> pins =
      new ArrayList<>(Collections.nCopies(AreaLayout.GRANTS, null));

  AxonPath(AxonDevice device, Parameters values, Counters counters) {
    this.device = device;
    this.cache = PcieParameters.CACHE.open(values, device, counters);
    this.engine = new AxonEngine(device, cache, values);
  }

  @Override
  public long localArea() {
    return device.localArea();
  }

  @Override
  public long remoteArea() {
    return device.remoteArea();
  }

  @Override
  public boolean pin(int index, Span memory, Access access, Region region) {
    Entry<Long> pin = cache.acquire(memory, access);
    if (pin == null) {
      return false;
    }
    pins.set(index, pin);
    region.address = memory.address();
    region.handle = pin.handle();
    return true;
  }

  @Override
  public void unpin(int index) {
    Entry<Long> pin = pins.set(index, null);
    if (pin != null) {
      cache.release(pin);
    }
  }

  @Override
  public boolean start(Transfer transfer, Region[] targets) {
    return engine.start(transfer, targets);
  }

  @Override
  public int poll() {
    return engine.poll();
  }

  @Override
  public void tick(long nanoTime) {
    engine.checkDeadlines(nanoTime);
    cache.sweep();
  }

  @Override
  public void close() {
    engine.abandon();
    cache.flush();
  }
}
