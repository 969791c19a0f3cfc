package org.jbtl.engine.internal.coll;

/**
 * The two areas between which a partial result moves, stage by stage, so that a stage never writes
 * what it is sending and the last one writes the output.
 */
final class Alternation {
  private static final int INPUT = 0;
  private static final int OUTPUT = 1;
  private static final int SPARE = 2;

  private final Packed[] areas = new Packed[SPARE + 1];
  private int current;
  private int stagesLeft;

  /** Starts from {@code input}, which may be {@code output}. Without stages, it is copied there. */
  Alternation begin(Schedule s, Packed input, Packed output, long bytes, int stages) {
    set(INPUT, input);
    set(OUTPUT, output);
    current = INPUT;
    stagesLeft = stages;
    boolean inPlace = input.equals(output);
    if (stages == 0) {
      s.copy(input, 0, output, 0, bytes);
    } else if (stages > 1 || inPlace) {
      set(SPARE, s.scratch.take(bytes));
      if (inPlace && stages % 2 == 1) {
        s.copy(input, 0, areas[SPARE], 0, bytes);
        current = SPARE;
      }
    }
    return this;
  }

  Packed current() {
    return areas[current];
  }

  /** Returns the area that the next stage writes, which becomes the current one. */
  Packed next() {
    current = stagesLeft-- % 2 == 1 ? OUTPUT : SPARE;
    return areas[current];
  }

  private void set(int role, Packed area) {
    if (!area.equals(areas[role])) {
      areas[role] = area; // only on change, to skip the collector's write barrier
    }
  }
}
