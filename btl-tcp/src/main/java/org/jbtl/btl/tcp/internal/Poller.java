package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.WakeUp;

/**
 * Finds the connections that have something to read. While they are few it simply reads each: that
 * saves a system call for every message, and the kernel the work of waking a selector.
 */
final class Poller implements Consumer<SelectionKey> {
  private final int directLimit;
  private final Selector selector;
  private final List<TcpEndpoint> connected = new ArrayList<>();
  private final ArrayDeque<TcpEndpoint> ready = new ArrayDeque<>();
  private boolean selecting;

  Poller(int directLimit) throws IOException {
    this.directLimit = directLimit;
    this.selector = Selector.open();
  }

  void add(TcpEndpoint endpoint) {
    connected.add(endpoint);
    if (selecting) {
      register(endpoint);
    } else if (connected.size() > directLimit) {
      selecting = true;
      for (TcpEndpoint each : connected) {
        register(each);
        ready.addLast(each); // it may hold frames that it has read already
      }
    }
  }

  /** Lets go of an endpoint whose connection has been closed. */
  void remove(TcpEndpoint endpoint) {
    if (connected.remove(endpoint) && selecting) {
      select(); // a registered socket is released only by its selector
    }
  }

  int poll() {
    int work = 0;
    if (!selecting) {
      for (int i = 0; i < connected.size(); i++) {
        work += connected.get(i).receive();
      }
      return work;
    }
    if (ready.isEmpty() && !connected.isEmpty()) {
      select();
    }
    while (!ready.isEmpty()) {
      work += ready.getFirst().receive(); // stays queued if a handler throws with frames left
      ready.removeFirst();
    }
    return work;
  }

  /** Returns whether input on any connection will end the next wait. */
  boolean watch(WakeUp wakeUp) {
    boolean all = ready.isEmpty();
    for (int i = 0; all && i < connected.size(); i++) {
      all = wakeUp.watch(Objects.requireNonNull(connected.get(i).channel()), SelectionKey.OP_READ);
    }
    return all;
  }

  void close() {
    Sockets.close(selector);
  }

  @Override
  public void accept(SelectionKey key) {
    ready.addLast((TcpEndpoint) key.attachment());
  }

  private void register(TcpEndpoint endpoint) {
    SocketChannel channel = Objects.requireNonNull(endpoint.channel());
    try {
      channel.register(selector, SelectionKey.OP_READ, endpoint);
    } catch (IOException e) {
      endpoint.fail(Reason.DRIVER, "cannot watch the connection: " + e, e);
    }
  }

  private void select() {
    try {
      selector.selectNow(this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
