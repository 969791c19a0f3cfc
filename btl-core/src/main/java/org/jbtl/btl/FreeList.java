package org.jbtl.btl;

import java.util.ArrayDeque;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** The idle descriptors of one class. It grows in steps up to a maximum and never shrinks. */
abstract class FreeList<T extends Descriptor> {
  private final String name;
  private final int initial;
  private final int increment;
  private final int maximum;
  private final ArrayDeque<Descriptor> idle = new ArrayDeque<>();
  private final Class<T> type;
  private int created;

  FreeList(String name, Class<T> type, CommonParameters common, Parameters values) {
    this.name = name;
    this.type = type;
    this.initial = values.get(common.freeListInitial);
    this.increment = values.get(common.freeListIncrement);
    this.maximum = values.get(common.freeListMaximum);
  }

  /** Makes {@code count} more descriptors and passes each to {@link #add}. */
  abstract void grow(int count);

  final void add(T descriptor) {
    idle.push(descriptor);
    created++;
  }

  final @Nullable T take() {
    if (idle.isEmpty()) {
      if (created == maximum) {
        return null;
      }
      grow(Math.min(maximum - created, created == 0 && initial > 0 ? initial : increment));
    }
    Descriptor descriptor = idle.pop();
    descriptor.state = Descriptor.State.HELD;
    return type.cast(descriptor);
  }

  final void recycle(Descriptor descriptor) {
    descriptor.reset();
    descriptor.state = Descriptor.State.FREE;
    descriptor.completion = Completion.NONE;
    descriptor.failure = null;
    idle.push(descriptor);
  }

  final int outstanding() {
    return created - idle.size();
  }

  final String name() {
    return name;
  }
}
