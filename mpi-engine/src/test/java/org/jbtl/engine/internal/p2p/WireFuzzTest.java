package org.jbtl.engine.internal.p2p;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Endpoint;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

/** Feeds a rank plausible nonsense while it has operations in every state. */
class WireFuzzTest {
  private static final int ROOM = 20_000;
  private static final int[] LENGTHS = {0, 15, 16, 16, 16, 24, 55, 56, 56, 64, 104, 120, 500};

  @Test
  void nonsenseFailsThePeerAndWritesNothingOutOfBounds() {
    AtomicInteger refused = new AtomicInteger();
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      InProcessJob.run(
          1,
          Duration.ofSeconds(60),
          bootstrap -> {
            try (BareWorker bare =
                new BareWorker(bootstrap, Parameters.defaults().with("btl", "self"))) {
              fuzz(bare, random);
              BtlException failure = bare.btl.endpoint(0).failure();
              if (failure != null) {
                assertThat(failure.reason()).isEqualTo(BtlException.Reason.PROTOCOL);
                assertThat(bare.worker.layer().pending()).isEmpty();
                refused.incrementAndGet();
              }
            }
          });
    }
    assertThat(refused.get()).isGreaterThan(200);
  }

  private static void fuzz(BareWorker bare, Random random) {
    Channel channel = bare.channel;
    byte[] memory = new byte[3 * ROOM];
    for (int tag = 0; tag < 2; tag++) {
      Receive receive = channel.newReceive();
      receive.data().prepare(memory, ROOM, random.nextBoolean() ? 8 : ROOM);
      channel.start(receive, 0, tag);
      Send send = channel.newSend();
      send.data().prepare(new byte[ROOM]);
      channel.start(send, 0, 9, false);
    }
    Endpoint self = bare.btl.endpoint(0);
    for (int i = 0; i < 8 && self.failure() == null; i++) {
      int[] words = new int[125];
      for (int w = 0; w < words.length; w++) {
        boolean highHalf = w % 2 == 1 && w != 3 && w != 7;
        words[w] =
            random.nextInt(30) == 0
                ? random.nextInt()
                : highHalf || random.nextBoolean()
                    ? 0
                    : random.nextInt(w < 4 ? 3 : 99) - random.nextInt(2);
      }
      Span message = Span.of(words);
      self.sendInline(
          random.nextInt(Wire.NOTICE + 1),
          message.wrap(message, 0, LENGTHS[random.nextInt(LENGTHS.length)]));
      for (int poll = 0; poll < 5; poll++) {
        bare.worker.progress();
      }
    }
    for (int i = 0; i < ROOM; i++) {
      assertThat(memory[i] | memory[2 * ROOM + i]).isZero();
    }
  }
}
