package org.jbtl.engine.internal.datatype;

import org.jbtl.btl.Convertor;
import org.jbtl.btl.Layout;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * A datatype compiled into runs of bytes, with its bounds and its signature. Immutable, so an
 * operation that holds one is not disturbed when the program frees the datatype. All measures are
 * bytes. {@link TypeMaps} derives new ones.
 */
public final class TypeMap {
  /** Two numbers of this many bits cannot overflow when multiplied. */
  private static final int SHORT_BITS = 31;

  private static final TypeMap[] PREDEFINED = predefined();

  public static final TypeMap BYTES = of(Element.BYTE);

  private final Layout layout;
  private final Bounds bounds;
  private final Signature signature;
  private final @Nullable Element element;
  private final @Nullable Element arrayElement;
  private final long size;
  private final long extent;

  private final boolean dense;

  private final boolean reachesBack;

  TypeMap(Layout layout, Bounds bounds, Signature signature, @Nullable Element element) {
    this.layout = layout;
    this.bounds = bounds;
    this.signature = signature;
    this.element = element;
    arrayElement = element == null ? null : element.base();
    size = layout.size();
    extent = bounds.extent();
    dense = layout.isContiguous() && layout.lowerBound() == 0 && extent == size;
    reachesBack = layout.lowerBound() < 0 || extent < 0;
  }

  /** Returns the map of a predefined type. */
  public static TypeMap of(Element element) {
    return PREDEFINED[element.code()];
  }

  public long size() {
    return size;
  }

  public long extent() {
    return extent;
  }

  public long lowerBound() {
    return bounds.lower();
  }

  public long trueLowerBound() {
    return layout.lowerBound();
  }

  public long trueExtent() {
    return layout.upperBound() - layout.lowerBound();
  }

  public Layout layout() {
    return layout;
  }

  /** Returns whether any count of this type is one run from offset 0. */
  public boolean isDense() {
    return dense;
  }

  public Signature signature() {
    return signature;
  }

  /** Returns the length of {@code count} items if they are one short run from offset 0, else -1. */
  public long shortRun(long count) {
    return dense && (count | size) >>> SHORT_BITS == 0 ? count * size : -1;
  }

  /**
   * Returns the packed length of {@code count} items, or {@code Long.MAX_VALUE} if that is no short
   * one.
   */
  public long shortLength(long count) {
    return (count | size) >>> SHORT_BITS == 0 ? count * size : Long.MAX_VALUE;
  }

  /** Returns the basic elements in a packed stream, or -1 if {@code bytes} ends inside one. */
  public long elementsIn(long bytes) {
    return size == 0 ? 0 : signature.elementsIn(bytes);
  }

  /** Returns the length of a packed stream of this many basic elements. */
  public long bytesOfElements(long elements) {
    return size == 0 ? 0 : signature.bytesOf(elements);
  }

  /** Returns the one predefined type that all the data has, or null if there is none. */
  public @Nullable Element element() {
    return element;
  }

  /**
   * Points {@code into} at {@code count} items in {@code buffer}, without allocating.
   *
   * @param buffer anything that {@link Span#wrap} takes; not looked at if there is nothing to move
   * @param byteOffset where the first item has its origin
   * @param writable whether the operation stores into the buffer
   * @throws MpiError of class {@code COUNT} or {@code BUFFER}
   */
  public Convertor bind(
      Convertor into, @Nullable Object buffer, long byteOffset, long count, boolean writable) {
    if (count <= 0 || size == 0 || buffer == null) {
      return bindNothing(into, count);
    }
    try {
      if (byteOffset < 0 || reachesBack) {
        prepare(into, into.memory(), into.memory().wrapSliced(buffer) + byteOffset, count);
      } else {
        prepare(into, buffer, byteOffset, count);
      }
    } catch (RuntimeException e) {
      throw misfit(into, buffer, byteOffset, count, e);
    }
    Span memory = into.memory();
    if (writable && memory.isReadOnly()) {
      into.clear();
      throw ErrorClass.BUFFER.error("the buffer is read-only, but this call stores into it");
    }
    if (memory.isCloseable()) {
      retain(into).memory().release();
    }
    return into;
  }

