package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jbtl.btl.tcp.internal.Credentials.Transcript;

/** Calls a test's own module over a plain socket, to say what a real peer never would. */
final class HandCaller implements AutoCloseable {
  static final byte[] NONCE = new byte[Wire.NONCE_BYTES];

  final Socket socket;
  final byte[] greeting;

  HandCaller(Route route) throws IOException {
    socket = new Socket(route.nic().address(), route.port());
    socket.setSoTimeout(60_000);
    greeting = socket.getInputStream().readNBytes(Wire.GREETING_BYTES);
  }

  byte[] hello(Credentials caller, int listener, byte role) {
    byte[] theirs = Arrays.copyOfRange(greeting, greeting.length - NONCE.length, greeting.length);
    return ByteBuffer.allocate(Wire.HELLO_BYTES)
        .putInt(Wire.MAGIC)
        .putInt(caller.rank)
        .put(role)
        .put(NONCE)
        .put(caller.callerProof(new Transcript(caller.rank, listener, role, NONCE, theirs)))
        .array();
  }

  /** Sends bytes, and returns the verdict's code, or -1 if the module hangs up. */
  int say(byte[] bytes) throws IOException {
    try {
      socket.getOutputStream().write(bytes);
      byte[] verdict = socket.getInputStream().readNBytes(Wire.VERDICT_BYTES);
      return verdict.length == 0 ? -1 : verdict[0];
    } catch (SocketException reset) {
      return -1;
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
