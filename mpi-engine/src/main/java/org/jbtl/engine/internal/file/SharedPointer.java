package org.jbtl.engine.internal.file;

import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.PolledOperation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.Receive;
import org.jbtl.engine.internal.p2p.Send;
import org.jbtl.engine.internal.p2p.UnexpectedMessage;
import org.jspecify.annotations.Nullable;

/**
 * The position that a file's ranks share. Rank 0 keeps it in memory and answers the others as it
 * makes progress, so it works between hosts and needs no file of its own.
 */
final class SharedPointer {
  private static final int ASK_TAG = 0;

  private final Worker worker;
  private final Channel channel;
  private final boolean kept;
  private long position;
  private int answerTag;
  private boolean closed;

  SharedPointer(Channel channel, int rank) {
    this.worker = channel.worker();
    this.channel = channel;
    kept = rank == 0;
  }

  /** Starts answering. */
  void open(long initial) {
    worker.enter();
    try {
      position = initial;
      if (kept && channel.size() > 1) {
        worker.track(new Server());
      }
    } finally {
      worker.leave();
    }
  }

  /** Advances the position and returns the one before. */
  long getAndAdd(long bytes) {
    worker.enter();
    try {
      return kept ? advance(bytes) : ask(bytes);
    } finally {
      worker.leave();
    }
  }

  /** Sets the position, while all ranks are between two steps of one collective call. */
  void set(long newPosition) {
    worker.enter();
    position = newPosition;
    worker.leave();
  }

  void close() {
    worker.enter();
    closed = true;
    worker.leave();
  }

  private long advance(long bytes) {
    long before = position;
    position += bytes;
    return before;
  }

  private long ask(long bytes) {
    // Several threads may be asking, so each answer has a tag of its own.
    answerTag = answerTag % Short.MAX_VALUE + 1;
    long[] answer = new long[1];
    Receive receive = channel.newReceive();
    receive.data().prepare(answer);
    channel.start(receive, 0, answerTag);
    send(new long[] {bytes, answerTag}, 0, ASK_TAG);
    try {
      worker.await(receive);
    } finally {
      receive.release();
    }
    return answer[0];
  }

  private void send(long[] words, int destination, int tag) {
    Send send = channel.newSend();
    send.data().prepare(words);
    channel.start(send, destination, tag, false);
    send.release();
  }

  private final class Server extends PolledOperation {
    private final long[] question = new long[2];
    private @Nullable Receive receive;

    @Override
    protected void advance() {
      try {
        while (!closed && answerOne()) {}
        if (closed) {
          finish();
        }
      } catch (MpiError lostPeer) {
        fail(lostPeer); // those who wait for an answer see the same loss
      }
    }

    @Override
    protected boolean isTimed() {
      return false;
    }

    @Override
    public String describe() {
      return "the closing of a file";
    }

    private boolean answerOne() {
      if (receive == null) {
        UnexpectedMessage early = channel.probe(ANY_SOURCE, ASK_TAG, true);
        if (early == null) {
          return false;
        }
        receive = channel.newReceive();
        receive.data().prepare(question);
        channel.start(receive, early);
      }
      Receive asked = receive;
      if (!asked.isDone()) {
        return false;
      }
      if (asked.error() == null) {
        long[] answer = {SharedPointer.this.advance(question[0])};
        send(answer, asked.source(), (int) question[1] & Short.MAX_VALUE);
      }
      asked.release();
      receive = null;
      return true;
    }
  }
}
