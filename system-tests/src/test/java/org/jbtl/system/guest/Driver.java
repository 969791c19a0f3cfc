package org.jbtl.system.guest;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The real drivers in the guest that {@code scripts/guests} boots. Each is the name of one of its
 * parts.
 */
enum Driver {
  XPMEM("xpmem", "btl_xpmem_single_copy=xpmem"),
  VERBS1("efa", "btl_efa_provider=verbs;ofi_rxm"),
  VERBS2(
      "efa",
      "btl_efa_provider=verbs;ofi_rxm",
      "btl_efa_library=" + System.getProperty("jbtl.guest.libfabric2")),
  BAR("pcie", "btl_pcie_aperture=" + System.getProperty("jbtl.guest.bar"));

  final String transport;

  @SuppressWarnings("ImmutableEnumChecker") // the list is immutable
  final List<String> settings;

  Driver(String transport, String... own) {
    this.transport = transport;
    settings = Stream.concat(Stream.of("btl=self," + transport), Stream.of(own)).toList();
  }

  static Driver chosen() {
    return valueOf(System.getProperty("jbtl.guest.driver").toUpperCase(Locale.ROOT));
  }
}
