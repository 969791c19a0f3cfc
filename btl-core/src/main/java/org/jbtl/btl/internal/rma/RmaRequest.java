package org.jbtl.btl.internal.rma;

import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Counter;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.internal.Atomics;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The initiator's side of an operation in messages: it chooses the protocol and drives it. */
final class RmaRequest extends RmaExchange {
  private enum State {
    IDLE,
    UNSENT,
    /** An eager write, an atomic operation or a cancelled write has only its answer to come. */
    ASKED,
    FLUSHING,
    /** The target has been asked to read. */
    OFFERED,
    WRITING,
    READING,
    /** The outcome is known, but the transport may still hold the memory. */
    ENDING
  }

  private final Registration[] sources = new Registration[Transfer.MAX_RANGES];
  private int sourceCount;
  private State state = State.IDLE;
  private int tag;
  private @Nullable Transfer transfer;
  private @Nullable BtlException outcome;

  RmaRequest(RmaChannel channel, int entry) {
    super(channel, entry);
    for (int i = 0; i < sources.length; i++) {
      sources[i] = new Registration();
    }
  }

  void begin(Transfer started) {
    transfer = started;
    state = State.UNSENT;
    for (int i = 0; i < started.localCount(); i++) {
      addRange(started.local(i), 0, started.local(i).size());
    }
    if (started.kind() == Transfer.Kind.PUT) {
      tag = chooseWrite(RmaWire.range(started.remoteCount()));
    } else if (started.kind() == Transfer.Kind.GET) {
      tag = RmaWire.READ;
      boolean isShort = length <= channel.protocols.shortReadLimit;
      credit = isShort ? length : firstCredit();
      count(isShort ? RmaCounters.SHORT_READ : RmaCounters.LONG_READ);
    } else {
      tag = RmaWire.ATOMIC;
      count(RmaCounters.ATOMIC);
    }
  }

  /** Awaits the answer to a flush that has been sent. */
  void beginFlush(Transfer flush) {
    transfer = flush;
    state = State.FLUSHING;
  }

  @Override
  Step step() {
    if (state == State.UNSENT && !sendRequest()) {
      return Step.BLOCKED;
    }
    if (state == State.WRITING) {
      Step step = stream(RmaWire.WRITE_DATA);
      return memoryFailure == null ? step : cancel();
    }
    if (state == State.READING) {
      return grantCredit(RmaWire.READ_CREDIT);
    }
    finishIfEnded();
    return Step.RESTING;
  }

  void onCredit(long granted) {
    if (state == State.OFFERED) {
      closeSources();
      count(RmaCounters.WRITE_BY_READ_FALLBACK);
      count(RmaCounters.LONG_WRITE);
      tag = RmaWire.LONG_WRITE;
      state = State.WRITING;
    }
    boolean cancelled = state == State.ASKED && tag == RmaWire.LONG_WRITE;
    RmaWire.expect(state == State.WRITING || cancelled, "a credit for no write");
    takeCredit(granted);
    channel.wake(this);
  }

  void onDone(int status, long word) {
    RmaWire.expect(
        state != State.IDLE && state != State.UNSENT && state != State.ENDING,
        "an answer to no request");
    if (state == State.FLUSHING) {
      String what = "the target refused an inject since the last flush";
      channel.awaitOlder(transfer(), status == RmaWire.ACCEPTED ? null : refusal(what));
      release();
    } else if (status != RmaWire.ACCEPTED) {
      end(
          refusal(
              "the target refused a "
                  + transfer().kind()
                  + " of "
                  + length
                  + " bytes: the key is unknown or revoked, or does not allow that range, access"
                  + " or alignment"));
    } else {
      onAccepted(word);
    }
  }

  @Override
  boolean isReceiving() {
    return state == State.READING;
  }

  @Override
  void onData(Span message) {
    RmaWire.expect(state == State.READING, "data for no read");
    receive(message);
  }

  @Override
  void onAdvance() {
    if (position == length) {
      end(null);
    } else if (owesCredit()) {
      channel.wake(this);
    }
  }

  @Override
  @Nullable Registration registration(int range) {
    return null;
  }

  void closeSources() {
    for (; sourceCount > 0; sourceCount--) {
      sources[sourceCount - 1].close();
    }
  }

