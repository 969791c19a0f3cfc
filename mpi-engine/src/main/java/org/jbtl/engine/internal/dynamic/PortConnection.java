package org.jbtl.engine.internal.dynamic;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jbtl.btl.internal.Blobs;
import org.jbtl.btl.internal.Identity;
import org.jbtl.btl.internal.Log;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.comm.LeaderLink;
import org.jbtl.mpool.internal.Entropy;
import org.jbtl.mpool.internal.Uninterruptible;

/**
 * A socket between two leaders. Each sends a nonce, and proves with an HMAC of both nonces that it
 * knows the port's secret. The caller then waits for a byte, which says that its turn has come, and
 * answers with one.
 */
final class PortConnection implements LeaderLink {
  private static final int CONNECT_MILLIS = 3_000;
  private static final int HANDSHAKE_MILLIS = 10_000;
  private static final int NONCE_BYTES = 16;
  private static final int LONGEST = 64 << 20;
  private static final String HMAC = "HmacSHA256";

  private final Socket socket;
  private final boolean calling;
  private final DataInputStream in;

  private PortConnection(Socket socket, boolean calling) throws IOException {
    this.socket = socket;
    this.calling = calling;
    in = new DataInputStream(socket.getInputStream());
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
  }

  /** Returns once the port's owner has called accept. */
  static PortConnection call(PortName port) {
    List<String> failures = new ArrayList<>();
    for (InetSocketAddress address : port.addresses()) {
      if (address.getAddress().isLoopbackAddress() && !port.host().equals(Identity.hostName())) {
        failures.add("loopback leads to this host, not " + port.host());
        continue;
      }
      Socket socket = new Socket(Proxy.NO_PROXY);
      try {
        return Uninterruptible.call(
            () -> {
              socket.connect(address, CONNECT_MILLIS);
              PortConnection connection = new PortConnection(socket, true);
              connection.prove(port.secret());
              socket.getOutputStream().write(connection.in.readByte());
              return connection;
            });
      } catch (IOException e) {
        close(socket);
        failures.add(address + ": " + (e instanceof EOFException ? "it hung up" : e.getMessage()));
      }
    }
    throw ErrorClass.PORT.error(
        "the port is closed, or its name is wrong: " + String.join("; ", failures));
  }

  /** Returns the connection of a caller that knows the secret. */
  static PortConnection admit(Socket socket, String secret) throws IOException {
    PortConnection connection = new PortConnection(socket, false);
    connection.prove(secret);
    return connection;
  }

  /** Tells a caller that its turn has come, and returns whether it is still there. */
  boolean begin() {
    try {
      return Uninterruptible.call(
          () -> {
            socket.getOutputStream().write(1);
            return in.readByte() == 1;
          });
    } catch (IOException e) {
      close();
      return false;
    }
  }

  @Override
  public byte[] swap(byte[] mine) {
    try {
      // In turn, since neither could finish a long write while the other is writing.
      return Uninterruptible.call(
          () -> {
            if (calling) {
              write(mine);
            }
            byte[] theirs = read();
            if (!calling) {
              write(mine);
            }
            return theirs;
          });
    } catch (IOException e) {
      throw new MpiError(
          ErrorClass.PORT, "the other group has failed, or left, while connecting: " + e, e);
    }
  }

  @Override
  public void close() {
    close(socket);
  }

  static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      Log.debug("cannot close a port's socket: " + e);
    }
  }

  private void prove(String secret) throws IOException {
    byte[] mine = Entropy.bytes(NONCE_BYTES);
    socket.setSoTimeout(HANDSHAKE_MILLIS);
    socket.getOutputStream().write(mine);
    byte[] theirs = in.readNBytes(NONCE_BYTES);
    socket.getOutputStream().write(proof(secret, calling, mine, theirs));
    byte[] expected = proof(secret, !calling, theirs, mine);
    if (!MessageDigest.isEqual(expected, in.readNBytes(expected.length))) {
      throw new ProtocolException("the secrets differ");
    }
    socket.setSoTimeout(0);
  }

  private static byte[] proof(String secret, boolean ofCaller, byte[] own, byte[] other)
      throws IOException {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(secret.getBytes(US_ASCII), HMAC));
      mac.update((byte) (ofCaller ? 1 : 0));
      mac.update(own);
      return mac.doFinal(other);
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private void write(byte[] bytes) throws IOException {
    socket.getOutputStream().write(Blobs.write(out -> Blobs.writeBytes(out, bytes)));
  }

  private byte[] read() throws IOException {
    int length = in.readInt();
    if (length < 0 || length > LONGEST) {
      throw new ProtocolException("a message of " + length + " bytes");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
