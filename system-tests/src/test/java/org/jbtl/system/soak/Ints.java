package org.jbtl.system.soak;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import mpi.MPI;

/** Integers in a random kind of memory, whose values tell which message they belong to. */
record Ints(IntBuffer view, Object buffer) {
  static final int BLANK = -1;

  /** Now and then a rank stays away for long enough that its progress thread takes over. */
  private static final int PER_PAUSE = 400;

  /** Returns a count on either side of the limits of {@link TinyLimits}. */
  static int drawCount(SplittableRandom random) {
    int[] bounds = {3, 3, 40, 600, 1000, 6000, 40_000};
    return random.nextInt(bounds[random.nextInt(bounds.length)]);
  }

  static int value(int identity, int index) {
    return identity * 7919 + index * 31;
  }

  static Ints blank(SplittableRandom random, int count) {
    if (random.nextInt(PER_PAUSE) == 0) {
      LockSupport.parkNanos(random.nextInt(40_000_000));
    }
    IntBuffer view =
        switch (random.nextInt(8)) {
          case 0, 1, 2 -> MPI.newIntBuffer(count);
          case 3 ->
              ByteBuffer.allocateDirect(4 * count).order(ByteOrder.nativeOrder()).asIntBuffer();
          case 4 -> ByteBuffer.allocateDirect(4 * count).asIntBuffer();
          default -> IntBuffer.allocate(count);
        };
    for (int i = 0; i < count; i++) {
      view.put(i, BLANK);
    }
    return new Ints(view, view.hasArray() ? view.array() : view);
  }

  static Ints of(SplittableRandom random, int identity, int count) {
    Ints ints = blank(random, count);
    for (int i = 0; i < count; i++) {
      ints.view.put(i, value(identity, i));
    }
    return ints;
  }

  /** Checks that the message is at the start, and that the rest is untouched. */
  void expect(int identity, int count) {
    expect(i -> i < count ? value(identity, i) : BLANK, "message " + identity);
  }

  void expect(IntUnaryOperator model, String what) {
    for (int i = 0; i < view.capacity(); i++) {
      if (view.get(i) != model.applyAsInt(i)) {
        throw new AssertionError(
            "%s has %d at %d of %s, not %d"
                .formatted(what, view.get(i), i, view, model.applyAsInt(i)));
      }
    }
  }
}
