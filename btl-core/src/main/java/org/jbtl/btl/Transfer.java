package org.jbtl.btl;

import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jbtl.btl.internal.rma.RmaCounters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * One put, get or atomic operation: the RDMA class of fragment. Take one from {@link
 * Endpoint#newTransfer()}, add local and remote ranges of equal total length, and start it. The
 * ranges on each side are read as one stream, so the two sides may be cut differently.
 *
 * <p>The caller owns it until it is started or freed. Spans and keys are copied as they are added;
 * the local memory stays in use until the completion runs. Transfers are not ordered against each
 * other or against messages. Only the thread that drives the module may use one.
 */
public final class Transfer extends Descriptor {
  /** The most ranges on each side. */
  public static final int MAX_RANGES = 4;

  /** What a transfer does. */
  public enum Kind {
    /** Writes the local ranges to the remote ones. */
    PUT(Access.WRITE),
    /** Reads the remote ranges into the local ones. */
    GET(Access.READ),
    /** Changes one remote word and fetches its earlier value into the local range. */
    ATOMIC(Access.READ_WRITE);

    private final Access access;

    Kind(Access access) {
      this.access = access;
    }

    /** Returns the rights that it needs at the target. */
    public Access access() {
      return access;
    }
  }

  private final Span[] locals = new Span[MAX_RANGES];
  private final RemoteKey[] keys = new RemoteKey[MAX_RANGES];
  private final long[] offsets = new long[MAX_RANGES];
  private final long[] lengths = new long[MAX_RANGES];
  private final Convertor scattered = new Convertor();
  private @Nullable Fragment staging;
  private int localCount;
  private int remoteCount;
  private long localLength;
  private long remoteLength;
  private Kind kind = Kind.PUT;
  private boolean hasData;
  private boolean completesLocally;
  private long data;
  private AtomicOperation operation = AtomicOperation.FETCH_ADD;
  private long operand;
  private long expected;

  /** Marks a flush that has only the operations before it to wait for. */
  boolean awaitsOlder;

  Transfer(FreeList<Transfer> home) {
    super(home);
    for (int i = 0; i < MAX_RANGES; i++) {
      locals[i] = new Span();
      keys[i] = new RemoteKey();
    }
  }

  /** Appends all of {@code memory} to the local side. */
  public Transfer addLocal(Span memory) {
    return addLocal(memory, 0, memory.size());
  }

  /** Appends part of {@code memory} to the local side. */
  public Transfer addLocal(Span memory, long offset, long length) {
    checkRoom(localCount);
    locals[localCount].wrap(memory, offset, length);
    localCount++;
    localLength += length;
    return this;
  }

  /**
   * Appends a range to the remote side; {@code offset} counts from the start of the key's memory.
   */
  public Transfer addRemote(RemoteKey key, long offset, long length) {
    checkRoom(remoteCount);
    if (length < 0) {
      throw new IllegalArgumentException("length is negative: " + length);
    }
    remoteLength = Math.addExact(remoteLength, length);
    keys[remoteCount].set(key);
    offsets[remoteCount] = offset;
    lengths[remoteCount++] = length;
    return this;
  }

  /** Makes a put pass {@code value} to the target's {@link RemoteDataHandler}. */
  public Transfer withData(long value) {
    require(State.HELD, "change");
    hasData = true;
    data = value;
    return this;
  }

  /**
   * As {@link #withData}, for a put of whose arrival only the target need know. It may complete as
   * soon as its local ranges can be reused, and a flush does not cover it.
   */
  public Transfer withDataUnconfirmed(long value) {
    withData(value).completesLocally = true;
    return this;
  }

  /** Starts a put. Its completion means that the target can see the data. */
  public void put(Completion done) {
    start(Kind.PUT, done);
  }

  /** Starts a get. */
  public void get(Completion done) {
    start(Kind.GET, done);
  }

  /**
   * Starts an atomic operation on the one remote range, a word of 4 or 8 bytes that is aligned to
   * its size. It is atomic against other atomic operations on that word, from any peer.
   *
   * @param expectedValue what {@code COMPARE_AND_SWAP} compares with; otherwise ignored
   */
  public void atomic(AtomicOperation what, long value, long expectedValue, Completion done) {
    if (localCount != 1 || remoteCount != 1 || (remoteLength != 4 && remoteLength != 8)) {
      throw misuse("an atomic operation needs one range of 4 or 8 bytes on each side");
    }
    operation = what;
    operand = value;
    expected = expectedValue;
    start(Kind.ATOMIC, done);
  }

  /** Returns a transfer that will not be started. Freeing it twice is an error. */
  public void free() {
    require(State.HELD, "free");
    home.recycle(this);
  }

  /** Returns the peer's endpoint. */
  public Endpoint endpoint() {
    return Objects.requireNonNull(endpoint);
  }

  /** Returns what it was started as. */
  public Kind kind() {
    return kind;
  }

  /** Returns the total length of the local ranges. */
  public long length() {
    return localLength;
  }

  /** Returns the number of local ranges. */
  public int localCount() {
    return localCount;
  }

  /** Returns a local range. The span belongs to this transfer. */
  public Span local(int index) {
    return locals[Objects.checkIndex(index, localCount)];
  }

  /** Returns the number of remote ranges. */
  public int remoteCount() {
    return remoteCount;
  }

  /** Returns the key of a remote range. It belongs to this transfer. */
  public RemoteKey key(int index) {
    return keys[Objects.checkIndex(index, remoteCount)];
  }

  /** Returns where a remote range starts within its key's memory. */
  public long remoteOffset(int index) {
    return offsets[Objects.checkIndex(index, remoteCount)];
  }

  /** Returns the length of a remote range. */
  public long remoteLength(int index) {
    return lengths[Objects.checkIndex(index, remoteCount)];
  }

  /** Returns whether {@link #withData} was called. */
  public boolean hasData() {
    return hasData;
  }

  /** Returns whether {@link #withDataUnconfirmed} was called. */
  public boolean completesLocally() {
    return completesLocally;
  }

  /** Returns what {@link #withData} was given. */
  public long data() {
    return data;
  }

  /** Returns an atomic transfer's operation. */
  public AtomicOperation operation() {
    return operation;
  }

  /** Returns an atomic transfer's operand. */
  public long operand() {
    return operand;
  }

  /** Returns the value that a compare-and-swap expects. */
  public long expected() {
    return expected;
  }

  /**
   * For transports: reports the end of a native transfer. If it {@link #hasData()}, the core then
   * tells the target; a transport that has carried the data itself calls {@link #dataCarried}
   * first.
   */
  public void complete(@Nullable BtlException failure) {
    require(State.STARTED, "complete");
    if (failure == null) {
      endpoint().counters().increment(RmaCounters.nativeForm(kind));
      if (kind == Kind.PUT) {
        VarHandle.fullFence(); // stores to mapped memory may otherwise wait behind later loads
      }
    }
    if (failure == null && hasData) {
      endpoint().rma().announce(this);
    } else {
      finish(failure);
    }
  }

  /** For transports: notes that the completion data needs no message of its own. */
  public void dataCarried() {
    hasData = false;
  }

  /** Makes {@code packed} the local side; a get is then unpacked through {@code destination}. */
  void stage(Fragment packed, @Nullable Convertor destination) {
    staging = packed;
    addLocal(packed.data());
    if (destination != null) {
      scattered.prepareLike(destination);
    }
  }

  @Override
  @Nullable BtlException land() {
    if (staging != null && kind == Kind.GET && scattered.size() > 0) {
      try {
        scattered.unpack(staging.data(), 0, staging.length());
      } catch (IllegalStateException
          | IllegalArgumentException e) { // read-only, or a device that refused
        return endpoint().error(BtlException.Reason.ACCESS, "cannot unpack: " + e.getMessage(), e);
      }
    }
    return null;
  }

  @Override
  void retain() {
    for (int i = 0; i < localCount; i++) {
      locals[i].retain();
    }
    scattered.memory().retain();
  }

  @Override
  void reset() {
    for (int i = 0; i < localCount; i++) {
      locals[i].clear();
    }
    if (staging != null) {
      staging.free();
      staging = null;
      scattered.clear();
    }
    localCount = 0;
    remoteCount = 0;
    localLength = 0;
    remoteLength = 0;
    hasData = false;
    completesLocally = false;
    awaitsOlder = false;
  }

  private void start(Kind what, Completion done) {
    require(State.HELD, "start");
    if (remoteCount == 0 || localLength != remoteLength) {
      throw misuse(
          "the local side has "
              + localLength
              + " bytes and the remote side "
              + remoteLength
              + " in "
              + remoteCount
              + " ranges");
    }
    if (what != Kind.PUT) {
      if (hasData) {
        throw misuse("only a put can carry completion data");
      }
      for (int i = 0; i < localCount; i++) {
        if (locals[i].isReadOnly()) {
          throw misuse("cannot fetch into read-only memory");
        }
      }
    }
    kind = what;
    endpoint().start(this, done);
  }

  private void checkRoom(int count) {
    require(State.HELD, "change");
    if (count == MAX_RANGES) {
      throw new IllegalArgumentException("a transfer has at most " + MAX_RANGES + " ranges a side");
    }
  }

  /** A start that is refused gives the transfer back, so that the caller need not. */
  private IllegalArgumentException misuse(String message) {
    free();
    return new IllegalArgumentException(message);
  }
}
