package org.jbtl.btl;

import java.lang.foreign.Arena;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;

/** A free list of fragments of one capacity, carved from one slab for each step of growth. */
final class FragmentList extends FreeList<Fragment> {
  private static final int CACHE_LINE = 64;

  final int capacity;

  FragmentList(String name, int capacity, CommonParameters common, Parameters values) {
    super(name, Fragment.class, common, values);
    this.capacity = capacity;
  }

  @Override
  void grow(int count) {
    long stride = (long) Math.ceilDiv(capacity, CACHE_LINE) * CACHE_LINE;
    // The collector frees a slab, so a fragment that a caller leaked never dangles.
    Span slab = Span.of(Arena.ofAuto().allocate(stride * count, CACHE_LINE));
    for (int i = 0; i < count; i++) {
      add(new Fragment(this, new Span().wrap(slab, i * stride, capacity)));
    }
  }
}