  private int chooseWrite(int requestLength) {
    RmaProtocols protocols = channel.protocols;
    Limits limits = endpoint.module().limits();
    if (length <= Math.min(protocols.eagerLimit, limits.inline() - requestLength)) {
      count(RmaCounters.EAGER_WRITE);
      return RmaWire.EAGER_WRITE;
    }
    if (length >= protocols.writeByReadThreshold
        && requestLength + rangeCount * RemoteKey.BYTES <= limits.maxSend()) {
      if (exposeSources()) {
        return RmaWire.WRITE_BY_READ;
      }
      closeSources();
      count(RmaCounters.WRITE_BY_READ_FALLBACK);
    }
    count(RmaCounters.LONG_WRITE);
    credit = firstCredit();
    return RmaWire.LONG_WRITE;
  }

  private boolean exposeSources() {
    for (int i = 0; i < rangeCount; i++) {
      if (ranges[i].size() > 0) {
        Registration source = sources[sourceCount++];
        if (!endpoint.module().register(ranges[i], Access.READ, source).key().isExposed()) {
          return false;
        }
      }
    }
    return true;
  }

  @SuppressWarnings("EnumOrdinal") // the protocol version covers the order
  private boolean sendRequest() {
    Transfer started = transfer();
    int count = started.remoteCount();
    int end = RmaWire.range(count);
    int tail = tag == RmaWire.EAGER_WRITE ? (int) length : sourceCount * RemoteKey.BYTES;
    Span room = channel.claim(tag, end + tail);
    if (room == null) {
      return false;
    }
    if (tag == RmaWire.ATOMIC) {
      int detail = count | started.operation().ordinal() << RmaWire.OPERATION_SHIFT;
      RmaWire.putHeader(room, entry, detail, started.operand());
      room.putLong(RmaWire.ARGUMENT, started.expected());
    } else {
      int detail = started.hasData() ? count | RmaWire.HAS_DATA : count;
      RmaWire.putHeader(room, entry, detail, started.hasData() ? started.data() : 0);
      room.putLong(RmaWire.ARGUMENT, credit);
    }
    for (int i = 0; i < count; i++) {
      RmaWire.putRange(room, i, started.key(i), started.remoteOffset(i), started.remoteLength(i));
    }
    for (int i = 0; i < sourceCount; i++) {
      sources[i].key().writeTo(room, end + (long) i * RemoteKey.BYTES);
    }
    if (tag == RmaWire.EAGER_WRITE && !copy(room, end, length, true)) {
      endpoint.abandon();
      end(null);
      return true;
    }
    endpoint.commit();
    state =
        switch (tag) {
          case RmaWire.LONG_WRITE -> State.WRITING;
          case RmaWire.WRITE_BY_READ -> State.OFFERED;
          case RmaWire.READ -> State.READING;
          default -> State.ASKED;
        };
    return true;
  }

  private Step cancel() {
    if (!channel.sendHeader(RmaWire.CANCEL, entry, 0, 0)) {
      return Step.BLOCKED;
    }
    state = State.ASKED;
    return Step.RESTING;
  }

  private void onAccepted(long word) {
    boolean streamed = tag == RmaWire.LONG_WRITE || tag == RmaWire.READ;
    RmaWire.expect(!streamed || position == length, "success before all of the data");
    if (tag == RmaWire.WRITE_BY_READ) {
      count(RmaCounters.WRITE_BY_READ);
    } else if (tag == RmaWire.ATOMIC) {
      storeFetched(word);
    }
    end(null);
  }

  private void storeFetched(long word) {
    try {
      Atomics.storeFetched(ranges[0], word);
    } catch (RuntimeException e) { // a device that refused
      memoryFailure = e;
    }
  }

  private void end(@Nullable BtlException failure) {
    outcome =
        memoryFailure == null
            ? failure
            : endpoint.error(
                Reason.ACCESS,
                "cannot use the local memory: " + memoryFailure.getMessage(),
                memoryFailure);
    state = State.ENDING;
    finishIfEnded();
  }

  private void finishIfEnded() {
    if (state == State.ENDING && lent == 0) {
      channel.host.finish(transfer(), outcome);
      release();
    }
  }

  private void release() {
    closeSources();
    clearRanges();
    transfer = null;
    outcome = null;
    state = State.IDLE;
    channel.recycle(this);
  }

  private BtlException refusal(String what) {
    return endpoint.error(Reason.ACCESS, what, null);
  }

  private long firstCredit() {
    return Math.min(length, channel.protocols.window);
  }

  private void count(Counter counter) {
    endpoint.counters().increment(counter);
  }

  private Transfer transfer() {
    return Objects.requireNonNull(transfer);
  }
}
