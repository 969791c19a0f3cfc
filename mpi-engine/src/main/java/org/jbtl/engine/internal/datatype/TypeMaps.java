package org.jbtl.engine.internal.datatype;

import java.util.Arrays;
import org.jbtl.btl.Layout;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;

/** MPI's datatype constructors. Strides and displacements count multiples of {@code unit} bytes. */
public final class TypeMaps {
  private TypeMaps() {}

  /** Returns {@code count} blocks of {@code blockLength} items that start {@code stride} apart. */
  public static TypeMap vector(int count, int blockLength, int stride, long unit, TypeMap item) {
    if (count < 0) {
      throw ErrorClass.COUNT.error("the count is negative: " + count);
    }
    checkBlockLength(blockLength);
    try {
      long step = Math.multiplyExact(stride, unit);
      Layout block = item.layout().repeat(blockLength, item.extent());
      Bounds bounds =
          item.bounds()
              .repeat(0, blockLength, item.extent())
              .repeat(0, blockLength == 0 ? 0 : count, step);
      return new TypeMap(
          block.repeat(count, step), bounds.padded(), item.signature(), item.element());
    } catch (ArithmeticException e) {
      throw tooLarge(e);
    } catch (IllegalArgumentException tooDeep) {
      return vector(count, blockLength, stride, unit, flatten(item));
    }
  }

  /** Returns blocks of one type at any displacements. */
  public static TypeMap indexed(int[] blockLengths, int[] displacements, long unit, TypeMap item) {
    TypeMap[] types = new TypeMap[blockLengths.length];
    Arrays.fill(types, item);
    return blocks(blockLengths, displacements, unit, types);
  }

  /** Returns blocks of any types at any displacements in bytes. */
  public static TypeMap struct(int[] blockLengths, int[] displacements, TypeMap[] types) {
    return blocks(blockLengths, displacements, 1, types);
  }

  /** Returns the same data between other bounds, which stick to every type built from it. */
  public static TypeMap resized(TypeMap type, long lowerBound, long extent) {
    Bounds bounds =
        new Bounds(
            lowerBound, lowerBound + extent, type.bounds().alignment(), Bounds.Source.RESIZING);
    return new TypeMap(type.layout(), bounds, type.signature(), type.element());
  }

  static TypeMap blocks(int[] lengths, int[] displacements, long unit, TypeMap[] types) {
    int count = lengths.length;
    if (displacements.length < count || types.length < count) {
      throw ErrorClass.ARG.error(
          "%d block lengths, but %d displacements and %d datatypes"
              .formatted(count, displacements.length, types.length));
    }
    try {
      long[] origins = new long[count];
      Layout[] parts = new Layout[count];
      Bounds bounds = Bounds.NONE;
      Element element = null;
      boolean empty = true;
      for (int i = 0; i < count; i++) {
        TypeMap type = types[i];
        checkBlockLength(lengths[i]);
        origins[i] = Math.multiplyExact(displacements[i], unit);
        parts[i] = type.layout().repeat(lengths[i], type.extent());
        bounds = bounds.union(type.bounds().repeat(origins[i], lengths[i], type.extent()));
        if (parts[i].size() > 0) {
          element = empty || element == type.element() ? type.element() : null;
          empty = false;
        }
      }
      Layout layout = Layout.sequence(origins, parts);
      Signature signature =
          empty ? TypeMap.BYTES.signature() : Signature.of(lengths, Arrays.copyOf(types, count));
      return new TypeMap(layout, bounds.padded(), signature, element);
    } catch (ArithmeticException e) {
      throw tooLarge(e);
    } catch (IllegalArgumentException tooDeep) {
      TypeMap[] flat = new TypeMap[count];
      for (int i = 0; i < count; i++) {
        flat[i] = flatten(types[i]);
      }
      return blocks(lengths, displacements, unit, flat);
    }
  }

  /** Layouts nest only so far, but datatypes have no such limit. */
  private static TypeMap flatten(TypeMap type) {
    return new TypeMap(
        Runs.flatten(type.layout()), type.bounds(), type.signature(), type.element());
  }

  private static void checkBlockLength(int length) {
    if (length < 0) {
      throw ErrorClass.ARG.error("a block length is negative: " + length);
    }
  }

  private static MpiError tooLarge(ArithmeticException overflow) {
    return new MpiError(ErrorClass.ARG, "the datatype would span more than 2^63 bytes", overflow);
  }
}
