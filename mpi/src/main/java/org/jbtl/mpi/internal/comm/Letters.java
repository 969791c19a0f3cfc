package org.jbtl.mpi.internal.comm;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.p2p.Channel;
import org.jbtl.mpi.internal.p2p.Receive;
import org.jbtl.mpi.internal.p2p.Send;

/** Blocking messages, each a whole array, between ranks that are making a communicator. */
record Letters(Channel channel, int tag) {
  static void checkTag(int tag) {
    if (tag < 0) {
      throw ErrorClass.TAG.error("the tag is negative: " + tag);
    }
  }

  void send(Object array, int peer) {
    finish(startSend(array, peer));
  }

  void receive(Object array, int peer) {
    Receive receive = channel.newReceive();
    receive.data().prepare(array);
    channel.start(receive, peer, tag);
    finish(receive);
  }

  void swap(Object mine, Object theirs, int peer) {
    Send send = startSend(mine, peer);
    receive(theirs, peer);
    finish(send);
  }

  private Send startSend(Object array, int peer) {
    Send send = channel.newSend();
    send.data().prepare(array);
    channel.start(send, peer, tag, false);
    return send;
  }

  private void finish(Operation operation) {
    try {
      channel.engine().await(operation);
    } finally {
      operation.release();
    }
  }
}
