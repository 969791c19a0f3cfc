package org.jbtl.btl.efa.internal;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.btl.testkit.Subject;

/** The libfabric providers that run without hardware, each on loopback. */
enum Provider {
  RXM_1("tcp;ofi_rxm"),
  SHM_1("shm"),
  TCP_2("tcp"),
  SHM_2("shm"),
  STRICT("efa"),
  /** The model, on its fabric {@code efa}. */
  STRICT_FULL("efa");

  private final String provider;

  Provider(String provider) {
    this.provider = provider;
  }

  static void requireSystemLibfabric() {
    Prerequisites.program("fi_info");
  }

  /** Returns the parameters that select the provider, or skips the test if it is not installed. */
  Map<String, String> parameters() {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("btl_efa_provider", provider);
    if (this == TCP_2 || this == SHM_2) {
      Path library = Prerequisites.condaEnvironment("ompi5").resolve("lib/libfabric.so.1");
      values.put("btl_efa_library", Prerequisites.file(library).toString());
    } else {
      requireSystemLibfabric();
    }
    if (provider.equals("efa")) {
      values.put("btl_efa_library", StrictFabric.library().toString());
      values.put("btl_efa_fabric", this == STRICT ? "efa-direct" : "efa");
    }
    values.put(
        "btl_efa_domain",
        provider.equals("efa") ? "efa_1-rdm" : provider.equals("shm") ? "shm" : "lo");
    return values;
  }

  Subject subject() {
    Subject subject =
        Subject.named("efa")
            .environment("FI_TCP_IFACE", "lo")
            .tinyParameter("btl_efa_window", "4")
            .tinyParameter("btl_efa_receive_memory", "0")
            .tinyParameter("btl_efa_max_memcpy_size", "64")
            .tinyParameter("btl_efa_min_verified_size", "0")
            .tinyParameter("btl_efa_mr_max_cached_count", "2");
    parameters().forEach(subject::parameter);
    return subject;
  }
}
