package org.jbtl.engine.internal.rma;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * The memory that is attached to a dynamic window. Java has no addresses to give peers, so each
 * region is given the lowest displacement that is free. Peers read one table for each transport:
 *
 * <pre>
 * rows in use (8), then for each row: displacement (8) | element (8) | key, of length 0 if the row is vacant | check (8)
 * </pre>
 *
 * <p>A peer may read a row while it is being rewritten, which the check word reveals.
 */
final class Directory {
  static final int MOST_REGIONS = 256;

  private static final int ELEMENT = 8;
  private static final int KEY = 16;
  private static final int CHECK = KEY + RemoteKey.BYTES;
  private static final int ROW_BYTES = CHECK + Long.BYTES;
  private static final long CHECK_MULTIPLIER = 0x9E3779B97F4A7C15L;
  private static final int ALIGNMENT = 16;

  private record Region(
      Span memory, long displacement, long end, int row, List<Registration> registrations) {}

  private final List<BtlModule> modules;
  private final List<Span> tables = new ArrayList<>();

  /** By displacement. */
  private final List<Region> regions = new ArrayList<>();

  private final boolean[] occupied = new boolean[MOST_REGIONS];

  Directory(List<BtlModule> modules) {
    this.modules = modules;
    for (int i = 0; i < modules.size(); i++) {
      tables.add(Span.of(SharedPool.allocate(rowOffset(MOST_REGIONS))));
    }
  }

  /** Returns the table for the peers of one module. */
  Span table(int module) {
    return tables.get(module);
  }

  void attach(Exposed exposed) {
    long bytes = Math.max(1, exposed.declaredBytes());
    int row = 0;
    while (row < MOST_REGIONS && occupied[row]) {
      row++;
    }
    if (row == MOST_REGIONS) {
      throw ErrorClass.RMA_ATTACH.error(
          "a window has at most " + MOST_REGIONS + " attached regions");
    }
    long displacement = 0;
    int index = 0;
    while (index < regions.size() && regions.get(index).displacement < displacement + bytes) {
      displacement = Math.ceilDiv(regions.get(index++).end(), ALIGNMENT) * ALIGNMENT;
    }
    List<Registration> registrations = new ArrayList<>();
    try {
      for (BtlModule module : modules) {
        registrations.add(module.register(exposed.memory(), Access.READ_WRITE));
      }
    } catch (RuntimeException e) {
      registrations.forEach(Registration::close);
      throw e;
    }
    for (int i = 0; i < modules.size(); i++) {
      Span table = tables.get(i);
      long at = rowOffset(row);
      table.putLong(at, displacement).putLong(at + ELEMENT, exposed.held().code());
      registrations.get(i).key().writeTo(table, at + KEY);
      table.putLong(at + CHECK, checkOf(table, at));
      table.putLong(0, Math.max(table.getLong(0), row + 1L));
    }
    occupied[row] = true;
    regions.add(
        index,
        new Region(exposed.memory(), displacement, displacement + bytes, row, registrations));
  }

  void detach(Span memory) {
    Region region = regionAt(memory);
    for (Span table : tables) {
      new RemoteKey().writeTo(table, rowOffset(region.row) + KEY);
    }
    region.registrations.forEach(Registration::close);
    occupied[region.row] = false;
    regions.remove(region);
  }

  long displacementOf(Span memory) {
    return regionAt(memory).displacement;
  }

  void close() {
    while (!regions.isEmpty()) {
      detach(regions.getLast().memory);
    }
  }

  /** Returns the memory that is attached at exactly this displacement, or null. */
  @Nullable Span memoryAt(long displacement) {
    for (int i = 0; i < regions.size(); i++) {
      if (regions.get(i).displacement == displacement) {
        return regions.get(i).memory;
      }
    }
    return null;
  }

  /**
   * Asks an access's target which of its regions holds the offset, and makes the access refer to
   * that.
   */
  static boolean find(Worker worker, TransferPath transfers, RmaAccess access) {
    Span table = access.staging.take(rowOffset(MOST_REGIONS));
    read(worker, transfers, access.target(), table, Long.BYTES);
    int rows = Math.clamp(table.getLong(0), 0, MOST_REGIONS);
    read(worker, transfers, access.target(), table, rowOffset(rows));
    for (int row = 0; row < rows; row++) {
      long at = rowOffset(row);
      long first = access.offset - table.getLong(at) + access.type.trueLowerBound();
      if (first >= 0
          && table.getLong(at + CHECK) == checkOf(table, at)
          && first < access.key.readFrom(table, at + KEY).length()) {
        access.region = table.getLong(at);
        access.offset -= access.region;
        access.held = Element.ofCode((int) table.getLong(at + ELEMENT));
        return true;
      }
    }
    return false;
  }

  private static long checkOf(Span table, long row) {
    long check = 1;
    for (int word = 0; word < CHECK; word += Long.BYTES) {
      check = Long.rotateLeft((check ^ table.getLong(row + word)) * CHECK_MULTIPLIER, Integer.SIZE);
    }
    return check;
  }

  private static void read(
      Worker worker, TransferPath transfers, Target target, Span table, long bytes) {
    long mapped = target.endpoint.mappedAddress(target.memory);
    if (mapped != 0 && bytes <= target.memory.length()) {
      Raw.copy(mapped, table.address(), bytes);
      return;
    }
    RmaAccess access = worker.windowService().newAccess();
    try {
      transfers.move(
          access.locate(target, target.memory, 0, TypeMap.BYTES, bytes), Transfer.Kind.GET, table);
      worker.await(access);
    } finally {
      access.release();
    }
  }

  @SuppressWarnings("ReferenceEquality") // the same array, not an equal one
  private Region regionAt(Span memory) {
    for (Region region : regions) {
      if (region.memory.array() == memory.array() && region.memory.address() == memory.address()) {
        return region;
      }
    }
    throw ErrorClass.BASE.error("the buffer is not attached to the window");
  }

  private static long rowOffset(int row) {
    return Long.BYTES + (long) row * ROW_BYTES;
  }
}
