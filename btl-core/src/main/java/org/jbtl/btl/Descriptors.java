package org.jbtl.btl;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** A module's three free lists: eager fragments, maximum fragments and transfers. */
final class Descriptors {
  private final FragmentList eagerFragments;
  private final FragmentList maxFragments;
  private final FreeList<Transfer> transfers;

  Descriptors(Limits limits, CommonParameters common, Parameters values) {
    eagerFragments = new FragmentList("eager fragment", limits.inline(), common, values);
    maxFragments = new FragmentList("maximum fragment", limits.maxSend(), common, values);
    transfers =
        new FreeList<>("transfer", Transfer.class, common, values) {
          @Override
          void grow(int count) {
            for (int i = 0; i < count; i++) {
              add(new Transfer(this));
            }
          }
        };
  }

  @Nullable Fragment takeFragment(int length) {
    Fragment fragment = length <= eagerFragments.capacity ? eagerFragments.take() : null;
    if (fragment == null) {
      fragment = maxFragments.take();
    }
    return fragment == null ? null : fragment.resize(length);
  }

  @Nullable Transfer takeTransfer() {
    return transfers.take();
  }

  /** Throws if anything that was taken has not come back. */
  void checkReturned(String module) {
    List<String> leaks = new ArrayList<>();
    for (FreeList<?> list : List.of(eagerFragments, maxFragments, transfers)) {
      if (list.outstanding() > 0) {
        leaks.add(list.outstanding() + " " + list.name() + "(s)");
      }
    }
    if (!leaks.isEmpty()) {
      throw new IllegalStateException(
          module + " closed with " + String.join(" and ", leaks) + " neither sent nor freed");
    }
  }
}
