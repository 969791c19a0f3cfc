package org.jbtl.btl.efa.internal.fabric;

/** The template that {@link NativeFunction} copies for each address. It is never used itself. */
final class BoundFunction extends NativeFunction {
  private static native long three(long a, long b, long c);

  private static native long four(long a, long b, long c, long d);

  private static native long six(long a, long b, long c, long d, long e, long f);

  private static native long nine(
      long a, long b, long c, long d, long e, long f, long g, long h, long i);

  @Override
  long call(long a, long b, long c) {
    return three(a, b, c);
  }

  @Override
  long call(long a, long b, long c, long d) {
    return four(a, b, c, d);
  }

  @Override
  long call(long a, long b, long c, long d, long e, long f) {
    return six(a, b, c, d, e, f);
  }

  @Override
  long call(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return nine(a, b, c, d, e, f, g, h, i);
  }
}
