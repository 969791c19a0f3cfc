package org.jbtl.btl;

import java.lang.foreign.Arena;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;

/** A free list of fragments of one capacity, carved from one slab for each step of growth. */
final class FragmentList extends FreeList<Fragment> {
  private static final int CACHE_LINE = 64;
  private static final int LARGEST_STEP_BYTES = 1 << 20;

  final int capacity;

  FragmentList(String name, int capacity, CommonParameters common, Parameters values) {
    super(name, Fragment.class, common, values);
    this.capacity = capacity;
  }

  @Override
  void grow(int wanted) {
    long stride = (long) Math.ceilDiv(capacity, CACHE_LINE) * CACHE_LINE;
    int count = Math.clamp(LARGEST_STEP_BYTES / Math.max(1, stride), 1, wanted);
    // The collector frees a slab, so a fragment that a caller leaked never dangles.
    Span slab = Span.of(Arena.ofAuto().allocate(stride * count, CACHE_LINE));
    for (int i = 0; i < count; i++) {
      add(new Fragment(this, new Span().wrap(slab, i * stride, capacity)));
    }
  }
}
