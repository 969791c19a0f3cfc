package org.jbtl.btl.internal.rma;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Completion;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Atomics;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of an operation in messages. It verifies every range before it touches any, and
 * every key again before each later piece, since a key may be revoked in between.
 */
final class RmaService extends RmaExchange {
  private enum State {
    IDLE,
    WRITING,
    /** A native get is fetching the data of a write. */
    FETCHING,
    READING,
    ANSWERING
  }

  private static final AtomicOperation[] OPERATIONS = AtomicOperation.values();

  private final @Nullable Registration[] registrations = new Registration[Transfer.MAX_RANGES];
  private final long[] secrets = new long[Transfer.MAX_RANGES];
  private final Fetch fetch = new Fetch();
  private State state = State.IDLE;
  private boolean hasData;
  private long value;
  private int status;

  /** After a refusal, data and credits that the initiator had already sent are ignored. */
  private boolean ignoring;

  /** The completion of the native get that serves a write. */
  final class Fetch implements Completion {
    private boolean declined;

    /** Has the initiator send the data after all, since the transport will not fetch it. */
    void decline(Transfer get) {
      declined = true;
      channel.host.finish(get, null);
    }

    @Override
    public void onComplete(@Nullable BtlException failure) {
      if (endpoint.failure() == null) {
        state = State.WRITING;
        position = failure == null && !declined ? length : 0;
        onAdvance();
      }
    }
  }

  RmaService(RmaChannel channel, int entry) {
    super(channel, entry);
  }

  void onEagerWrite(Span request) {
    answerWrite(write(request));
  }

  /** Applies an inject, which has no answer. */
  void onInject(Span request) {
    boolean written = write(request);
    forgetMemory();
    if (!written) {
      endpoint.counters().increment(RmaCounters.REFUSED);
      channel.injectRefused = true;
    } else if (hasData) {
      channel.host.deliverData(endpoint, value);
    }
  }

  void onLongWrite(Span request) {
    if (!open(request, Access.WRITE)) {
      refuse();
      return;
    }
    takeCredit(request.getLong(RmaWire.ARGUMENT));
    state = State.WRITING;
    onAdvance();
  }

  void onWriteByRead(Span request) {
    if (!open(request, Access.WRITE)) {
      refuse();
      return;
    }
    int keysAt = RmaWire.range(rangeCount);
    checkKeys(request, keysAt);
    Transfer get = endpoint.newTransfer();
    if (get == null) {
      // Waiting could deadlock: every transfer here may be a write that waits for the peer's.
      state = State.WRITING;
      onAdvance();
      return;
    }
    for (int i = 0; i < rangeCount; i++) {
      get.addLocal(ranges[i]);
    }
    for (long at = keysAt; at < request.size(); at += RemoteKey.BYTES) {
      RemoteKey key = channel.protocols.key.readFrom(request, at);
      get.addRemote(key, 0, key.length());
    }
    state = State.FETCHING;
    fetch.declined = false;
    get.get(fetch);
  }

  void onRead(Span request) {
    if (!open(request, Access.READ)) {
      refuse();
    } else if (length == 0) {
      answer(RmaWire.ACCEPTED, 0);
    } else {
      takeCredit(request.getLong(RmaWire.ARGUMENT));
      state = State.READING;
      channel.wake(this);
    }
  }

  void onAtomic(Span request) {
    if (!open(request, Access.READ_WRITE)) {
      refuse();
      return;
    }
    int operation = request.getInt(RmaWire.DETAIL) >>> RmaWire.OPERATION_SHIFT;
    RmaWire.expect(
        rangeCount == 1 && (length == 4 || length == 8) && operation < OPERATIONS.length,
        "a malformed atomic operation");
    if ((ranges[0].address() & (length - 1)) != 0) {
      refuse();
      return;
    }
    long expected = request.getLong(RmaWire.ARGUMENT);
    long earlier;
    try {
      earlier = Atomics.apply(OPERATIONS[operation], ranges[0], value, expected);
    } catch (RuntimeException deviceRefused) {
      refuse();
      return;
    }
    answer(RmaWire.ACCEPTED, earlier);
  }

  void onFlush() {
    expectIdle();
    answer(channel.injectRefused ? RmaWire.REFUSED : RmaWire.ACCEPTED, 0);
    channel.injectRefused = false;
  }

  void onCredit(long granted) {
    if (!ignoring) {
      RmaWire.expect(state == State.READING, "a credit for no read");
      takeCredit(granted);
      channel.wake(this);
    }
  }

  void onCancel() {
    if (!ignoring) {
      RmaWire.expect(state == State.WRITING, "a cancellation of no write");
      answer(RmaWire.REFUSED, 0);
    }
  }

