package org.jbtl.mpool;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.Objects;
import org.jbtl.mpool.internal.ArenaUses;
import org.jbtl.mpool.internal.BufferViews;
import org.jbtl.mpool.internal.DeviceDetector;
import org.jbtl.mpool.internal.HeapArrays;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * A reusable, bounds-checked view of bytes, wherever they lie: in a primitive array, a buffer or a
 * {@link MemorySegment}, on the host or on a device. Pointing a span at other memory allocates
 * nothing, which a segment cannot offer; this is what keeps the data paths free of garbage.
 *
 * <p>A span keeps the memory it views from being collected, but does not own it: once the memory's
 * arena is closed, copies fail. That close is refused during a copy, and while the span is
 * {@linkplain #retain retained}. Numbers are in native byte order, at any alignment, and a typed
 * buffer of the other order is converted as it is copied. A span is not thread-safe.
 */
public final class Span {
  private enum Form {
    NATIVE,
    ARRAY,
    /** Heap memory whose array is hidden, as behind a read-only buffer. */
    HIDDEN,
    /** A typed buffer in the other byte order. */
    SWAPPED,
    DEVICE
  }

  private static final int STAGING_BYTES = 16 * 1024;
  private static final ThreadLocal<Span> STAGING = new ThreadLocal<>();

  private Form form = Form.NATIVE;
  private long start;
  private long size;

  /** Whether the memory is a transport's own, and so needs no check but of bounds. */
  private boolean plain = true;

  private boolean mayVanish;
  private int elementShift;
  private boolean readOnly;
  private @Nullable Object heap;
  private MemorySegment.@Nullable Scope scope;

  /** Null unless the memory's arena can be closed. */
  private @Nullable ArenaUses arenaUses;

  private boolean retained;

  /** Creates an empty span. */
  public Span() {}

  /** Returns a new span over {@code memory}; see {@link #wrap(Object)}. */
  public static Span of(Object memory) {
    return new Span().wrap(memory);
  }

  /**
   * Views all of a primitive array, a {@link Buffer}, a {@link MemorySegment} or another span. A
   * buffer is viewed from index 0 to its capacity, whatever its position and limit.
   *
   * @throws IllegalArgumentException if {@code memory} is none of these
   */
  public Span wrap(Object memory) {
    if (memory instanceof Buffer buffer) {
      return wrapBuffer(buffer);
    }
    if (memory instanceof Span span) {
      return wrap(span, 0, span.size);
    }
    int shift = HeapArrays.shiftOf(memory);
    if (shift >= 0) {
      return wrapArray(memory, shift, 0, (long) Array.getLength(memory) << shift);
    }
    if (memory instanceof MemorySegment segment) {
      return wrapSegment(segment);
    }
    throw new IllegalArgumentException(
        "expected a primitive array, a Buffer or a MemorySegment, not a "
            + memory.getClass().getTypeName());
  }

  /** Views {@code length} bytes of {@code whole}, which may be this span, from {@code offset}. */
  public Span wrap(Span whole, long offset, long length) {
    Objects.checkFromIndexSize(offset, length, whole.size);
    if (equals(whole)) {
      start += offset;
      size = length;
      return this;
    }
    elementShift = whole.elementShift;
    point(whole.form, whole.heap, whole.scope, whole.start + offset, length, whole.readOnly);
    if (whole.arenaUses != null) {
      arenaUses = whole.arenaUses;
    }
    mayVanish = whole.mayVanish;
    plain &= !mayVanish;
    return this;
  }

  /**
   * As {@link #wrap(Object)}, but for a buffer from {@code MPI.slice} the view begins where the
   * buffer that was sliced does.
   *
   * @return the offset in this span of the buffer's index 0
   */
  public long wrapSliced(Object memory) {
    wrap(memory);
    boolean addressable =
        memory instanceof Buffer buffer && (buffer.isDirect() || !buffer.isReadOnly());
    long before = addressable ? BufferViews.of((Buffer) memory).bytesBefore((Buffer) memory) : 0;
    start -= before;
    size += before;
    return before;
  }

  /**
   * Views host memory by address. Nothing can check the range or its lifetime: the caller vouches
   * for both. This is for transports, which view memory that they mapped themselves.
   */
  public Span wrapAddress(long address, long length) {
    if (!plain) {
      clear();
    }
    start = address;
    size = length;
    return this;
  }

  /**
   * As {@link #wrapAddress}, for pages that may vanish, as those of another process do when it
   * ends. A {@link #copy} that meets such a page has the JVM raise an {@link InternalError}.
   */
  public Span wrapAttachment(long address, long length) {
    wrapAddress(address, length);
    mayVanish = true;
    plain = false;
    return this;
  }

  /**
   * Has the close of the memory's arena refused until this span is {@linkplain #release released},
   * cleared or pointed at other memory. Whoever passes an {@link #address()} on retains it first.
   * While any span retains a confined arena, any thread may copy its memory. Retaining twice does
   * nothing.
   *
   * @throws IllegalStateException if the arena is closed, or confined to another thread
   */
  public Span retain() {
    if (arenaUses != null && !retained) {
      acquire(arenaUses);
      retained = true;
    }
    return this;
  }

  /** Undoes {@link #retain}, if that has been done. */
  public void release() {
    if (retained) {
      retained = false;
      giveUp(Objects.requireNonNull(arenaUses));
    }
  }

  /** Lets go of the memory, leaving the span empty. */
  public void clear() {
    forgetArena();
    form = Form.NATIVE;
    heap = null;
    scope = null;
    start = 0;
    size = 0;
    readOnly = false;
    mayVanish = false;
    plain = true;
  }

  /** Returns the number of bytes in view. */
  public long size() {
    return size;
  }

  /** Returns whether the bytes lie in host memory outside the heap, at {@link #address()}. */
  public boolean isNative() {
    return form == Form.NATIVE;
  }

  /** Returns whether the bytes lie on a device, where only a span's own methods can reach them. */
  public boolean isDevice() {
    return form == Form.DEVICE;
  }

  /** Returns whether writes are refused. */
  public boolean isReadOnly() {
    return readOnly;
  }

  /** Returns whether the memory belongs to an arena that a program can close. */
  public boolean isCloseable() {
    return arenaUses != null;
  }

  /** Returns whether the memory's arena has been closed. */
  public boolean isFreed() {
    return arenaUses != null && !Objects.requireNonNull(scope).isAlive();
  }

  /** Returns the address of the first byte; for heap memory, its offset in bytes in the array. */
  public long address() {
    return start;
  }

  /** Returns the primitive array that holds the bytes, or null if there is none to be had. */
  public @Nullable Object array() {
    return form == Form.ARRAY ? heap : null;
  }

  /** Returns the lifetime of memory outside the heap, or null if it is not known. */
  public MemorySegment.@Nullable Scope scope() {
    return scope;
  }

  /**
   * Returns a new segment over the same bytes, valid while this span's memory is.
   *
   * @throws UnsupportedOperationException for a {@code boolean[]}, a typed buffer in the other byte
   *     order, and device memory
   */
  public MemorySegment segment() {
    checkAlive();
    MemorySegment slice = whole().asSlice(start, size);
    return readOnly ? slice.asReadOnly() : slice;
  }

  /** Returns whether some byte is in view of both spans. */
  @SuppressWarnings("ReferenceEquality") // arrays are the same memory only if identical
  public boolean overlaps(Span other) {
    if (isInAddressSpace()
        || other.isInAddressSpace()
        || (form == Form.ARRAY && other.form == Form.ARRAY)) {
      return isInAddressSpace() == other.isInAddressSpace()
          && array() == other.array()
          && Math.max(start, other.start) < Math.min(start + size, other.start + other.size);
    }
    return !(heap instanceof boolean[] || other.heap instanceof boolean[])
        && storage()
            .asSlice(start, size)
            .asOverlappingSlice(other.storage().asSlice(other.start, other.size))
            .isPresent();
  }

  /** Reads the byte at {@code offset}. */
  public byte getByte(long offset) {
    long at = locate(offset, Byte.BYTES);
    return isDirect() ? Raw.getByte(at) : staged(offset, Byte.BYTES).getByte(0);
  }

  /** Reads the four bytes at {@code offset}. */
  public int getInt(long offset) {
    return isPlain(offset, Integer.BYTES) ? Raw.getInt(start + offset) : getIntChecked(offset);
  }

  private int getIntChecked(long offset) {
    long at = locate(offset, Integer.BYTES);
    return isDirect() ? Raw.getInt(at) : staged(offset, Integer.BYTES).getInt(0);
  }

  /** Reads the eight bytes at {@code offset}. */
  public long getLong(long offset) {
    return isPlain(offset, Long.BYTES) ? Raw.getLong(start + offset) : getLongChecked(offset);
  }

  private long getLongChecked(long offset) {
    long at = locate(offset, Long.BYTES);
    return isDirect() ? Raw.getLong(at) : staged(offset, Long.BYTES).getLong(0);
  }

  /** Writes the byte at {@code offset}. */
  public Span putByte(long offset, byte value) {
    long at = locateForWrite(offset, Byte.BYTES);
    if (isDirect()) {
      Raw.putByte(at, value);
    } else {
      copy(staging().putByte(0, value), 0, this, offset, Byte.BYTES);
    }
    return this;
  }

  /** Writes the four bytes at {@code offset}. */
  public Span putInt(long offset, int value) {
    if (!isPlain(offset, Integer.BYTES)) {
      return putIntChecked(offset, value);
    }
    Raw.putInt(start + offset, value);
    return this;
  }

  private Span putIntChecked(long offset, int value) {
    long at = locateForWrite(offset, Integer.BYTES);
    if (isDirect()) {
      Raw.putInt(at, value);
    } else {
      copy(staging().putInt(0, value), 0, this, offset, Integer.BYTES);
    }
    return this;
  }

  /** Writes the eight bytes at {@code offset}. */
  public Span putLong(long offset, long value) {
    if (!isPlain(offset, Long.BYTES)) {
      return putLongChecked(offset, value);
    }
    Raw.putLong(start + offset, value);
    return this;
  }

  private Span putLongChecked(long offset, long value) {
    long at = locateForWrite(offset, Long.BYTES);
    if (isDirect()) {
      Raw.putLong(at, value);
    } else {
      copy(staging().putLong(0, value), 0, this, offset, Long.BYTES);
    }
    return this;
  }

  /**
   * Copies {@code length} bytes between any two kinds of memory.
   *
   * @throws IndexOutOfBoundsException if either range does not fit; nothing is copied
   * @throws IllegalArgumentException if {@code to} is read-only
   * @throws IllegalStateException if either memory has been freed or is confined to another thread,
   *     or a device's driver refuses
   */
  public static void copy(Span from, long fromOffset, Span to, long toOffset, long length) {
    long source = from.locate(fromOffset, length);
    long target = to.locateForWrite(toOffset, length);
    if (from.mayBeFreed() || to.mayBeFreed()) {
      copyRetained(from, source, to, target, length);
    } else {
      copyLocated(from, source, to, target, length);
    }
  }

  @Override
  public String toString() {
    return heap == null
        ? size
            + (isDevice() ? " bytes of device memory at 0x" : " bytes at 0x")
            + Long.toHexString(start)
        : size
            + " bytes of a "
            + (form == Form.SWAPPED
                ? "buffer in the other byte order"
                : heap.getClass().getSimpleName());
  }

  private static void copyRetained(Span from, long source, Span to, long target, long length) {
    // The spans are left unchanged, since threads may share one that they only copy from.
    ArenaUses first = from.arenaUses;
    ArenaUses second = to.arenaUses;
    from.acquire(first);
    try {
      to.acquire(second);
      try {
        copyLocated(from, source, to, target, length);
      } finally {
        to.giveUp(second);
      }
    } finally {
      from.giveUp(first);
    }
  }

  private static void copyLocated(Span from, long source, Span to, long target, long length) {
    try {
      if ((from.mayVanish || to.mayVanish) && from.hasSegment() && to.hasSegment()) {
        copyChecked(from.whole(), source, to.whole(), target, length); // never by the C library
      } else if (to.form == Form.NATIVE) {
        from.read(source, target, length);
      } else if (from.form == Form.NATIVE) {
        to.write(target, source, length);
      } else {
        copyStaged(from, source, to, target, length);
      }
    } finally {
      Reference.reachabilityFence(from);
      Reference.reachabilityFence(to);
    }
  }

  private Span wrapBuffer(Buffer buffer) {
    if (!buffer.isDirect() && buffer.hasArray()) {
      Object array = buffer.array();
      int shift = HeapArrays.shiftOf(array);
      return wrapArray(
          array, shift, (long) buffer.arrayOffset() << shift, (long) buffer.capacity() << shift);
    }
    BufferViews.View view = BufferViews.of(buffer);
    MemorySegment all = view.segment(buffer);
    if (view.isNative()) {
      pointAtScoped(Form.NATIVE, all);
    } else {
      wrapSegment(all);
    }
    // The host cannot have written a device's memory through the buffer, so its order says nothing.
    if (view.isSwapped() && form != Form.DEVICE) {
      heap = new SwappedElements(storage(), start, 1 << BufferViews.shiftOf(buffer));
      form = Form.SWAPPED;
    }
    return this;
  }

  private Span wrapSegment(MemorySegment segment) {
    long length = segment.byteSize();
    if (segment.isNative()) {
      return pointAtScoped(
          DeviceDetector.isDevice(segment.address()) ? Form.DEVICE : Form.NATIVE, segment);
    }
    Object array = segment.heapBase().orElse(null);
    return array == null
        ? point(Form.HIDDEN, segment, null, 0, length, segment.isReadOnly())
        : wrapArray(array, HeapArrays.shiftOf(array), segment.address(), length);
  }

  private Span pointAtScoped(Form where, MemorySegment segment) {
    MemorySegment.Scope lifetime = segment.scope();
    point(where, null, lifetime, segment.address(), segment.byteSize(), segment.isReadOnly());
    if (ArenaUses.isCloseable(lifetime)) {
      arenaUses = ArenaUses.of(lifetime);
    }
    return this;
  }

  private Span wrapArray(Object array, int shift, long offset, long length) {
    elementShift = shift;
    return point(Form.ARRAY, array, null, offset, length, false);
  }

  private Span point(
      Form form,
      @Nullable Object heap,
      MemorySegment.@Nullable Scope scope,
      long start,
      long size,
      boolean readOnly) {
    forgetArena();
    this.form = form;
    this.heap = heap;
    this.scope = scope;
    this.start = start;
    this.size = size;
    this.readOnly = readOnly;
    mayVanish = false;
    plain = form == Form.NATIVE && scope == null && !readOnly;
    return this;
  }

  private void forgetArena() {
    if (arenaUses != null) {
      release();
      arenaUses = null;
    }
  }

  private void acquire(@Nullable ArenaUses count) {
    try {
      if (count != null) {
        count.acquire(Objects.requireNonNull(scope));
      }
    } catch (WrongThreadException e) {
      throw new IllegalStateException(
          "the memory's arena is confined to another thread: " + this, e);
    } catch (IllegalStateException e) {
      checkAlive();
      throw e;
    }
  }

  private void giveUp(@Nullable ArenaUses count) {
    if (count != null) {
      count.release(Objects.requireNonNull(scope));
    }
  }

  private boolean mayBeFreed() {
    return arenaUses != null && !retained;
  }

  private boolean isDirect() {
    return form == Form.NATIVE && !mayBeFreed();
  }

  private boolean isInAddressSpace() {
    return scope != null || heap == null;
  }

  private boolean isPlain(long offset, int length) {
    return plain && offset >= 0 && offset <= size - length;
  }

  private long locate(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, size);
    checkAlive();
    return start + offset;
  }

  private long locateForWrite(long offset, long length) {
    if (readOnly) {
      throw new IllegalArgumentException("cannot write to read-only memory: " + this);
    }
    return locate(offset, length);
  }

  private void checkAlive() {
    if (isFreed()) {
      throw new IllegalStateException("the memory has been freed: " + this);
    }
  }

  private boolean isWholeElements(long at, long length) {
    return form == Form.ARRAY && ((at | length) & ((1 << elementShift) - 1)) == 0;
  }

  private void read(long at, long address, long length) {
    if (form == Form.NATIVE) {
      Raw.copyInBulk(at, address, length);
    } else if (isWholeElements(at, length)) {
      HeapArrays.read(heap(), index(at), index(length), address);
    } else if (form == Form.DEVICE) {
      MemoryKind.cuda().copyToHost(at, address, length);
    } else if (heap instanceof SwappedElements elements) {
      elements.copy(at, address, length, true);
    } else {
      copyChecked(whole(), at, Raw.ALL, address, length);
    }
  }

  private void write(long at, long address, long length) {
    if (isWholeElements(at, length)) {
      HeapArrays.write(heap(), index(at), index(length), address);
    } else if (form == Form.DEVICE) {
      MemoryKind.cuda().copyFromHost(address, at, length);
    } else if (heap instanceof SwappedElements elements) {
      elements.copy(at, address, length, false);
    } else {
      copyChecked(Raw.ALL, address, whole(), at, length);
    }
  }

  private static void copyChecked(
      MemorySegment from, long source, MemorySegment to, long target, long length) {
    MemorySegment.copy(from, source, to, target, length);
  }

  private static void copyStaged(Span from, long source, Span to, long target, long length) {
    if (from.isWholeElements(source, length)
        && to.isWholeElements(target, length)
        && from.heap().getClass() == to.heap().getClass()) {
      System.arraycopy(
          from.heap(), from.index(source), to.heap(), to.index(target), to.index(length));
      return;
    }
    long address = staging().start;
    boolean backwards = target > source; // the two may overlap
    for (long done = 0; done < length; done += STAGING_BYTES) {
      long piece = Math.min(STAGING_BYTES, length - done);
      long offset = backwards ? length - done - piece : done;
      from.read(source + offset, address, piece);
      to.write(target + offset, address, piece);
    }
  }

  private Span staged(long offset, int length) {
    Span staging = staging();
    copy(this, offset, staging, 0, length);
    return staging;
  }

  private static Span staging() {
    Span staging = STAGING.get();
    if (staging == null) {
      staging = of(Arena.ofAuto().allocate(STAGING_BYTES, Long.BYTES));
      STAGING.set(staging);
    }
    return staging;
  }

  private int index(long bytes) {
    return (int) (bytes >>> elementShift);
  }

  private Object heap() {
    return Objects.requireNonNull(heap);
  }

  private boolean hasSegment() {
    return form != Form.SWAPPED && form != Form.DEVICE && !(heap instanceof boolean[]);
  }

  private MemorySegment whole() {
    return switch (form) {
      case NATIVE -> Raw.ALL;
      case ARRAY -> HeapArrays.segmentOf(heap());
      case HIDDEN -> (MemorySegment) heap();
      case SWAPPED -> throw new UnsupportedOperationException("no segment can show " + this);
      case DEVICE -> throw new UnsupportedOperationException("the host cannot touch " + this);
    };
  }

  private MemorySegment storage() {
    return heap instanceof SwappedElements elements ? elements.memory() : whole();
  }
}
