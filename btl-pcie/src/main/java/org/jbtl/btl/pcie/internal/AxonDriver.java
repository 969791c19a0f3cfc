package org.jbtl.btl.pcie.internal;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Counters;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Blobs;
import org.jbtl.btl.pcie.internal.AxonPairing.End;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Entropy;
import org.jspecify.annotations.Nullable;

/**
 * The driver for IBM's Axon bridge: each device is cabled to one on another host, with a megabyte
 * of shared memory on each side and a DMA engine. One driver holds all of a rank's devices.
 */
final class AxonDriver implements Driver {
  /** A device, where the pairing file says that its cable leads, and the nonce sent down it. */
  private static final class Cable {
    final AxonDevice device;
    final End far;
    final long nonce;
    @Nullable AxonPath path;

    Cable(AxonDevice device, End far, long nonce) {
      this.device = device;
      this.far = far;
      this.nonce = nonce;
    }
  }

  private final Parameters values;
  private final AreaLayout layout;
  private final List<Cable> cables;

  private AxonDriver(Parameters values, AreaLayout layout, List<Cable> cables) {
    this.values = values;
    this.layout = layout;
    this.cables = cables;
  }

  static AxonDriver open(Parameters values, String host) throws UnavailableException {
    AreaLayout layout = AreaLayout.wantedBy(values).shrunkTo(AxonDevice.AREA_BYTES);
    List<Cable> cables = openCables(values, host, new ArrayList<>());
    for (Cable cable : cables) {
      layout.clear(cable.device.localArea());
      cable.device.greet(cable.nonce);
    }
    return new AxonDriver(values, layout, cables);
  }

  /** Opens and maps the devices without writing to them. */
  static List<String> probe(Parameters values, String host) throws UnavailableException {
    List<String> report = new ArrayList<>();
    for (Cable cable : openCables(values, host, report)) {
      cable.device.close();
      report.add("axon: " + cable.device.path() + " is paired with " + cable.far);
    }
    return report;
  }

  @Override
  public String name() {
    return "axon";
  }

  @Override
  public AreaLayout layout() {
    return layout;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.PUT, Capability.GET);
  }

  /** How the kernel driver maps the areas is not documented, so this assumes the weakest kind. */
  @Override
  public boolean combinesWrites() {
    return true;
  }

  @Override
  public byte[] address() {
    return Blobs.write(
        out -> {
          for (Cable cable : cables) {
            out.writeUTF(cable.device.path());
            out.writeLong(cable.nonce);
          }
        });
  }

  @Override
  public PeerPath connect(Peer peer, byte[] address, Counters counters)
      throws UnavailableException {
    if (peer.local()) {
      throw new UnavailableException("Axon does not connect ranks on the same host");
    }
    String refusal = "btl_pcie_remote_resources pairs no device of this rank with one of " + peer;
    Map<String, Long> nonces = nonces(peer, address);
    for (Cable cable : cables) {
      for (Map.Entry<String, Long> theirs : nonces.entrySet()) {
        if (!cable.far.is(peer.host(), theirs.getKey())) {
          continue;
        }
        if (cable.device.greeting() == theirs.getValue()) {
          if (cable.path == null) {
            cable.path = new AxonPath(cable.device, values, counters);
          }
          return cable.path;
        }
        refusal =
            cable.device.path()
                + " is not cabled to "
                + cable.far
                + ", as btl_pcie_remote_resources says: what was written there did not arrive";
      }
    }
    throw new UnavailableException(refusal);
  }

  @Override
  public boolean reaches(Span memory) {
    return memory.isNative();
  }

  @Override
  public void close() {
    for (Cable cable : cables) {
      cable.device.close();
    }
  }

  /** Returns at least one. A device that cannot be had, as another rank has it, is left out. */
  private static List<Cable> openCables(Parameters values, String host, List<String> leftOut)
      throws UnavailableException {
    List<Cable> cables = new ArrayList<>();
    Entropy entropy = new Entropy();
    for (Map.Entry<String, End> pair :
        AxonPairing.cables(values, host, AxonPairing.affinity()).entrySet()) {
      try {
        cables.add(new Cable(new AxonDevice(pair.getKey()), pair.getValue(), entropy.nextLong()));
      } catch (IOException e) {
        leftOut.add(String.valueOf(e.getMessage()));
      } catch (LinkageError e) {
        throw new UnavailableException("JNA cannot be loaded: " + e);
      }
    }
    if (cables.isEmpty()) {
      throw new UnavailableException(String.join("; ", leftOut));
    }
    return cables;
  }

  private static Map<String, Long> nonces(Peer peer, byte[] address) throws UnavailableException {
    try {
      return Blobs.read(address, 0, AxonDriver::readNonces);
    } catch (BtlException e) {
      throw new UnavailableException("the address of " + peer + " is malformed");
    }
  }

  private static Map<String, Long> readNonces(DataInputStream in) throws IOException {
    Map<String, Long> nonces = new HashMap<>();
    while (in.available() > 0) {
      nonces.put(in.readUTF(), in.readLong());
    }
    return nonces;
  }
}
