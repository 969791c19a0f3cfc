package org.jbtl.engine.internal.datatype;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jbtl.engine.Element;

/** A datatype as the standard writes it down, a list of elements, beside the real one. */
public final class ModelType {
  /** One basic element, made of numbers of {@code width} bytes. */
  public record Entry(long offset, int size, int width) {}

  public final List<Entry> entries = new ArrayList<>();
  public final TypeMap real;
  final String recipe;
  long lower;
  long upper;
  private int alignment = 1;
  private boolean bounded;
  private boolean resized;

  private ModelType(TypeMap real, String recipe) {
    this.real = real;
    this.recipe = recipe;
  }

  /** Returns a random tree of constructors. Its blocks may overlap or run backwards. */
  public static ModelType random(Random random, int depth) {
    if (depth == 0) {
      List<Element> elements = List.of(Element.values());
      return predefined(elements.get(random.nextInt(elements.size())));
    }
    ModelType item = random(random, depth - 1);
    int count = random.nextInt(10) == 0 ? 0 : 1 + random.nextInt(3);
    boolean inBytes = random.nextBoolean();
    long unit = inBytes ? 1 : item.extent();
    int[] lengths = random.ints(count, 0, 4).toArray();
    int[] places = random.ints(count, inBytes ? -30 : -2, inBytes ? 90 : 8).toArray();
    return switch (random.nextInt(4)) {
      case 0 -> vector(count, random.nextInt(4), random.nextInt(-3, inBytes ? 40 : 6), unit, item);
      case 1 -> {
        ModelType[] items = new ModelType[count];
        Arrays.fill(items, item);
        yield blocks(
            TypeMaps.indexed(lengths, places, unit, item.real), lengths, places, unit, items);
      }
      case 2 -> {
        ModelType[] items = new ModelType[count];
        TypeMap[] maps = new TypeMap[count];
        for (int i = 0; i < count; i++) {
          items[i] = i == 0 ? item : random(random, random.nextInt(depth));
          maps[i] = items[i].real;
        }
        yield blocks(TypeMaps.struct(lengths, places, maps), lengths, places, 1, items);
      }
      default -> resized(item, random.nextInt(-8, 9), random.nextInt(-4, 50));
    };
  }

  public long extent() {
    return upper - lower;
  }

  /** Returns the offset of each byte of {@code count} items, in message order. */
  public long[] offsets(int count) {
    List<Long> offsets = new ArrayList<>();
    for (int item = 0; item < count; item++) {
      for (Entry entry : entries) {
        for (int i = 0; i < entry.size; i++) {
          offsets.add(item * extent() + entry.offset + i);
        }
      }
    }
    return offsets.stream().mapToLong(Long::longValue).toArray();
  }

  @Override
  public String toString() {
    return recipe;
  }

  private static ModelType predefined(Element element) {
    ModelType type = new ModelType(TypeMap.of(element), element.name());
    int size = element.isPair() ? element.size() - 4 : element.size();
    type.alignment = element.isComplex() ? size / 2 : size;
    type.entries.add(new Entry(0, size, type.alignment));
    type.upper = size;
    type.bounded = true;
    if (element.isPair()) {
      type.alignment = Math.max(size, 4);
      type.entries.add(new Entry(type.alignment, 4, 4));
      type.upper = 2L * type.alignment;
    }
    return type;
  }

  private static ModelType vector(int count, int length, int stride, long unit, ModelType item) {
    TypeMap real = TypeMaps.vector(count, length, stride, unit, item.real);
    String recipe = "vector %d %d %d %s".formatted(count, length, stride * unit, item);
    ModelType type = new ModelType(real, recipe);
    for (int block = 0; block < count; block++) {
      type.add(item, length, block * unit * stride);
    }
    return type.padded();
  }

  private static ModelType blocks(
      TypeMap real, int[] lengths, int[] places, long unit, ModelType[] items) {
    StringBuilder recipe = new StringBuilder("struct " + items.length);
    for (int i = 0; i < items.length; i++) {
      recipe.append(" %d %d %s".formatted(lengths[i], places[i] * unit, items[i]));
    }
    ModelType type = new ModelType(real, recipe.toString());
    for (int i = 0; i < items.length; i++) {
      type.add(items[i], lengths[i], places[i] * unit);
    }
    return type.padded();
  }

  private static ModelType resized(ModelType item, int lower, int extent) {
    TypeMap real = TypeMaps.resized(item.real, lower, extent);
    ModelType type = new ModelType(real, "resized %d %d %s".formatted(lower, extent, item));
    type.add(item, 1, 0);
    type.lower = lower;
    type.upper = (long) lower + extent;
    type.resized = true;
    return type;
  }

  private void add(ModelType item, int copies, long start) {
    for (int copy = 0; copy < copies; copy++) {
      long origin = start + copy * item.extent();
      item.entries.forEach(e -> entries.add(new Entry(origin + e.offset, e.size, e.width)));
      alignment = Math.max(alignment, item.alignment);
      if (!bounded || (item.resized && !resized)) {
        lower = origin + item.lower;
        upper = origin + item.upper;
      } else if (item.resized == resized) {
        lower = Math.min(lower, origin + item.lower);
        upper = Math.max(upper, origin + item.upper);
      }
      bounded = true;
      resized |= item.resized;
    }
  }

  private ModelType padded() {
    while (!resized && extent() % alignment != 0) {
      upper++;
    }
    return this;
  }
}
