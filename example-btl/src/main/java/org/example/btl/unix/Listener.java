package org.example.btl.unix;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A listening socket, in a directory that only this user can enter. A caller states its rank. */
final class Listener {
  private record Caller(SocketChannel channel, ByteBuffer rank) {}

  final Path path;
  private final Path directory;
  private final ServerSocketChannel listener;
  private final List<Caller> callers = new ArrayList<>();

  Listener(Path parent, int peers) throws IOException {
    directory = Files.createTempDirectory(parent, "btl-unix").toAbsolutePath();
    path = directory.resolve("socket");
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      listener.bind(UnixDomainSocketAddress.of(path), peers).configureBlocking(false);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Connects without waiting for the peer, whose backlog has room for every rank. */
  static SocketChannel call(String path, int myRank) throws IOException {
    SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      channel.configureBlocking(false); // first, as an interrupt would close a blocking channel
      channel.connect(UnixDomainSocketAddress.of(path));
      channel.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, myRank));
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  static void hangUp(@Nullable Channel channel) {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean isOpen() {
    return listener.isOpen();
  }

  /** Offers each caller that has stated its rank to {@code host}, and drops the unwanted. */
  void admit(BiPredicate<Integer, SocketChannel> host) throws IOException {
    for (SocketChannel next = listener.accept(); next != null; next = listener.accept()) {
      callers.add(new Caller(next, ByteBuffer.allocate(Integer.BYTES)));
      next.configureBlocking(false);
    }
    for (Caller caller : List.copyOf(callers)) {
      boolean gone = caller.channel.read(caller.rank) < 0;
      if (gone || !caller.rank.hasRemaining()) {
        callers.remove(caller);
        if (gone || !host.test(caller.rank.getInt(0), caller.channel)) {
          caller.channel.close();
        }
      }
    }
  }

  void close() {
    callers.forEach(caller -> hangUp(caller.channel));
    hangUp(listener);
    try {
      Files.deleteIfExists(path);
      Files.deleteIfExists(directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
