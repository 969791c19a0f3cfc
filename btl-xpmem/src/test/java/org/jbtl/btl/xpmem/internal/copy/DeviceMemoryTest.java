package org.jbtl.btl.xpmem.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.xpmem.internal.copy.Pair.Result;
import org.jbtl.mpool.MemoryKind;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

/**
 * Device buffers through the BTL API, on a model whose addresses fault if the host touches them.
 */
class DeviceMemoryTest {
  private static final int SIZE = 300_000;

  @Test
  void deviceBuffersAreSentPutAndGot() throws Exception {
    Path sources = Path.of(System.getProperty("jbtl.root"), "mpool/src/test/c");
    Path model = Pair.compile("cuda.c", "-I" + sources);
    assertThat(Pair.runAlone(OnTheModel.class, "-XX:TieredStopAtLevel=1", "-Dmodel=" + model))
        .isEmpty();
  }

  static final class OnTheModel {
    public static void main(String[] args) {
      NativeLibrary model = NativeLibrary.getInstance(System.getProperty("model"));
      try (Arena arena = Arena.ofConfined();
          Pair pair = new Pair()) {
        Span first = Span.of(MemoryKind.cuda().allocate(SIZE, arena));
        Span second = Span.of(MemoryKind.cuda().allocate(SIZE, arena));
        assertThat(pair.from(0).rmaThreshold(first)).isEqualTo(Long.MAX_VALUE);

        Result heard = new Result();
        pair.ranks[1].onMessage(
            1,
            (from, message) -> {
              Span.copy(message, 0, second, 0, message.size());
              heard.done = true;
            });
        pair.from(0).sendInline(1, new Span().wrap(first.putLong(992, 42), 0, 1000));
        pair.finish(heard, 1);
        assertThat(second.getLong(992)).isEqualTo(42);

        RemoteKey key = pair.register(1, pair.filled(second)).key();
        model.getFunction("cuda_model_forget_copies").invokeVoid(null);
        assertThat(pair.finish(pair.start(0, false, first, key), 0, 1)).isNull();
        assertThat(model.getFunction("cuda_model_longest_copy").invokeLong(null))
            .as("it is staged piece by piece")
            .isLessThanOrEqualTo(pair.from(0).module().limits().maxSend());
        assertThat(Pair.bytes(first)).isEqualTo(Pair.bytes(second));

        for (Span other : new Span[] {second, pair.unpooled(SIZE), Span.of(new byte[SIZE])}) {
          pair.exchange(first, other, 0, 1);
          pair.exchange(other, first, 0, 1);
        }
        pair.exchange(first, pair.pooled(SIZE), 0);
        assertThat(pair.count(0, "mapped_bytes")).isEqualTo(2 * SIZE);

        for (Span target : new Span[] {second, pair.pooled(SIZE)}) {
          model.getFunction("cuda_model_fail_after").invokeVoid(new Object[] {0L});
          Result put = pair.start(0, true, first, pair.register(1, target).key());
          assertThat(pair.finish(put, 0, 1).reason()).isEqualTo(BtlException.Reason.ACCESS);
        }
      }
    }
  }
}
