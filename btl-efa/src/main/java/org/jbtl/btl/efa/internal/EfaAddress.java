package org.jbtl.btl.efa.internal;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Port;
import org.jbtl.btl.internal.Blobs;
import org.jspecify.annotations.Nullable;

/**
 * What a module tells its peers at start-up.
 *
 * @param dialect the provider and its wire protocol
 * @param name the endpoint's name, for the address vector
 * @param token what every frame for the module must carry
 * @param window how many undelivered messages a peer may have sent it
 * @param capabilities libfabric's
 * @param dataBytes the length of the remote completion data that it can take
 * @param directoryAddress where its {@link KeyDirectory} is, for reads
 * @param directoryKey the key for those reads
 * @param keepAlive where other hosts check that it is alive, if anywhere
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record EfaAddress(
    String dialect,
    byte[] name,
    long token,
    int window,
    long capabilities,
    int dataBytes,
    long directoryAddress,
    long directoryKey,
    @Nullable InetSocketAddress keepAlive) {

  byte[] toBytes() {
    return Blobs.write(
        out -> {
          out.writeInt(Frame.VERSION);
          out.writeUTF(dialect);
          Blobs.writeBytes(out, name);
          out.writeLong(token);
          out.writeInt(window);
          out.writeLong(capabilities);
          out.writeByte(dataBytes);
          out.writeLong(directoryAddress);
          out.writeLong(directoryKey);
          out.writeBoolean(keepAlive != null);
          if (keepAlive != null) {
            Blobs.writeBytes(out, keepAlive.getAddress().getAddress());
            out.writeShort(keepAlive.getPort());
          }
        });
  }

  static EfaAddress parse(byte[] bytes) throws UnavailableException {
    try {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
      int version = in.readInt();
      if (version != Frame.VERSION) {
        throw new UnavailableException(
            "the peer speaks version "
                + version
                + " of the efa transport and this rank "
                + Frame.VERSION
                + "; run the same jbtl everywhere");
      }
      EfaAddress parsed =
          new EfaAddress(
              in.readUTF(),
              Blobs.readBytes(in),
              in.readLong(),
              in.readInt(),
              in.readLong(),
              in.readUnsignedByte(),
              in.readLong(),
              in.readLong(),
              in.readBoolean() ? readSocketAddress(in) : null);
      if (parsed.name.length > Port.MAX_NAME
          || parsed.window < 2
          || parsed.window > Frame.MAX_WINDOW
          || parsed.dataBytes > Long.BYTES) {
        throw new IOException("a field is out of range");
      }
      return parsed;
    } catch (IOException e) {
      throw new UnavailableException("the peer's address is malformed: " + e);
    }
  }

  private static InetSocketAddress readSocketAddress(DataInputStream in) throws IOException {
    return new InetSocketAddress(
        InetAddress.getByAddress(Blobs.readBytes(in)), in.readUnsignedShort());
  }
}
