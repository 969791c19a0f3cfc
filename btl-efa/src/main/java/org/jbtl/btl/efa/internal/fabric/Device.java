package org.jbtl.btl.efa.internal.fabric;

/**
 * One way to open one device: an {@code fi_info}, which closing frees. Whatever was opened from it
 * outlives it.
 */
public final class Device implements AutoCloseable {
  private final Libfabric library;
  final long info;

  Device(Libfabric library, long info) {
    this.library = library;
    this.info = info;
  }

  public Libfabric library() {
    return library;
  }

  public String provider() {
    return Struct.FI_FABRIC_ATTR.text(part("fabric_attr"), "prov_name");
  }

  public String fabric() {
    return Struct.FI_FABRIC_ATTR.text(part("fabric_attr"), "name");
  }

  public String domain() {
    return Struct.FI_DOMAIN_ATTR.text(part("domain_attr"), "name");
  }

  /** Returns whether this is EFA's bare fabric, which leaves every protocol to its user. */
  public boolean isDirect() {
    return fabric().equals("efa-direct");
  }

  public long capabilities() {
    return part("caps");
  }

  public int addressFormat() {
    return (int) part("addr_format");
  }

  /** Returns words that are equal for two devices only if they can talk to each other. */
  public String dialect() {
    long endpoint = part("ep_attr");
    // The efa provider has two fabrics with different wire formats; others name a subnet there.
    return provider()
        + (provider().equals("efa") ? " fabric " + fabric() : "")
        + ", protocol "
        + Struct.FI_EP_ATTR.get(endpoint, "protocol")
        + "."
        + Struct.FI_EP_ATTR.get(endpoint, "protocol_version")
        + ", address format "
        + addressFormat();
  }

  /** Returns how many registrations the device holds, or zero if it names no limit. */
  public long registrationLimit() {
    return size(domainAttribute("mr_cnt"));
  }

  /**
   * Returns whether the provider applies atomics with the target's processor, so that they are
   * atomic with those of the target's neighbours.
   */
  public boolean hasCoherentAtomics() {
    return provider().matches("efa|shm|tcp|sockets|.*;ofi_rx[md]");
  }

  /** Returns how many bytes of completion data a write can carry. */
  int completionDataBytes() {
    // On verbs, rxm takes such a write for a message, and delivers a receive buffer's old contents.
    return provider().startsWith("verbs")
        ? 0
        : Math.clamp(domainAttribute("cq_data_size"), 0, Long.BYTES);
  }

  /** Returns whether registering memory pins it. */
  public boolean pinsMemory() {
    return (domainAttribute("mr_mode") & Fi.MR_ALLOCATED) != 0;
  }

  @Override
  public void close() {
    library.free(info);
  }

  @Override
  public String toString() {
    return "provider " + provider() + ", fabric " + fabric() + ", domain " + domain();
  }

  long part(String member) {
    return Struct.FI_INFO.get(info, member);
  }

  long domainAttribute(String member) {
    return Struct.FI_DOMAIN_ATTR.get(part("domain_attr"), member);
  }

  /** Turns a {@code size_t} into a number that compares as it should. */
  static long size(long unsigned) {
    return unsigned < 0 ? Long.MAX_VALUE : unsigned;
  }
}
