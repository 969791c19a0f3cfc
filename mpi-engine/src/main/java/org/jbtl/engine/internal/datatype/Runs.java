package org.jbtl.engine.internal.datatype;

import java.util.Arrays;
import org.jbtl.btl.Layout;

/** Lists a layout's runs one by one, which takes away all its nesting. */
final class Runs implements Layout.RunVisitor {
  private long[] offsets = new long[16];
  private Layout[] runs = new Layout[16];
  private int count;

  private Runs() {}

  static Layout flatten(Layout layout) {
    Runs list = new Runs();
    layout.forEachRun(0, 0, 0, layout.size(), list);
    return Layout.sequence(
        Arrays.copyOf(list.offsets, list.count), Arrays.copyOf(list.runs, list.count));
  }

  @Override
  public void visit(long offset, long length) {
    if (count == runs.length) {
      offsets = Arrays.copyOf(offsets, 2 * count);
      runs = Arrays.copyOf(runs, 2 * count);
    }
    offsets[count] = offset;
    runs[count++] = Layout.contiguous(length);
  }
}