  @Override
  Step step() {
    if (state == State.READING) {
      Step step = isStillOpen() ? stream(RmaWire.READ_DATA) : Step.RESTING;
      if (position == length) {
        forgetMemory();
        state = State.IDLE;
        return Step.RESTING;
      }
      if (isStillOpen()) {
        return step;
      }
      endpoint.counters().increment(RmaCounters.REFUSED);
      prepareAnswer(RmaWire.REFUSED, 0);
    }
    if (state == State.WRITING) {
      return grantCredit(RmaWire.WRITE_CREDIT);
    }
    if (state == State.ANSWERING) {
      if (!channel.sendHeader(RmaWire.DONE, entry, status, value)) {
        return Step.BLOCKED;
      }
      state = State.IDLE;
    }
    return Step.RESTING;
  }

  @Override
  boolean isReceiving() {
    return state == State.WRITING && isStillOpen();
  }

  @Override
  void onData(Span message) {
    if (ignoring) {
      return;
    }
    RmaWire.expect(state == State.WRITING, "data for no write");
    if (isStillOpen()) {
      receive(message);
    } else {
      refuse();
    }
  }

  @Override
  void onAdvance() {
    if (!isStillOpen()) {
      refuse();
    } else if (position == length) {
      answerWrite(true);
    } else if (owesCredit()) {
      channel.wake(this);
    }
  }

  @Override
  @Nullable Registration registration(int range) {
    return registrations[range];
  }

  /** Takes a request's ranges, and returns whether all of them are allowed. */
  private boolean open(Span request, Access needed) {
    expectIdle();
    int detail = request.getInt(RmaWire.DETAIL);
    int count = detail & RmaWire.COUNT_MASK;
    RmaWire.expect(
        count >= 1 && count <= Transfer.MAX_RANGES && request.size() >= RmaWire.range(count),
        "a request without room for its ranges");
    hasData = (detail & RmaWire.HAS_DATA) != 0;
    value = request.getLong(RmaWire.VALUE);
    for (int i = 0; i < count; i++) {
      int at = RmaWire.range(i);
      int slot = request.getInt(at + RmaWire.KEY_SLOT);
      long secret = request.getLong(at + RmaWire.KEY_SECRET);
      long offset = request.getLong(at + RmaWire.OFFSET);
      long size = request.getLong(at + RmaWire.LENGTH);
      Registration registration = channel.host.verify(slot, secret, offset, size, needed);
      if (registration == null) {
        return false;
      }
      registrations[i] = registration;
      secrets[i] = secret;
      addRange(registration.memory(), offset, size);
    }
    return true;
  }

  private boolean isStillOpen() {
    for (int i = 0; i < rangeCount; i++) {
      Registration registration = registrations[i];
      if (registration == null
          || !channel.host.isOpen(registration)
          || registration.key().secret() != secrets[i]) {
        return false;
      }
    }
    return memoryFailure == null;
  }

  private boolean write(Span request) {
    if (!open(request, Access.WRITE)) {
      return false;
    }
    int dataAt = RmaWire.range(rangeCount);
    RmaWire.expect(request.size() - dataAt == length, "a write whose data and ranges differ");
    return copy(request, dataAt, length, false);
  }

  private void checkKeys(Span request, int keysAt) {
    long bytes = request.size() - keysAt;
    RmaWire.expect(
        bytes > 0 && bytes % RemoteKey.BYTES == 0 && bytes / RemoteKey.BYTES <= Transfer.MAX_RANGES,
        "a write with a malformed list of keys");
    long left = length;
    for (long at = keysAt; at < request.size(); at += RemoteKey.BYTES) {
      long size = channel.protocols.key.readFrom(request, at).length();
      RmaWire.expect(size > 0 && size <= left, "a write whose keys exceed its ranges");
      left -= size;
    }
    RmaWire.expect(left == 0, "a write whose ranges exceed its keys");
  }

  private void expectIdle() {
    RmaWire.expect(state == State.IDLE, "a request under an entry that is in use");
    ignoring = false;
  }

  private void answerWrite(boolean written) {
    if (!written) {
      refuse();
      return;
    }
    long data = value;
    answer(RmaWire.ACCEPTED, 0); // first, since the handler may throw
    if (hasData) {
      channel.host.deliverData(endpoint, data);
    }
  }

  private void refuse() {
    endpoint.counters().increment(RmaCounters.REFUSED);
    answer(RmaWire.REFUSED, 0);
  }

  private void answer(int reason, long word) {
    prepareAnswer(reason, word);
    channel.wake(this);
  }

  private void prepareAnswer(int reason, long word) {
    forgetMemory();
    status = reason;
    value = word;
    ignoring = reason == RmaWire.REFUSED;
    state = State.ANSWERING;
  }

  private void forgetMemory() {
    for (int i = 0; i < rangeCount; i++) {
      registrations[i] = null;
    }
    clearRanges();
  }
}
