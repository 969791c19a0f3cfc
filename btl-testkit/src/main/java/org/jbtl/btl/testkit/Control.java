package org.jbtl.btl.testkit;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.testkit.ControlMessage.Verb;

/** A rank's connection to the test. */
final class Control {
  /** The test wants no more of this rank. */
  static final class Dismissed extends Error {}

  private final BlockingQueue<ControlMessage> inbox;
  private final Consumer<ControlMessage> outbox;

  Control(BlockingQueue<ControlMessage> inbox, Consumer<ControlMessage> outbox) {
    this.inbox = inbox;
    this.outbox = outbox;
  }

  void say(ControlMessage line) {
    outbox.accept(line);
  }

  boolean hasNews() {
    return !inbox.isEmpty();
  }

  void checkNotDismissed() {
    ControlMessage next = inbox.peek();
    if (next != null && next.verb() == Verb.ENDED) {
      throw new Dismissed();
    }
  }

  ControlMessage take() {
    try {
      ControlMessage line = inbox.take();
      if (line.verb() != Verb.ENDED) {
        return line;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new Dismissed();
  }

  void beginGather(byte[] mine) {
    say(new ControlMessage(Verb.GATHER, HexFormat.of().formatHex(mine)));
  }

  List<byte[]> endGather() {
    List<byte[]> all = new ArrayList<>();
    for (String word : take().words()) {
      all.add(HexFormat.of().parseHex(word));
    }
    return all;
  }

  Bootstrap bootstrap(CaseSetup order) {
    return new Bootstrap() {
      @Override
      public int rank() {
        return order.rank();
      }

      @Override
      public int size() {
        return order.size();
      }

      @Override
      public List<byte[]> allGather(byte[] mine) {
        beginGather(mine);
        return endGather();
      }

      @Override
      public void abort(int status, String reason) {
        throw new AssertionError("the job was aborted: " + reason);
      }

      @Override
      public void close() {}
    };
  }
}
