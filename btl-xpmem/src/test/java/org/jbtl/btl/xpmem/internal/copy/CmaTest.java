package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.xpmem.internal.XpmemComponent;
import org.jbtl.mca.ParameterException;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.Pages;
import org.junit.jupiter.api.Test;

class CmaTest {
  private static final int SIZE = 200_000;

  @Test
  void shortAndInterruptedCallsAreResumed() {
    NativeLibrary shim = NativeLibrary.getInstance(Pair.compile("short_cma.c").toString());
    Libc.errno(); // initialises the class, which binds it
    Native.register(Libc.class, shim);
    try (Pair pair = Pair.on("cma")) {
      pair.exchange(pair.unpooled(SIZE), pair.unpooled(SIZE), 1, 0);
      assertThat(shim.getFunction("short_cma_calls").invokeLong(null)).isGreaterThan(80);
      assertThat(shim.getFunction("short_cma_ptracer").invokeLong(null))
          .as("Yama is told to admit the ranks' common ancestor, and no more")
          .isEqualTo(ProcessHandle.current().parent().map(ProcessHandle::pid).orElse(-1L));
    } finally {
      Native.register(Libc.class, NativeLibrary.getProcess());
    }
  }

  @Test
  void anUnmappedPageIsAnErrorAndNotACrash() {
    long size = 32 * Pages.SIZE;
    int flags = Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS;
    long address = Libc.mmap(0, size, Libc.PROT_READ | Libc.PROT_WRITE, flags, -1, 0);
    // In the helper's half, so that it has to hand its chunk back.
    Libc.mmap(address + 20 * Pages.SIZE, Pages.SIZE, Libc.PROT_NONE, flags | Libc.MAP_FIXED, -1, 0);
    try (Pair pair = Pair.on("cma")) {
      RemoteKey key = pair.register(1, new Span().wrapAddress(address, size)).key();
      BtlException failure = pair.finish(pair.start(0, true, pair.unpooled(size), key), 1, 0);
      assertThat(failure.reason()).isEqualTo(BtlException.Reason.ACCESS);
      assertThat(failure).hasMessageContaining("not mapped");
      pair.exchange(pair.unpooled(SIZE), pair.unpooled(SIZE), 1, 0);
    } finally {
      Libc.munmap(address, size);
    }
  }

  @Test
  void aProcessThatDoesNotHoldTheWordIsNotThePeer() {
    try (Pair pair = new Pair()) {
      long word = pair.unpooled(8).putLong(0, 1).address();
      assertThatIOException()
          .isThrownBy(() -> new Cma(ProcessHandle.current().pid(), word, 2))
          .withMessageContaining("errno " + Libc.ESRCH);
    }
  }

  @Test
  void whereCmaIsDeniedMessagesCarryTheData() throws Exception {
    withCmaDenied(
        () -> {
          try (Pair pair = new Pair()) {
            pair.exchange(pair.unpooled(SIZE), pair.unpooled(SIZE), 1, 0);
            assertThat(pair.from(0).rmaThreshold(pair.unpooled(SIZE))).isEqualTo(Long.MAX_VALUE);
            pair.exchange(pair.unpooled(SIZE), pair.pooled(SIZE), 0);
            assertThat(pair.count(0, "mapped_bytes")).isEqualTo(2 * SIZE);
          }
          assertThat(new XpmemComponent().probe(Pair.parameters()))
              .anyMatch(line -> line.startsWith("CMA: unavailable") && line.contains("seccomp"));
          assertThatExceptionOfType(ParameterException.class)
              .isThrownBy(() -> Pair.on("cma"))
              .withMessageContainingAll("btl_xpmem_single_copy", "errno 1");
          return null;
        });
  }

  @Test
  void aDenialThatComesLateFallsBackAndTellsTheOwner() throws Exception {
    try (Pair auto = new Pair();
        Pair forced = Pair.on("cma")) {
      Span owned = auto.unpooled(SIZE);
      auto.exchange(auto.unpooled(SIZE), owned, 0);
      withCmaDenied(
          () -> {
            auto.exchange(auto.unpooled(SIZE), owned, 1, 0);
            RemoteKey key = forced.register(1, owned).key();
            assertThat(forced.finish(forced.start(0, true, forced.pooled(8), key), 0).reason())
                .isEqualTo(BtlException.Reason.DRIVER);
            return null;
          });
      assertThat(auto.count(0, "single_copy_fallbacks")).isEqualTo(2);
      assertThat(auto.from(1).rmaThreshold(owned)).isEqualTo(Long.MAX_VALUE);
    }
  }

  /** A seccomp filter binds only its own thread and that thread's descendants. */
  private static void withCmaDenied(Callable<Void> body) throws Exception {
    NativeLibrary filter = NativeLibrary.getInstance(Pair.compile("deny_cma.c").toString());
    FutureTask<Void> task =
        new FutureTask<>(
            () -> {
              assertThat(filter.getFunction("deny_cma").invokeInt(null)).isZero();
              return body.call();
            });
    Thread.ofPlatform().daemon().start(task);
    task.get();
  }
}
