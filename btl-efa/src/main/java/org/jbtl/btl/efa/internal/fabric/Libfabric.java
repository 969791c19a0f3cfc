package org.jbtl.btl.efa.internal.fabric;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.Raw;
import org.jbtl.mpool.internal.SignalGuard;

/** A loaded libfabric and the functions that it exports. It is never unloaded. Thread-safe. */
public final class Libfabric {
  private static final int OLDEST_VERSION = 1 << 16 | 11;
  private static final int VERSION_2 = 2 << 16;
  private static final int RTLD_LAZY_LOCAL = 1;

  private static final Map<String, Libfabric> LOADED = new HashMap<>();

  private final String name;
  private final NativeLibrary library;
  private final int version;

  private Libfabric(String name, NativeLibrary library) {
    this.name = name;
    this.library = library;
    this.version = (int) exported("fi_version").call(0, 0, 0);
  }

  /** Returns the library with this file name or path. The first call loads JNA. */
  public static synchronized Libfabric load(String name, String provider)
      throws UnavailableException {
    Libfabric loaded = LOADED.get(name);
    if (loaded == null) {
      try {
        loaded = link(name, provider);
      } catch (LinkageError e) {
        throw new UnavailableException(
            "cannot load "
                + name
                + ": "
                + complaint(e)
                + "; install libfabric, or name it in btl_efa_library");
      }
      if (loaded.version < OLDEST_VERSION) {
        throw new UnavailableException(loaded + " is too old; 1.11 or later is needed");
      }
      LOADED.put(name, loaded);
    }
    return loaded;
  }

  /**
   * Lists a provider's RDM devices that have these capabilities, under the strictest rules that
   * this transport can follow. The caller closes each.
   */
  public List<Device> devices(String provider, long capabilities) throws UnavailableException {
    long hints = duplicate(0);
    try (Arena arena = Arena.ofConfined();
        SignalGuard _ = new SignalGuard()) {
      fillHints(hints, provider, capabilities);
      long out = Struct.allocate(arena);
      int status =
          (int) exported("fi_getinfo").call(Math.min(version, VERSION_2), 0, 0, 0, hints, out);
      List<Device> devices = new ArrayList<>();
      if (status != -Fi.ENODATA) {
        check("fi_getinfo", status);
        long list = Raw.getLong(out);
        for (long info = list; info != 0; info = Struct.FI_INFO.get(info, "next")) {
          devices.add(new Device(this, duplicate(info)));
        }
        free(list);
      }
      return devices;
    } finally {
      free(hints);
    }
  }

  /** Describes an error number of either sign, as in "Connection refused (111)". */
  public String describe(long error) {
    long number = error < 0 ? -error : error;
    return Raw.ALL.getString(exported("fi_strerror").call(number, 0, 0)) + " (" + number + ")";
  }

  @Override
  public String toString() {
    return "libfabric " + (version >> 16) + "." + (version & 0xFFFF) + " (" + name + ")";
  }

  /** Returns whether endpoints can be asked for a limit on each kind of operation. */
  boolean hasSizeOptions() {
    return version >= VERSION_2;
  }

  /** Throws unless the {@code int} that a step of opening returned is zero. */
  void check(String step, long status) throws UnavailableException {
    int error = (int) status;
    if (error != 0) {
      throw new UnavailableException(step + " failed: " + describe(error));
    }
  }

  NativeFunction exported(String symbol) {
    return NativeFunction.at(Pointer.nativeValue(library.getFunction(symbol)));
  }

  void free(long info) {
    exported("fi_freeinfo").call(info, 0, 0);
  }

  private long duplicate(long info) {
    long copy = exported("fi_dupinfo").call(info, 0, 0);
    if (copy == 0) {
      throw new OutOfMemoryError("fi_dupinfo found no memory");
    }
    return copy;
  }

  private static Libfabric link(String name, String provider) {
    FabricEnvironment.defaults(provider, System.getenv())
        .forEach((variable, value) -> Libc.setenv(variable, value, 0));
    try (SignalGuard _ = new SignalGuard()) {
      return new Libfabric(
          name,
          NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY_LOCAL)));
    }
  }

  /** JNA lists every place that it tried; the dynamic linker's own words are on the second line. */
  private static String complaint(LinkageError error) {
    String[] lines = String.valueOf(error.getMessage()).split("\n", -1);
    return lines[Math.min(1, lines.length - 1)];
  }

  private static void fillHints(long hints, String provider, long capabilities) {
    Struct.FI_INFO.set(hints, "caps", capabilities);
    Struct.FI_INFO.set(hints, "mode", Fi.CONTEXT | Fi.CONTEXT2 | Fi.RX_CQ_DATA);
    Struct.FI_EP_ATTR.set(Struct.FI_INFO.get(hints, "ep_attr"), "type", Fi.EP_RDM);
    long domain = Struct.FI_INFO.get(hints, "domain_attr");
    // Modules on different threads share a domain.
    Struct.FI_DOMAIN_ATTR.set(domain, "threading", Fi.THREAD_SAFE);
    Struct.FI_DOMAIN_ATTR.set(domain, "data_progress", Fi.PROGRESS_MANUAL);
    Struct.FI_DOMAIN_ATTR.set(domain, "av_type", Fi.AV_TABLE);
    long rules = Fi.MR_LOCAL | Fi.MR_VIRT_ADDR | Fi.MR_ALLOCATED | Fi.MR_PROV_KEY | Fi.MR_ENDPOINT;
    Struct.FI_DOMAIN_ATTR.set(
        domain, "mr_mode", (capabilities & Fi.HMEM) == 0 ? rules : rules | Fi.MR_HMEM);
    // The hints own their strings, and free them.
    long text = Libc.malloc(provider.getBytes(StandardCharsets.UTF_8).length + 1L);
    Raw.ALL.setString(text, provider);
    Struct.FI_FABRIC_ATTR.set(Struct.FI_INFO.get(hints, "fabric_attr"), "prov_name", text);
  }
}
