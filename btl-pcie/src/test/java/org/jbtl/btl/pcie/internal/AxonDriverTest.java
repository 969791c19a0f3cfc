package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Peer;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.pcie.internal.AxonModel.Word;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Libc;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Axon driver on its model. Rank 0 starts every transfer, in requests of 4 KiB. */
class AxonDriverTest {
  private static final int REQUEST = 4096;
  private static final int SIZE = 64 * REQUEST;

  private final Arena arena = Arena.ofShared();
  private final byte[] data = Rig.random(SIZE, 1);
  private final MemorySegment source = arena.allocateFrom(ValueLayout.JAVA_BYTE, data);
  private final MemorySegment target = arena.allocate(SIZE);
  private final Rig.Outcomes done = new Rig.Outcomes();
  @TempDir Path directory;
  private AxonModel model;
  private Rig rig;
  private Endpoint endpoint;
  private RemoteKey key;

  @BeforeEach
  void plugIn() throws IOException {
    AxonModel.install();
    model = new AxonModel(directory, 3);
  }

  @AfterEach
  void closingReleasesEverything() {
    if (rig != null) {
      rig.close();
    }
    arena.close();
    for (Word word : List.of(Word.HANDLES, Word.MAPPINGS, Word.DESCRIPTORS_OPEN, Word.VIOLATIONS)) {
      assertThat(List.of(model.get(0, word), model.get(1, word))).as("%s", word).containsOnly(0L);
    }
  }

  @Test
  void requestsOverlapAndEndOutOfOrder() throws Exception {
    open(model.parameters());
    model.set(0, Word.HOLD, 1);
    put();
    rig.runFor(Duration.ofMillis(20));
    assertThat(model.get(0, Word.IN_FLIGHT)).isEqualTo(8);
    assertThat(done.count).isZero();

    rig.pause(1);
    model.set(0, Word.HOLD, 0);
    awaitSuccess(1);
    assertThat(Rig.bytes(target)).isEqualTo(data);
    assertThat(model.get(0, Word.REQUESTS)).isEqualTo(SIZE / REQUEST);
    assertThat(model.get(0, Word.OVERTAKES)).isPositive();
  }

  @Test
  void aPeersRequestsNeverCompleteOurs() throws Exception {
    open(model.parameters());
    model.set(0, Word.HOLD, 1);
    put();
    RemoteKey back = rig.module(0).register(Span.of(arena.allocate(SIZE)), Access.WRITE).key();
    Rig.Outcomes theirs = new Rig.Outcomes();
    rig.endpoint(1, 0).put(Span.of(source), back, 0, theirs);
    rig.await(() -> theirs.count == 1);

    assertThat(model.get(0, Word.REQUESTS)).isEqualTo(8);
    model.set(0, Word.HOLD, 0);
    awaitSuccess(1);
  }

  @Test
  void rangesThatAreCutDifferentlyMakeOneRequest() throws Exception {
    open(model.parameters());
    MemorySegment back = arena.allocate(1000);
    cutUp(source).put(done);
    awaitSuccess(1);
    cutUp(back).get(done);
    awaitSuccess(2);

    assertThat(Rig.bytes(back)).isEqualTo(Rig.bytes(source.asSlice(0, 1000)));
    assertThat(Rig.bytes(target.asSlice(5000, 250))).isEqualTo(Rig.bytes(back.asSlice(250, 250)));
    assertThat(model.get(0, Word.REQUESTS)).isEqualTo(2);
    assertThat(model.get(0, Word.MOST_DESCRIPTORS)).isEqualTo(7);
  }

  @Test
  void aFullEngineIsBackPressure() throws Exception {
    open(model.parameters().with("btl_pcie_dma_requests", "64"));
    model.set(0, Word.ENGINE_FULL, 1);
    put();
    rig.runFor(Duration.ofMillis(20));
    assertThat(done.count).isZero();

    model.set(0, Word.ENGINE_FULL, 0);
    awaitSuccess(1);
    assertThat(Rig.bytes(target)).isEqualTo(data);
  }