  /** Keeps bound memory from being freed until it is released or cleared, or throws ERR_BUFFER. */
  public static Convertor retain(Convertor data) {
    try {
      data.memory().retain();
      return data;
    } catch (IllegalStateException e) {
      data.clear();
      throw new MpiError(ErrorClass.BUFFER, String.valueOf(e.getMessage()), e);
    }
  }

  /** Returns whether some item may lie before the origin of the first. */
  public boolean reachesBack() {
    return reachesBack;
  }

  /**
   * Throws ERR_TYPE unless arithmetic on this type suits memory of such elements.
   *
   * @param held as from {@link Element#heldBy}
   */
  public void checkComputableIn(Element held) {
    if (!isComputableIn(held)) {
      throw ErrorClass.TYPE.error(
          "the datatype is made of "
              + (element == null ? "several types" : "MPI." + element)
              + ", but the buffer holds MPI."
              + held
              + ": make them agree, or use a ByteBuffer for raw bytes");
    }
  }

  public boolean isComputableIn(Element held) {
    return held == Element.BYTE
        || held == arrayElement
        || size == 0
        || (element == Element.INT2 && held == Element.INT);
  }

  private void prepare(Convertor into, Object buffer, long byteOffset, long count) {
    if (dense) {
      into.prepare(buffer, byteOffset, Math.multiplyExact(count, size));
    } else {
      into.prepare(buffer, byteOffset, layout, count, extent);
    }
  }

  Bounds bounds() {
    return bounds;
  }

  private Convertor bindNothing(Convertor into, long count) {
    if (count < 0) {
      throw ErrorClass.COUNT.error("the count is negative: " + count);
    }
    if (count > 0 && size > 0) {
      throw ErrorClass.BUFFER.error("the buffer is null, but the count is " + count);
    }
    into.clear();
    return into;
  }

  private MpiError misfit(
      Convertor into, Object buffer, long byteOffset, long count, RuntimeException failure) {
    into.clear();
    if (!(failure instanceof IndexOutOfBoundsException || failure instanceof ArithmeticException)) {
      return new MpiError(ErrorClass.BUFFER, String.valueOf(failure.getMessage()), failure);
    }
    String need;
    try {
      long last = Math.addExact(byteOffset, Math.multiplyExact(count - 1, extent));
      long from = Math.addExact(Math.min(byteOffset, last), layout.lowerBound());
      long to = Math.addExact(Math.max(byteOffset, last), layout.upperBound());
      need = "bytes " + from + " to " + to;
    } catch (ArithmeticException overflow) {
      need = "more than 2^63 bytes";
    }
    Span all = new Span();
    long before = all.wrapSliced(buffer);
    long capacity = all.size() - before;
    String sliced = before > 0 ? ", and it was sliced at byte " + before : "";
    String items = dense ? capacity / size + " of this datatype, " : "";
    return ErrorClass.BUFFER.error(
        "count %d needs %s, but the buffer's capacity is %s%d bytes%s"
            .formatted(count, need, items, capacity, sliced));
  }

  private static TypeMap[] predefined() {
    Element[] elements = Element.values();
    TypeMap[] maps = new TypeMap[elements.length];
    for (Element element : elements) {
      int size = element.size();
      maps[element.code()] =
          element.isPair()
              ? pair(element, basic(element, size - Integer.BYTES), maps[Element.INT.code()])
              : basic(element, size);
    }
    return maps;
  }

  private static TypeMap basic(Element element, int size) {
    int width = element.isComplex() ? size / 2 : size;
    Bounds bounds = new Bounds(0, size, width, Bounds.Source.DATA);
    return new TypeMap(Layout.contiguous(size), bounds, Signature.basic(size, width), element);
  }

  private static TypeMap pair(Element element, TypeMap value, TypeMap index) {
    long indexOffset = Math.max(value.size, index.size);
    return new TypeMap(
        Layout.sequence(new long[] {0, indexOffset}, new Layout[] {value.layout, index.layout}),
        value.bounds.union(index.bounds.repeat(indexOffset, 1, 0)).padded(),
        Signature.of(new int[] {1, 1}, new TypeMap[] {value, index}),
        element);
  }
}
