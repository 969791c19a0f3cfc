package org.jbtl.btl.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

/** Fuzzes the frame parser against a plain reading of the same bytes, however they are cut. */
class FrameReaderTest {
  private static final int MAX_SEND = 20_000;
  private static final int HEADER = 24;
  private static final int GUARD = 64;

  /** By tag modulo 4. */
  private enum Handling {
    WHOLE,
    PLACED,
    DECLINED,
    THROWS
  }

  private final BufferViewCache views = new BufferViewCache();
  private final MemorySegment landing = Arena.ofAuto().allocate(MAX_SEND + 2 * GUARD);
  private int placements;

  @Test
  void deliversEveryMessageOnceHoweverTheStreamIsCut() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      byte[] stream = frames(random);
      assertThat(parse(stream, random)).as("seed %d", seed).isEqualTo(expected(stream)).hasSize(21);
    }
    assertThat(placements).isGreaterThan(50);
  }

  @Test
  void aDamagedStreamIsDeliveredUpToTheDamage() {
    int refused = 0;
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      byte[] stream = frames(random);
      ByteBuffer words = ByteBuffer.wrap(stream).order(ByteOrder.nativeOrder());
      int at = 0;
      for (int skipped = random.nextInt(20); skipped > 0; skipped--) {
        at += Wire.FRAME_HEADER + (int) Wire.length(words.getLong(at));
      }
      switch (random.nextInt(6)) {
        case 0 -> words.putLong(at, random.nextLong());
        case 1 -> words.putLong(at, Wire.frame(1, 0) | (MAX_SEND + random.nextInt(2)));
        case 2 -> words.putLong(at, Wire.CLOSE);
        case 3 -> stream = Arrays.copyOf(stream, random.nextInt(stream.length));
        default -> words.putLong(at, words.getLong(at) ^ 1L << random.nextInt(64));
      }
      List<String> events = parse(stream, random);
      assertThat(events).as("seed %d", seed).isEqualTo(expected(stream));
      refused += events.getLast().equals("refused") ? 1 : 0;
    }
    assertThat(refused).isGreaterThan(500);
  }

  @Test
  void keepsTheMemoryOfABodyUntilAllOfItHasCome() throws IOException {
    ByteBuffer stream = ByteBuffer.allocate(MAX_SEND).order(ByteOrder.nativeOrder());
    stream.putLong(0, Wire.frame(1, 10_000)).limit(1000);
    Arena arena = Arena.ofConfined();
    Recorder recorder = new Recorder(arena.allocate(landing.byteSize()));
    FrameReader reader =
        new FrameReader(new Trickle(stream, null), recorder, views, MAX_SEND, 4096, 0);
    assertThat(reader.receive()).isOne();
    assertThatIllegalStateException().isThrownBy(arena::close);
    stream.limit(Long.BYTES + 10_000);
    assertThat(reader.receive()).isPositive();
    arena.close();
  }

  @Test
  void restsOnlyWhileMuchOfABodyIsToComeAndDoesNotLookDryMeanwhile() throws IOException {
    assertThat(bytesLeftUnreadBehindALongRest(100_000)).isZero();
    assertThat(bytesLeftUnreadBehindALongRest(1_000_000)).isPositive();
  }

  private int bytesLeftUnreadBehindALongRest(int length) throws IOException {
    ByteBuffer stream = ByteBuffer.allocate(length).order(ByteOrder.nativeOrder());
    stream.putLong(0, Wire.frame(1, length)).limit(10_000);
    Recorder recorder = new Recorder(Arena.ofAuto().allocate(length + 2 * GUARD));
    long rest = Duration.ofDays(1).toNanos();
    FrameReader reader =
        new FrameReader(new Trickle(stream, null), recorder, views, length, 4096, rest);
    reader.receive();
    stream.limit(20_000);
    assertThat(reader.receive()).isOne();
    return stream.remaining();
  }

  private static byte[] frames(Random random) {
    ByteBuffer stream = ByteBuffer.allocate(21 * MAX_SEND).order(ByteOrder.nativeOrder());
    for (int i = 0; i < 20; i++) {
      byte[] message = new byte[Math.min(MAX_SEND, random.nextInt(1 << random.nextInt(16)))];
      random.nextBytes(message);
      stream.putLong(Wire.frame(random.nextInt(256), message.length)).put(message);
    }
    return Arrays.copyOf(stream.array(), stream.position());
  }

  private static List<String> expected(byte[] bytes) {
    ByteBuffer stream = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    List<String> events = new ArrayList<>();
    while (stream.remaining() >= Wire.FRAME_HEADER) {
      long header = stream.getLong();
      if (!Wire.isFrame(header) || Wire.length(header) > MAX_SEND) {
        events.add(header == Wire.CLOSE ? "farewell" : "refused");
        return events;
      }
      if (Wire.length(header) > stream.remaining()) {
        break;
      }
      byte[] message = new byte[(int) Wire.length(header)];
      stream.get(message);
      if (handling(Wire.tag(header)) != Handling.THROWS) {
        events.add(describe(Wire.tag(header), message));
      } else {
        events.add("thrown");
      }
    }
    events.add("end");
    return events;
  }

  private List<String> parse(byte[] bytes, Random random) {
    Recorder recorder = new Recorder(landing);
    Trickle trickle = new Trickle(ByteBuffer.wrap(bytes), random);
    FrameReader reader =
        new FrameReader(trickle, recorder, views, MAX_SEND, 256 << random.nextInt(8), 0);
    List<String> events = recorder.events;
    for (int calls = 0; recorder.isOpen(); calls++) {
      assertThat(calls).isLessThan(100_000);
      try {
        reader.receive();
      } catch (ArithmeticException fromHandler) {
        events.add("thrown");
      } catch (IOException e) {
        assertThat(e).isInstanceOfAny(EOFException.class, ProtocolException.class);
        if (e instanceof EOFException
            && recorder.threwEarly
            && events.size() == expected(bytes).size()) {
          events.removeLast(); // thrown for the last frame, which turned out to be incomplete
        }
        events.add(e instanceof EOFException ? "end" : "refused");
        break;
      }
    }
    return events;
  }

  private static Handling handling(int tag) {
    return Handling.values()[tag % 4];
  }

  private static String describe(int tag, byte[] message) {
    return tag + ":" + message.length + ":" + Arrays.hashCode(message);
  }

  /** Gives its bytes in random pieces, with dry spells; without a generator, all that it has. */
  private record Trickle(ByteBuffer bytes, Random random) implements ReadableByteChannel {
    @Override
    public int read(ByteBuffer into) {
      assertThat(into.hasRemaining()).isTrue();
      int count = Math.min(bytes.remaining(), into.remaining());
      if (random != null) {
        count = count == 0 ? -1 : Math.min(count, random.nextInt(1 << random.nextInt(16)));
      }
      for (int i = 0; i < count; i++) {
        into.put(bytes.get());
      }
      return count;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }

  private final class Recorder implements FrameReader.Sink {
    final List<String> events = new ArrayList<>();
    private final MemorySegment memory;
    boolean threwEarly;
    private boolean open = true;

    Recorder(MemorySegment memory) {
      this.memory = memory;
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public void onMessage(int tag, Span message) {
      if (handling(tag) == Handling.THROWS) {
        throw new ArithmeticException();
      }
      events.add(describe(tag, message.segment().toArray(ValueLayout.JAVA_BYTE)));
    }

    @Override
    public int headerLength(int tag) {
      return handling(tag) == Handling.WHOLE ? -1 : HEADER;
    }

    @Override
    public Span place(int tag, Span header, int bodyLength) {
      if (handling(tag) == Handling.THROWS) {
        threwEarly = true;
        throw new ArithmeticException();
      }
      memory.fill((byte) 0);
      return handling(tag) == Handling.PLACED ? Span.of(memory.asSlice(GUARD, bodyLength)) : null;
    }

    @Override
    public void onPlaced(int tag, Span header, int bodyLength) {
      byte[] all = memory.toArray(ValueLayout.JAVA_BYTE);
      byte[] message = Arrays.copyOfRange(all, GUARD - HEADER, GUARD + bodyLength);
      Span.copy(header, 0, Span.of(message), 0, HEADER);
      events.add(describe(tag, message));
      Arrays.fill(all, GUARD, GUARD + bodyLength, (byte) 0);
      assertThat(Arrays.mismatch(all, new byte[all.length]))
          .as("a write out of bounds")
          .isNegative();
      placements++;
    }

    @Override
    public void onClose() {
      events.add("farewell");
      open = false;
    }
  }
}
