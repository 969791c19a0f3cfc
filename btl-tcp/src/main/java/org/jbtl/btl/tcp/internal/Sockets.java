package org.jbtl.btl.tcp.internal;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import org.jbtl.btl.internal.Log;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** The options that every connection gets. */
final class Sockets {
  /** The kernel's long timers fire up to an eighth late, and the events must still be passed on. */
  private static final double SHARE_OF_TIMEOUT = 0.85;

  /** With no distance to fill, data in flight had better stay in the processors' caches. */
  private static final int LOOPBACK_SEND_BUFFER = 512 * 1024;

  /**
   * On loopback the sender's processor runs both ends of the protocol, and sets the pace. A reader
   * that takes each segment as it comes gives it more acknowledgements and a contended lock.
   */
  private static final long LOOPBACK_REST_NANOS = 15_000;

  private final int sendBuffer;
  private final int receiveBuffer;
  private final int idleSeconds;
  private final int probeSeconds;
  private final int probes;

  Sockets(Parameters values) {
    sendBuffer = values.get(TcpParameters.SNDBUF).intValue();
    receiveBuffer = values.get(TcpParameters.RCVBUF).intValue();
    int budget = Math.max(2, (int) (values.get(TcpParameters.PEER_TIMEOUT) * SHARE_OF_TIMEOUT));
    idleSeconds = Math.max(1, budget / 3);
    probeSeconds = Math.max(1, budget / 8);
    probes = (budget - idleSeconds) / probeSeconds;
  }

  void configure(SocketChannel channel, InetAddress remote) throws IOException {
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, idleSeconds);
    channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, probeSeconds);
    channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, probes);
    channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    if (sendBuffer > 0 || remote.isLoopbackAddress()) {
      channel.setOption(
          StandardSocketOptions.SO_SNDBUF, sendBuffer > 0 ? sendBuffer : LOOPBACK_SEND_BUFFER);
    }
    if (receiveBuffer > 0) {
      channel.setOption(StandardSocketOptions.SO_RCVBUF, receiveBuffer);
    }
  }

  /** Returns how long to let a long message pile up between reads. */
  long restNanos(SocketChannel connected) {
    InetAddress remote = connected.socket().getInetAddress();
    return sendBuffer == 0 && remote.isLoopbackAddress() ? LOOPBACK_REST_NANOS : 0;
  }

  static void close(@Nullable Closeable socket) {
    try {
      if (socket != null) {
        socket.close();
      }
    } catch (IOException e) {
      Log.debug("cannot close " + socket + ": " + e);
    }
  }
}
