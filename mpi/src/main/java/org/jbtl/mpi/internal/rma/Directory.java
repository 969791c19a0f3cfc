package org.jbtl.mpi.internal.rma;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The memory that is attached to a dynamic window. Java has no addresses to give peers, so each
 * region is given the lowest displacement that is free. Peers read one table for each transport:
 *
 * <pre>
 * rows in use (8), then for each row: displacement (8) | key, of length 0 if the row is vacant
 * </pre>
 */
final class Directory {
  static final int MOST_REGIONS = 256;

  private static final int ROW_BYTES = Long.BYTES + RemoteKey.BYTES;
  private static final int ALIGNMENT = 16;

  private record Region(Span memory, long displacement, int row, List<Registration> registrations) {
    long end() {
      return displacement + Math.max(1, memory.size());
    }
  }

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

  void attach(Span memory) {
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
    while (index < regions.size()
        && regions.get(index).displacement < displacement + Math.max(1, memory.size())) {
      displacement = Math.ceilDiv(regions.get(index++).end(), ALIGNMENT) * ALIGNMENT;
    }
    List<Registration> registrations = new ArrayList<>();
    for (int i = 0; i < modules.size(); i++) {
      Span table = tables.get(i);
      registrations.add(modules.get(i).register(memory, Access.READ_WRITE));
      table.putLong(rowOffset(row), displacement);
      registrations.getLast().key().writeTo(table, rowOffset(row) + Long.BYTES);
      table.putLong(0, Math.max(table.getLong(0), row + 1L));
    }
    occupied[row] = true;
    regions.add(index, new Region(memory, displacement, row, registrations));
  }

  void detach(Span memory) {
    Region region = regionAt(memory);
    for (Span table : tables) {
      new RemoteKey().writeTo(table, rowOffset(region.row) + Long.BYTES);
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

  /** Asks a target which of its regions holds {@code displacement}, and returns the place in it. */
  static @Nullable Place find(
      Engine engine, Target target, long displacement, TypeMap type, long bytes) {
    try (Arena arena = Arena.ofConfined()) {
      Span table = Span.of(arena.allocate(rowOffset(MOST_REGIONS)));
      read(engine, target, table, Long.BYTES);
      int rows = Math.clamp(table.getLong(0), 0, MOST_REGIONS);
      read(engine, target, table, rowOffset(rows));
      RemoteKey key = new RemoteKey();
      for (int row = 0; row < rows; row++) {
        long offset = displacement - table.getLong(rowOffset(row));
        long first = offset + type.trueLowerBound();
        if (first >= 0 && first < key.readFrom(table, rowOffset(row) + Long.BYTES).length()) {
          return new Place(target, key, offset, type, bytes);
        }
      }
      return null;
    }
  }

  private static void read(Engine engine, Target target, Span table, long bytes) {
    engine.await(
        Movement.get(
            engine, table, null, new Place(target, target.memory, 0, TypeMap.BYTES, bytes)));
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
