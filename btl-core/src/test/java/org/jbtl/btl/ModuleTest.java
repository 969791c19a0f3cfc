package org.jbtl.btl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jbtl.btl.WireModule.direct;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

class ModuleTest {
  private final WireModule module =
      WireModule.pair(
          WireModule.jobWith("free_list_num", "2", "free_list_inc", "2", "free_list_max", "5"));

  @Test
  void freeListsGrowToTheirMaximumAndEagerFragmentsSpillOver() {
    List<Fragment> taken = new ArrayList<>();
    for (Fragment next = module.allocate(10); next != null; next = module.allocate(10)) {
      next.data().putInt(0, taken.size());
      taken.add(next);
    }
    assertThat(taken).hasSize(10).extracting(each -> each.data().getInt(0)).doesNotHaveDuplicates();
    taken.removeFirst().free();
    assertThat(module.allocate(1024)).as("an eager fragment is too small").isNull();
    taken.removeLast().free();
    taken.add(module.allocate(1024));
    taken.forEach(Fragment::free);
    module.closeBoth();
  }

  @Test
  void aDoubleReturnIsCaught() {
    Fragment fragment = module.allocate(1);
    fragment.free();
    assertThatIllegalStateException()
        .isThrownBy(fragment::free)
        .withMessageContaining("has been returned");
    Fragment sent = module.allocate(1);
    module.link.send(1, sent, Completion.NONE);
    assertThatIllegalStateException().isThrownBy(sent::free);
    assertThatIllegalStateException().isThrownBy(() -> module.link.send(1, sent, Completion.NONE));
    Transfer transfer = module.link.newTransfer();
    transfer.free();
    assertThatIllegalStateException().isThrownBy(transfer::free);
    module.closeBoth();
  }

  @Test
  void leaksAreReportedAfterEverythingIsReleased() {
    module.allocate(1);
    module.allocate(1000);
    module.link.newTransfer();
    assertThatIllegalStateException()
        .isThrownBy(module::close)
        .withMessageContaining("1 eager fragment(s) and 1 maximum fragment(s) and 1 transfer(s)");
    assertThat(module.released).isTrue();
  }

  @Test
  void aMalformedTransferIsRefusedAndReturned() {
    RemoteKey key = module.other.register(direct(64), Access.READ_WRITE).key();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> transfer(direct(8), key, 9).put(Completion.NONE))
        .withMessageContaining("8 bytes and the remote side 9");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> transfer(direct(3), key, 3).atomic(AtomicOperation.SWAP, 0, 0, Completion.NONE));
    Span readOnly = Span.of(ByteBuffer.allocateDirect(8).asReadOnlyBuffer());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> transfer(readOnly, key, 8).get(Completion.NONE));
    assertThatIllegalArgumentException().isThrownBy(() -> module.register(readOnly, Access.WRITE));
    module.closeBoth();
  }

  @Test
  void aPreparationThatFailsLeaksNothing() {
    Convertor strided = new Convertor();
    try (Arena arena = Arena.ofConfined()) {
      strided.prepare(arena.allocate(64), 0, Layout.strided(4, 8, 16), 1, 0);
    }
    assertThatIllegalStateException().isThrownBy(() -> module.prepareSource(strided, 4, 32));
    assertThatIllegalStateException().isThrownBy(() -> module.link.prepareSource(strided, 32));
    module.closeBoth();
  }

  @Test
  void aTransferWithinTheRankCompletesIfItsMemoryIsFreed() {
    Span freed;
    try (Arena arena = Arena.ofConfined()) {
      freed = Span.of(arena.allocate(8));
    }
    try (Btl btl = Btl.open(Ranks.alone(), Parameters.defaults())) {
      Endpoint self = btl.endpoint(0);
      RemoteKey good = self.module().register(direct(8), Access.READ_WRITE).key();
      assertThatIllegalStateException()
          .isThrownBy(() -> self.module().register(freed, Access.READ_WRITE))
          .withMessageContaining("freed");
      Result put = new Result();
      Result get = new Result();
      Result flush = new Result();
      self.put(freed, good, 0, put);
      self.get(freed, good, 0, get);
      self.flush(flush);
      btl.progress();
      put.assertFailed(Reason.ACCESS, "freed");
      get.assertFailed(Reason.ACCESS, "freed");
      flush.assertSucceeded();
    }
  }

  @Test
  void aTagWithoutAHandlerFailsTheEndpoint() {
    List<BtlException> errors = new ArrayList<>();
    module.other.onError((endpoint, failure) -> errors.add(failure));
    module.link.sendInline(9, direct(1));
    module.settle();
    assertThat(errors).singleElement().extracting(BtlException::reason).isEqualTo(Reason.PROTOCOL);
    assertThat(errors.getFirst()).hasMessageContaining("over wire: the peer sent tag 9");
  }

  @Test
  void anotherEndpointsFailureDoesNotFailTheSender() {
    WireModule broken = WireModule.pair(module.job());
    broken.link.fail(Reason.PROTOCOL, "it sent nonsense", null);
    module.other.onMessage(1, (from, message) -> broken.link.sendInline(1, message));
    module.link.sendInline(1, direct(1));
    assertThatThrownBy(module.other::progress).isSameAs(broken.link.failure());
    assertThat(module.other.link.failure()).isNull();
  }

  @Test
  void aThrowingCompletionDoesNotCostOthersTheirsAtClose() {
    module.room = 0;
    Result last = new Result();
    module.link.send(
        1,
        module.allocate(1),
        failure -> {
          throw new UnsupportedOperationException();
        });
    module.link.send(1, module.allocate(1), last);
    module.removePeer(module.link);
    assertThatThrownBy(module::close).isInstanceOf(UnsupportedOperationException.class);
    last.assertFailed(Reason.CLOSED, "removed");
  }

  @Test
  void closingGivesUpOnAPeerThatTakesNothing() {
    module.room = 0;
    Result result = new Result();
    module.link.send(1, module.allocate(1), result);
    module.close();
    result.assertFailed(Reason.CLOSED, "the transport was closed");
  }

  private Transfer transfer(Span local, RemoteKey key, long length) {
    return module.link.newTransfer().addLocal(local).addRemote(key, 0, length);
  }
}
