package org.jbtl.btl.internal.wiring;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Limits;
import org.jbtl.btl.internal.Blobs;

/** What one rank says of one module: where it is and how it ranks, or why it did not open. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record ModuleAddress(
    String refusal, byte[] address, int exclusivity, int latency, int bandwidth, int maxSend) {
  static ModuleAddress of(BtlModule module) {
    Limits limits = module.limits();
    return new ModuleAddress(
        "",
        module.address(),
        limits.exclusivity(),
        limits.latency(),
        limits.bandwidth(),
        limits.maxSend());
  }

  static ModuleAddress refused(String reason) {
    return new ModuleAddress(reason, new byte[0], 0, 0, 0, 0);
  }

  static ModuleAddress read(DataInputStream in) throws IOException {
    return new ModuleAddress(
        in.readUTF(), Blobs.readBytes(in), in.readInt(), in.readInt(), in.readInt(), in.readInt());
  }

  void write(DataOutputStream out) throws IOException {
    out.writeUTF(Rejections.shorten(refusal));
    Blobs.writeBytes(out, address);
    out.writeInt(exclusivity);
    out.writeInt(latency);
    out.writeInt(bandwidth);
    out.writeInt(maxSend);
  }

  boolean beats(ModuleAddress other) {
    if (exclusivity != other.exclusivity) {
      return exclusivity > other.exclusivity;
    }
    return latency != other.latency ? latency < other.latency : bandwidth > other.bandwidth;
  }
}
