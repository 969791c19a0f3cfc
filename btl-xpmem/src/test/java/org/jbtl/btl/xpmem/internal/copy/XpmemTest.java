package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jbtl.btl.AtomicOperation;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.xpmem.internal.XpmemComponent;
import org.jbtl.mca.ParameterException;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The real libxpmem over a model of the kernel module. */
class XpmemTest {
  private static final int SIZE = 100_000;
  private static final int ALIGNMENT = 8 << 20;

  private final String library = "library=" + XpmemModel.library();

  @AfterEach
  void everythingIsReleased() {
    XpmemModel.call("refuse", 0L);
    XpmemModel.call("limit_attachments", -1L);
    XpmemModel.assertClean();
  }

  @Test
  void modulesShareOneOwnerOnlySegmentUntilTheLastCloses() {
    try (Pair staying = Pair.on("xpmem")) {
      Pair.on("xpmem").close();
      assertThat(XpmemModel.call("segments")).isOne();
      assertThat(XpmemModel.call("mode")).isEqualTo(0600);
      assertThat(XpmemModel.call("permits")).isEqualTo(2);
      staying.exchange(staying.pooled(SIZE), staying.pooled(SIZE), 1, 0);
    }
  }

  @Test
  void itIsPreferredToCmaAndServesHeapArraysToo() {
    try (Pair pair = new Pair(library)) {
      assertThat(XpmemModel.call("segments")).as("nothing is probed at the start").isZero();
      pair.exchange(Span.of(new int[SIZE / 4]), pair.unpooled(SIZE), 0);
      assertThat(pair.count(0, "xpmem_bytes")).isEqualTo(2 * SIZE);
    }
  }

  @Test
  void neighbouringBuffersShareAnAttachmentWhichIsEvictedWhenTheDriverRunsOut() {
    XpmemModel.call("limit_attachments", 2L);
    try (Pair pair = Pair.on("xpmem")) {
      Span all = pair.pooled(6 * ALIGNMENT);
      for (int i = 0; i < 10; i++) {
        long offset =
            (-all.address() & (ALIGNMENT - 1)) + (long) (i / 2) * ALIGNMENT + i % 2 * 1_000_001L;
        pair.exchange(pair.pooled(5000), new Span().wrap(all, offset, 5000), 0);
      }
      assertThat(pair.count(0, "rcache_misses")).isEqualTo(5);
      assertThat(pair.count(0, "rcache_hits")).isEqualTo(15);
      assertThat(pair.count(0, "rcache_evictions")).isEqualTo(3);
    }
  }

  @Test
  void cmaTakesOverFromARefusedAttachmentOrPermit() {
    XpmemModel.call("limit_attachments", 0L);
    for (long refused : new long[] {0, XpmemModel.GET, XpmemModel.MAKE}) {
      XpmemModel.call("refuse", refused);
      try (Pair pair = new Pair(library)) {
        pair.exchange(pair.unpooled(SIZE), pair.unpooled(SIZE), 0);
        assertThat(pair.count(0, "cma_bytes")).isEqualTo(2 * SIZE);
      }
    }
  }

  @Test
  void forcingItWhenTheDriverRefusesIsAnError() throws Exception {
    assertThat(new XpmemComponent().probe(Pair.parameters(library))).contains("XPMEM: works");
    XpmemModel.call("limit_attachments", 0L);
    assertThatExceptionOfType(ParameterException.class)
        .isThrownBy(() -> Probes.describe(Pair.parameters(library, "single_copy=xpmem")))
        .withMessageContaining("xpmem_attach failed");
    XpmemModel.call("refuse", XpmemModel.MAKE);
    assertThatExceptionOfType(ParameterException.class)
        .isThrownBy(() -> Pair.on("xpmem"))
        .withMessageContainingAll("btl_xpmem_single_copy", "xpmem_make failed", "errno 1");
  }

  @Test
  void withoutTheKernelModuleTheProbeSaysSo() throws Exception {
    String expected =
        Files.exists(Path.of("/dev/xpmem")) ? "XPMEM: " : "load the xpmem kernel module";
    assertThat(Pair.runAlone(Probe.class, "-XX:TieredStopAtLevel=1", "-Dsetting=" + library))
        .contains(expected);
  }

  static final class Probe {
    public static void main(String[] args) {
      System.out.println(Probes.describe(Pair.parameters(System.getProperty("setting"))));
    }
  }

  @Test
  void aBusErrorFromAVanishedOwnerFailsTheTransfer() {
    try (Pair pair = Pair.on("xpmem")) {
      Span[] locals = {pair.pooled(8), pair.pooled(40), pair.pooled(9000), Span.of(new byte[9000])};
      // Away from the ends of the pool, where the model could not attach it anew.
      RemoteKey key =
          pair.register(1, new Span().wrap(pair.pooled(3 * ALIGNMENT), ALIGNMENT, 9000)).key();
      for (int i = 0; i < 40_000; i++) { // compiled code reports a fault later than the interpreter
        assertThat(pair.finish(pair.start(0, i % 3 == 0, locals[i % 4], key), 0)).isNull();
      }
      XpmemModel.call("orphan_all");
      for (int i = 0; i < 8; i++) {
        assertThat(pair.finish(pair.start(0, i < 4, locals[i % 4], key), 0).reason())
            .isEqualTo(BtlException.Reason.ACCESS);
      }
      Pair.Result swap = new Pair.Result();
      pair.from(0)
          .newTransfer()
          .addLocal(locals[0])
          .addRemote(key, 0, 8)
          .atomic(AtomicOperation.SWAP, 1, 0, swap);
      assertThat(pair.finish(swap, 0).reason()).isEqualTo(BtlException.Reason.ACCESS);
    }
  }
}
