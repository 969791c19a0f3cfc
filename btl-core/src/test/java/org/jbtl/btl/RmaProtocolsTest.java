package org.jbtl.btl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.jbtl.btl.WireModule.direct;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.internal.rma.RmaWire;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a link that can be stepped shows; the contract suite has the rest. */
class RmaProtocolsTest {
  private static final int LONG = 20_000;

  private final Result result = new Result();
  private WireModule initiator;
  private WireModule target;

  private void open(Job job, Capability... capabilities) {
    initiator = WireModule.pair(job, capabilities);
    target = initiator.other;
  }

  private RemoteKey expose(Span memory) {
    return target.register(memory, Access.READ_WRITE).key();
  }

  private long count(String name) {
    return initiator.link.counters().get(name);
  }

  @AfterEach
  void bothSidesStillWork() {
    Result again = new Result();
    Span memory = direct(LONG);
    initiator.link.put(direct(LONG).putLong(LONG - 8, 42), expose(memory), 0, again);
    initiator.settle();
    again.assertSucceeded();
    assertThat(memory.getLong(LONG - 8)).isEqualTo(42);
    initiator.closeBoth();
  }

  @ParameterizedTest
  @CsvSource({
    "64k, true, 200, rma_eager_write", "64k, true, 201, rma_long_write",
    "64k, false, 240, rma_short_read", "64k, false, 241, rma_long_read",
    "32, true, 32, rma_eager_write", "32, true, 33, rma_long_write",
    "32, false, 32, rma_short_read", "32, false, 33, rma_long_read"
  })
  void anExactFitIsEager(String limit, boolean put, int length, String counter) {
    open(WireModule.jobWith("rma_eager_limit", limit));
    start(put, direct(length), expose(direct(length)));
    initiator.settle();
    result.assertSucceeded();
    assertThat(count(counter)).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noMoreThanTheWindowIsOnItsWay(boolean put) {
    open(WireModule.jobWith("rma_window", "1000"));
    start(put, direct(LONG), expose(direct(LONG)));
    WireModule sender = put ? initiator : target;
    for (int i = 0; i < 50; i++) {
      sender.progress();
    }
    long data =
        sender.other.inbox.stream()
            .filter(message -> message.tag() != RmaWire.LONG_WRITE)
            .mapToLong(message -> message.bytes().size() - RmaWire.HEADER)
            .sum();
    assertThat(data).isEqualTo(1000);
    initiator.settle();
    result.assertSucceeded();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void revokingAKeyEndsATransferUnderWay(boolean put) {
    open(WireModule.jobWith("rma_window", "2k"), Capability.SEND_IN_PLACE);
    Span local = direct(LONG).putLong(0, put ? 1 : 0).putLong(LONG - 8, put ? 2 : 0);
    Span remote = direct(LONG).putLong(0, put ? 0 : 1).putLong(LONG - 8, put ? 0 : 2);
    Registration registration = target.register(remote, Access.READ_WRITE);
    start(put, local, registration.key());
    target.progress();
    target.progress();
    registration.close();
    target.register(remote, Access.READ_WRITE, registration); // a new key in the same slot
    initiator.settle();
    result.assertFailed(Reason.ACCESS, "revoked");
    assertThat((put ? remote : local).getLong(0)).isOne();
    assertThat((put ? remote : local).getLong(LONG - 8)).isZero();
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void memoryCannotBeFreedUnderWay(boolean put, boolean local) {
    open(WireModule.jobWith("rma_window", "2k"));
    Arena arena = Arena.ofConfined();
    Span inUse = Span.of(arena.allocate(LONG));
    Registration registration = target.register(local ? direct(LONG) : inUse, Access.READ_WRITE);
    start(put, local ? inUse : direct(LONG), registration.key());
    target.progress();
    assertThatIllegalStateException().isThrownBy(arena::close);
    initiator.settle();
    result.assertSucceeded();
    registration.close();
    arena.close();
  }

  @Test
  void aTargetWithoutATransferHasTheDataSent() {
    open(WireModule.jobWith("free_list_max", "1", "rma_write_by_read_size", "1k"), Capability.GET);
    Transfer held = target.link.newTransfer();
    start(true, direct(LONG), expose(direct(LONG)));
    initiator.settle();
    held.free();
    result.assertSucceeded();
    assertThat(count("rma_write_by_read_fallback")).isOne();
    assertThat(count("rma_write_by_read")).isZero();
  }

  @Test
  void longDataMovesWhileTheProgramHoldsEveryFragment() {
    open(WireModule.jobWith("free_list_max", "1"), Capability.SEND_IN_PLACE);
    List<Fragment> held = List.of(initiator.allocate(1), initiator.allocate(1));
    start(true, direct(LONG), expose(direct(LONG)));
    initiator.settle();
    held.forEach(Fragment::free);
    result.assertSucceeded();
  }

  @Test
  void requestsBeyondTheLimitWaitTheirTurnInOrder() {
    open(WireModule.jobWith("rma_max_pending", "2"));
    RemoteKey key = expose(direct(8));
    List<Span> fetched = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      fetched.add(direct(8));
      Transfer add = initiator.link.newTransfer().addLocal(fetched.getLast()).addRemote(key, 0, 8);
      add.atomic(AtomicOperation.FETCH_ADD, 1, 0, result);
    }
    initiator.progress();
    assertThat(target.inbox).hasSize(2);
    initiator.settle();
    assertThat(fetched).extracting(word -> word.getLong(0)).isSorted().doesNotHaveDuplicates();
    assertThat(result.calls).isEqualTo(10);
  }

  @Test
  void aFlushAfterNoInjectSendsNothing() {
    open(WireModule.jobWith());
    assertThat(initiator.link.flush(result)).isTrue();
    assertThat(result.calls).isZero();
    initiator.progress();
    result.assertSucceeded();
    assertThat(target.inbox).isEmpty();
  }

  @Test
  void aFlushUnderBackPressureTakesNothing() {
    open(WireModule.jobWith());
    initiator.room = 1;
    assertThat(initiator.link.inject(direct(8), expose(direct(8)), 0)).isTrue();
    assertThat(initiator.link.flush(result)).isFalse();
    initiator.settle();
    assertThat(initiator.link.flush(result)).isTrue();
    initiator.settle();
    result.assertSucceeded();
  }

  private void start(boolean put, Span local, RemoteKey key) {
    assertThat(
            put
                ? initiator.link.put(local, key, 0, result)
                : initiator.link.get(local, key, 0, result))
        .isTrue();
  }
}
