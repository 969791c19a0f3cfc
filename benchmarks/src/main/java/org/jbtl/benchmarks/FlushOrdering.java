package org.jbtl.benchmarks;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jbtl.btl.Btl;
import org.jbtl.engine.DataType;
import org.jbtl.engine.Element;
import org.jbtl.engine.Engine;
import org.jbtl.engine.Window;
import org.jbtl.launch.Bootstraps;
import org.jbtl.mca.Parameters;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** The ordering that a window's flush promises, for jcstress. */
public final class FlushOrdering {
  private static final int WORDS = 1 << 22;
  private static final LongBuffer MEMORY =
      ByteBuffer.allocateDirect(WORDS * Long.BYTES).order(ByteOrder.nativeOrder()).asLongBuffer();
  private static final AtomicInteger NEXT = new AtomicInteger();
  private static final DataType LONG = DataType.of(Element.LONG);

  /** Two jobs of one rank, whose windows are the same memory, as those of neighbours are. */
  private static final Window FIRST = lockedWindow();

  private static final Window SECOND = lockedWindow();

  private FlushOrdering() {}

  private static Window lockedWindow() {
    Engine engine =
        new Engine(
            Btl.open(Bootstraps.detect(), Parameters.defaults().with("btl", "self")),
            0,
            error -> error);
    Window window =
        Window.create(
            engine.world(), Window.Flavor.GIVEN, MEMORY, WORDS * Long.BYTES, Long.BYTES, null);
    window.lockAll(0);
    return window;
  }

  private static int putFlushAndLoad(Window window, int mine, int theirs) {
    window.put(new long[] {1}, 0, 1, LONG, 0, mine, 1, LONG, null);
    window.flush(0, true);
    return (int) MEMORY.get(theirs);
  }

  /** Of two ranks that each put, flush and look, at least one sees the other's put. */
  @JCStressTest
  @Outcome(id = "0, 0", expect = FORBIDDEN, desc = "a load overtook a flushed put")
  @Outcome(expect = ACCEPTABLE, desc = "some put was seen")
  @State
  public static class StoreThenLoad {
    private final int word = NEXT.getAndAdd(16) & (WORDS - 1);

    public StoreThenLoad() {
      MEMORY.put(word, 0).put(word + 8, 0);
    }

    @Actor
    public void first(II_Result seen) {
      seen.r1 = putFlushAndLoad(FIRST, word, word + 8);
    }

    @Actor
    public void second(II_Result seen) {
      seen.r2 = putFlushAndLoad(SECOND, word + 8, word);
    }
  }
}