  @Test
  void aRefusalFailsOnlyThatTransfer() throws Exception {
    open(model.parameters());
    model.set(0, Word.REFUSE_ISSUE, Libc.EFAULT);
    put();
    assertThat(awaitFailure(Reason.DRIVER))
        .hasMessageContainingAll("rank 1 on host1 over pcie", "refused a DMA request", "errno 14");

    model.set(0, Word.REFUSE_ISSUE, 0);
    put();
    awaitSuccess(2);
    assertThat(Rig.bytes(target)).isEqualTo(data);
  }

  @Test
  void aBadStatusFailsTheTransferOnceNothingIsInFlight() throws Exception {
    open(model.parameters());
    model.set(0, Word.NEXT_STATUS, 9);
    put();
    assertThat(awaitFailure(Reason.DRIVER)).hasMessageContaining("status 9");
    assertThat(model.get(0, Word.IN_FLIGHT)).isZero();

    put();
    awaitSuccess(2);
  }

  @Test
  void theGoodStatusCanBeChanged() throws Exception {
    open(model.parameters().with("btl_pcie_dma_success", "0"));
    model.set(0, Word.NEXT_STATUS, 9);
    put();
    awaitSuccess(1);
  }

  @Test
  void aStuckRequestTimesOutAndThenTouchesNothing() throws Exception {
    open(model.parameters().with("btl_pcie_dma_timeout", "0.1"));
    model.set(0, Word.HOLD, 1);
    put();
    assertThat(awaitFailure(Reason.TIMEOUT)).hasMessageContaining("did not finish");
    assertThat(rig.awaitFailure(1, 0).reason()).isEqualTo(Reason.PEER_LOST);

    model.set(0, Word.HOLD, 0);
    rig.await(() -> model.get(0, Word.IN_FLIGHT) == 0);
    assertThat(Rig.bytes(target)).containsOnly(0);
  }

  @Test
  void anEngineThatStaysFullTimesOut() throws Exception {
    open(model.parameters().with("btl_pcie_dma_timeout", "0.1"));
    model.set(0, Word.ENGINE_FULL, 1);
    put();
    assertThat(awaitFailure(Reason.TIMEOUT)).hasMessageContaining("did not start");
  }

  @Test
  void bothSidesRegisterThroughTheCache() throws Exception {
    open(model.parameters());
    for (int i = 1; i <= 3; i++) {
      try (Registration again = rig.module(1).register(Span.of(target), Access.READ_WRITE)) {
        endpoint.put(Span.of(source), again.key(), 0, done);
        awaitSuccess(i);
      }
    }
    assertThat(model.get(0, Word.REGISTRATIONS)).isOne();
    assertThat(model.get(1, Word.REGISTRATIONS)).isOne();
    assertThat(rig.module(0).counters().get("rcache_hits")).isEqualTo(2);
  }

  @Test
  void memoryBeyondTheLiveHandlesGoesInMessages() throws Exception {
    open(model.parameters());
    List<MemorySegment> blocks = new ArrayList<>();
    for (int i = 1; i <= 20; i++) {
      blocks.add(arena.allocate(4L * REQUEST, REQUEST));
      RemoteKey next = rig.module(1).register(Span.of(blocks.getLast()), Access.WRITE).key();
      endpoint.put(Span.of(source.asSlice(0, 4L * REQUEST)), next, 0, done);
      awaitSuccess(i);
    }
    assertThat(model.get(1, Word.HANDLES)).isEqualTo(16);
    assertThat(endpoint.counters().get("native_put")).isEqualTo(15);
    assertThat(blocks).allMatch(block -> block.mismatch(source) == 4L * REQUEST);
  }

  @Test
  void aRefusedRegistrationGoesInMessages() throws Exception {
    open(model.parameters());
    model.set(0, Word.REFUSE_REGISTER, Libc.ENOMEM);
    put();
    awaitSuccess(1);
    assertThat(Rig.bytes(target)).isEqualTo(data);
    assertThat(model.get(0, Word.REQUESTS)).isZero();
  }

