package org.jbtl.btl.pcie.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.Endpoint;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Peers whose processes cannot be seen, as on another host or in another guest. */
class LivenessTest {
  private Parameters values;

  @BeforeEach
  void makeWindow(@TempDir Path directory) throws IOException {
    values = Rig.window(directory.resolve("window"), 1 << 20);
  }

  @Test
  void aBusyPeerOutlastsTheDeadlineAndADeadOneDoesNot() throws Exception {
    Parameters impatient = values.with("btl_pcie_peer_timeout", "1.5");
    try (Rig rig =
        new Rig(Rig.jobs(3, impatient), job -> new RelocatedDriver(ApertureDriver.open(job)))) {
      rig.pause(1);
      rig.pause(2);
      ((RelocatedDriver) rig.drivers.get(2)).die();
      Endpoint toDead = rig.endpoint(0, 2);
      while (toDead.sendInline(Rig.TAG, new Span())) {}
      Rig.Outcomes pending = new Rig.Outcomes();
      toDead.send(Rig.TAG, rig.module(0).allocate(8), pending);

      BtlException failure = rig.awaitFailure(0, 2);
      assertThat(failure.reason()).isEqualTo(Reason.PEER_LOST);
      assertThat(failure).hasMessageContaining("rank 2 on host2 over pcie: no heartbeat for 1.5 s");
      assertThat(pending.failures).containsExactly(failure);
      rig.runFor(Duration.ofMillis(500));
      assertThat(rig.endpoint(0, 1).failure()).isNull();
    }
  }

  @Test
  void aMinuteOfSilenceIsWithinTheDefaultDeadline() throws Exception {
    try (Rig rig =
        new Rig(Rig.jobs(2, values), job -> new RelocatedDriver(ApertureDriver.open(job)))) {
      Driver driver = rig.drivers.getFirst();
      byte[] address = rig.drivers.getLast().address();
      Driver.PeerPath link = driver.connect(Rig.elsewhere(1), address, rig.module(0).counters());
      Channel channel = new Channel(driver, link, address, 0, 256);
      PcieEndpoint watcher =
          new PcieEndpoint((PcieModule) rig.module(0), Rig.elsewhere(1), link, channel);
      rig.pause(1);
      ((RelocatedDriver) rig.drivers.getLast()).die();

      passSilently(channel, watcher, Duration.ofSeconds(90));
      assertThat(watcher.failure()).isNull();
      passSilently(channel, watcher, Duration.ofSeconds(100));
      assertThat(watcher.failure()).hasMessageContaining("no heartbeat for 180 s");
    }
  }

  @Test
  void aPeerThatClosesIsNotLostEvenIfItsGoodbyeHadNoRoom() throws Exception {
    try (Rig rig = Rig.onAperture(2, values.with("btl_pcie_fifo_entries", "4"))) {
      while (rig.endpoint(1, 0).sendInline(Rig.TAG, Span.of(new byte[1]))) {}
      rig.pause(1);
      rig.module(1).removePeer(rig.endpoint(1, 0));
      rig.module(1).close();

      assertThat(rig.awaitFailure(0, 1).reason()).isEqualTo(Reason.CLOSED);
      assertThat(rig.received(0)).hasSize(4);
    }
  }

  @Test
  void peersThatAreAddedAgainStartClean() throws Exception {
    try (Rig rig = Rig.onAperture(2, values)) {
      rig.checkMessages();
      rig.endpoint(0, 1).sendInline(Rig.TAG, Span.of(new byte[200]));
      rig.module(0).removePeer(rig.endpoint(0, 1));
      rig.module(1).removePeer(rig.endpoint(1, 0));
      rig.add(0, 1);
      rig.add(1, 0);
      rig.checkMessages();
    }
  }

  /** The heartbeat's thread would take minutes to count this up. */
  private static void passSilently(Channel channel, PcieEndpoint watcher, Duration time) {
    for (long second = 0; second < time.toSeconds(); second++) {
      channel.beat(1, Duration.ofSeconds(1).toNanos());
      watcher.tick(System.nanoTime());
    }
  }
}
