package org.jbtl.btl;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.jbtl.btl.internal.Cards;

/** What one rank says of one module: where it is and how it ranks, or why it did not open. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Offer(
    String refusal, byte[] address, int exclusivity, int latency, int bandwidth, int maxSend) {
  static Offer of(BtlModule module) {
    Limits limits = module.limits();
    return new Offer(
        "",
        module.address(),
        limits.exclusivity(),
        limits.latency(),
        limits.bandwidth(),
        limits.maxSend());
  }

  static Offer refused(String reason) {
    return new Offer(reason, new byte[0], 0, 0, 0, 0);
  }

  static Offer read(DataInputStream in) throws IOException {
    return new Offer(
        in.readUTF(), Cards.readBytes(in), in.readInt(), in.readInt(), in.readInt(), in.readInt());
  }

  void write(DataOutputStream out) throws IOException {
    out.writeUTF(Verdicts.shorten(refusal));
    Cards.writeBytes(out, address);
    out.writeInt(exclusivity);
    out.writeInt(latency);
    out.writeInt(bandwidth);
    out.writeInt(maxSend);
  }

  boolean beats(Offer other) {
    if (exclusivity != other.exclusivity) {
      return exclusivity > other.exclusivity;
    }
    return latency != other.latency ? latency < other.latency : bandwidth > other.bandwidth;
  }
}