  @Test
  void removingAPeerEndsItsTransfersAndHandles() throws Exception {
    open(model.parameters());
    put();
    put();
    rig.module(0).removePeer(endpoint);
    assertThat(model.get(0, Word.HANDLES)).isZero();
    rig.await(() -> done.count == 2);
    assertThat(done.failures)
        .extracting(BtlException::reason)
        .containsExactly(Reason.CLOSED, Reason.CLOSED);

    done.failures.clear();
    rig.add(0, 1);
    endpoint = rig.endpoint(0, 1);
    put();
    awaitSuccess(3);
    assertThat(Rig.bytes(target)).isEqualTo(data);
  }

  @Test
  void eachDeviceServesItsOwnPeer() throws Exception {
    rig = new Rig(Rig.jobs(3, model.parameters()), AxonModel::openDriver);
    rig.checkMessages();
    RemoteKey shared = rig.module(2).register(Span.of(target), Access.WRITE).key();
    rig.endpoint(0, 2).put(Span.of(source.asSlice(0, SIZE / 2)), shared, 0, done);
    rig.endpoint(1, 2).put(Span.of(source.asSlice(SIZE / 2)), shared, SIZE / 2, done);
    rig.pause(2);
    awaitSuccess(2);
    assertThat(Rig.bytes(target)).isEqualTo(data);
  }

  @Test
  void peersOnTheSameHostAreNotConnected() throws Exception {
    Parameters values = model.parameters();
    try (BtlModule module =
        PcieModule.over(AxonDriver.open(values, "host0"), Rig.jobs(2, values).getFirst())) {
      assertThatThrownBy(
              () -> module.addPeer(new Peer(1, "host0", 1, true, false), module.address()))
          .hasMessageContaining("same host");
      assertThatThrownBy(() -> module.addPeer(Rig.elsewhere(7), module.address()))
          .hasMessageContaining("pairs no device of this rank");
    }
  }

  @Test
  void aPairingThatTheCablesContradictIsRefused() throws Exception {
    Files.writeString(
        directory.resolve("remote.cfg"),
        "host0:" + model.device(0, 2) + " host1:" + model.device(1, 0));
    assertThatThrownBy(() -> open(model.parameters())).hasMessageContaining("is not cabled to");
  }

  @Test
  void devicesThatAreInUseOrMissingAreRefused() throws Exception {
    assertThat(AxonDriver.probe(model.parameters(), "host0"))
        .hasSize(2)
        .allMatch(line -> line.contains("paired"));
    open(model.parameters());
    Files.delete(model.device(0, 2));
    assertThatThrownBy(() -> AxonDriver.open(model.parameters(), "host0"))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll("axon01 is in use", "axon02: No such file");
    rig.checkMessages();
  }

  private void open(Parameters values) throws UnavailableException {
    rig = new Rig(Rig.jobs(2, values.with("btl_pcie_max_rdma_size", "4k")), AxonModel::openDriver);
    endpoint = rig.endpoint(0, 1);
    key = rig.module(1).register(Span.of(target), Access.READ_WRITE).key();
  }

  private void put() {
    assertThat(endpoint.put(Span.of(source), key, 0, done)).isTrue();
  }

  private Transfer cutUp(MemorySegment local) {
    Transfer transfer = endpoint.newTransfer();
    for (long i = 0; i < 4; i++) {
      transfer.addLocal(Span.of(local), 50 * i * (i + 1), 100 * (i + 1));
      transfer.addRemote(key, 5000 * i, 250);
    }
    return transfer;
  }

  private void awaitSuccess(int count) {
    rig.await(() -> done.count == count);
    assertThat(done.failures).isEmpty();
  }

  private BtlException awaitFailure(Reason reason) {
    rig.await(() -> done.count == 1);
    assertThat(done.failures).extracting(BtlException::reason).containsExactly(reason);
    return done.failures.removeFirst();
  }
}
