package org.jbtl.engine.internal.comm;

import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.p2p.Channel;
import org.jbtl.engine.internal.p2p.Receive;
import org.jbtl.engine.internal.p2p.Send;

/** Blocking messages, each a whole array, between ranks that are making a communicator. */
record SetupChannel(Channel channel, int tag) {
  static void checkTag(int tag) {
    if (tag < 0) {
      throw ErrorClass.TAG.error("the tag is negative: " + tag);
    }
  }

  void send(Object array, int peer) {
    channel.worker().enter();
    try {
      finish(startSend(array, peer));
    } finally {
      channel.worker().leave();
    }
  }

  void receive(Object array, int peer) {
    channel.worker().enter();
    try {
      Receive receive = channel.newReceive();
      receive.data().prepare(array);
      channel.start(receive, peer, tag);
      finish(receive);
    } finally {
      channel.worker().leave();
    }
  }

  void swap(Object mine, Object theirs, int peer) {
    channel.worker().enter();
    try {
      Send send = startSend(mine, peer);
      receive(theirs, peer);
      finish(send);
    } finally {
      channel.worker().leave();
    }
  }

  LeaderLink linkTo(int peer) {
    return mine -> {
      int[] length = new int[1];
      swap(new int[] {mine.length}, length, peer);
      byte[] theirs = new byte[length[0]];
      swap(mine, theirs, peer);
      return theirs;
    };
  }

  private Send startSend(Object array, int peer) {
    Send send = channel.newSend();
    send.data().prepare(array);
    channel.start(send, peer, tag, false);
    return send;
  }

  private void finish(Operation operation) {
    try {
      channel.worker().await(operation);
    } finally {
      operation.release();
    }
  }
}
