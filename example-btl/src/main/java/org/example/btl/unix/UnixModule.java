package org.example.btl.unix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jbtl.btl.BtlException.Reason;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Job;
import org.jbtl.btl.Limits;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;

/**
 * One rank's sockets. Each direction has its own, so two ranks that connect at once cannot clash.
 * It declares no capability: the core carries put, get and atomics in its messages.
 */
final class UnixModule extends BtlModule {
  /** Starts an address, and changes whenever the frames do. */
  private static final String VERSION = "1:";

  final List<UnixEndpoint> links = new ArrayList<>();
  private final Listener listener;
  private final int bufferSize;

  UnixModule(Job job, CommonParameters common, Limits limits, Listener listener, int bufferSize) {
    super(job, common, limits, Set.of());
    this.listener = listener;
    this.bufferSize = bufferSize;
  }

  @Override
  public byte[] address() {
    return (VERSION + listener.path).getBytes(UTF_8);
  }

  @Override
  protected Endpoint connect(Peer peer, byte[] address) throws UnavailableException {
    String text = new String(address, UTF_8);
    if (!peer.local()) {
      throw new UnavailableException("the peer is on another host");
    }
    if (!text.startsWith(VERSION)) {
      throw new UnavailableException("the peer runs another version of this transport");
    }
    if (!listener.isOpen()) {
      throw new UnavailableException("peers can be added only before the first progress");
    }
    try {
      SocketChannel out = Listener.call(text.substring(VERSION.length()), job().self().rank());
      links.add(new UnixEndpoint(this, peer, out, bufferSize));
      return links.getLast();
    } catch (IOException e) {
      throw new UnavailableException("cannot connect to the peer's socket: " + e.getMessage());
    }
  }

  @Override
  protected int poll() {
    if (listener.isOpen()) {
      admitPeers();
    }
    int work = 0;
    for (int i = 0; i < links.size(); i++) { // an iterator would be garbage
      work += links.get(i).poll();
    }
    return work;
  }

  @Override
  protected boolean hasUnsentData() {
    return links.stream().anyMatch(UnixEndpoint::hasUnsentData);
  }

  @Override
  protected void release() {
    listener.close();
  }

  private void admitPeers() {
    try {
      listener.admit((rank, channel) -> links.stream().anyMatch(link -> link.adopt(rank, channel)));
    } catch (IOException e) {
      links.forEach(link -> link.fail(Reason.DRIVER, "cannot accept: " + e.getMessage(), e));
    }
    if (links.stream().allMatch(UnixEndpoint::canHear)) {
      listener.close(); // from now on, even a killed rank leaves no file
    }
  }
}
