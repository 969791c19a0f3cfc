package org.jbtl.btl.efa.internal.fabric;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What libfabric must find in the environment when it loads, unless the user says otherwise. */
public final class FabricEnvironment {
  /**
   * The longest frame over TCP. It has room for the headers of all layers, so that a power of two
   * needs no second frame.
   */
  public static final int TCP_FRAME = 512 * 1024 + 256;

  private static final Set<String> FALSE = Set.of("0", "false", "no", "off");

  private FabricEnvironment() {}

  static Map<String, String> defaults(String provider, Map<String, String> given) {
    Map<String, String> values = new HashMap<>();
    // Merely loading libinfinipath takes the JVM's signals.
    values.put("IPATH_NO_BACKTRACE", "1");
    // The efa provider aborts a process that forks without this, and one that has it beside huge
    // pages.
    if (FALSE.contains(given.getOrDefault("FI_EFA_USE_HUGE_PAGE", "0").toLowerCase(Locale.ROOT))) {
      values.put("FI_EFA_FORK_SAFE", "1");
    }
    // Peers on this host have a transport of their own.
    values.put("FI_EFA_ENABLE_SHM_TRANSFER", "0");
    // Registrations are cached here, and libfabric's monitors patch the C library. Other providers
    // register memory on their own, and need theirs.
    values.put("FI_EFA_MR_CACHE_ENABLE", "0");
    if (provider.equals("efa")) {
      values.put("FI_MR_CACHE_MONITOR", "disabled");
    }
    // When rxm closes a connection, it posts the buffer of any unread message to that connection
    // again, which it has just freed. A shared receive queue outlives the connections.
    values.put("FI_OFI_RXM_USE_SRX", "1");
    if (provider.startsWith("tcp")) {
      // rxm would cut a longer frame into segments, which doubles its time.
      values.put("FI_OFI_RXM_EAGER_LIMIT", Integer.toString(TCP_FRAME));
      // That queue's buffers are used in turn, so with 4096 each message misses the caches. A
      // message that finds none waits in its socket.
      values.put("FI_OFI_RXM_MSG_RX_SIZE", "32");
    }
    if (provider.startsWith("verbs")) {
      // The queue would otherwise lock more than 64 MiB.
      values.put("FI_OFI_RXM_MSG_RX_SIZE", "512");
      // The cache gives two registrations one key. rxm refuses the second, and forgets the first.
      values.put("FI_MR_CACHE_MAX_COUNT", "0");
    }
    values.keySet().removeAll(given.keySet());
    return values;
  }
}
