package org.jbtl.btl.efa.internal;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Device;
import org.jbtl.btl.efa.internal.fabric.Domain;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.Libfabric;
import org.jbtl.btl.efa.internal.fabric.Port;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.internal.ProcessStatus;
import org.jbtl.btl.internal.Registry;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** The devices that the parameters select, each with the most that it offers. */
final class Devices implements AutoCloseable {
  private static final long MESSAGES = Fi.MSG | Fi.SEND | Fi.RECV;
  private static final long READS = MESSAGES | Fi.RMA | Fi.READ | Fi.REMOTE_READ;
  private static final long WRITES = READS | Fi.WRITE | Fi.REMOTE_WRITE;

  private final List<Device> found = new ArrayList<>();
  private final Map<String, Device> byDomain = new LinkedHashMap<>();

  Devices() {}

  /**
   * Opens this rank's share of the best EFA adapters that work, any of which reaches any other; or
   * each domain of another provider.
   */
  static List<BtlModule> open(Job job) throws UnavailableException {
    List<BtlModule> modules = new ArrayList<>();
    boolean efa = job.parameters().get(EfaParameters.PROVIDER).equals(EfaParameters.EFA);

    try (Devices devices = new Devices()) {
      UnavailableException first = null;
      for (String domain : devices.domainsInOrder(job, efa)) {
        Device device = Objects.requireNonNull(devices.byDomain.get(domain));
        try {
          if (!efa || modules.size() < share(job, devices.byDomain.size())) {
            modules.add(EfaModule.open(job, device));
          }
        } catch (UnavailableException e) {
          first = first == null ? new UnavailableException(device + ": " + e.getMessage()) : first;
        }
      }
      if (first != null && (efa || modules.isEmpty())) {
        warn(job, first);
      }
      if (first != null && modules.isEmpty()) {
        throw first;
      }
      return modules;
    } catch (RuntimeException | Error e) {
      modules.forEach(BtlModule::close);
      throw e;
    }
  }

  private List<String> domainsInOrder(Job job, boolean efa) throws UnavailableException {
    try {
      List<String> domains = select(job.parameters()).stream().map(Device::domain).toList();
      return efa
          ? Adapters.HOST.rank(
              domains,
              ProcessStatus.ofThisProcess().processors(),
              job.neighbours().indexOf(job.self()) * share(job, domains.size()))
          : domains;
    } catch (UnavailableException e) {
      if (efa && Adapters.HOST.hasEfa()) {
        warn(job, e);
      }
      throw e;
    }
  }

  /**
   * Otherwise the job would run on a slower transport without a word. One rank speaks for its host.
   */
  private static void warn(Job job, UnavailableException cause) {
    if (job.neighbours().indexOf(job.self()) == 0) {
      Log.report(
          "jbtl: warning: "
              + job.self().host()
              + " has an adapter that efa cannot use: "
              + cause.getMessage());
    }
  }

  /** Opens and closes an endpoint on each device, and says what it can do. */
  static List<String> describe(Parameters values) throws UnavailableException {
    try (Devices devices = new Devices()) {
      List<String> lines = new ArrayList<>();
      for (Device device : devices.select(values)) {
        Domain domain = Hardware.acquireDomain(device, values);
        try (Port _ = Port.open(domain, device, 1)) {
          long offered = device.capabilities();
          lines.add(
              device.library()
                  + ", "
                  + device
                  + ": messages"
                  + ((offered & Fi.READ) == 0 ? "" : ", read")
                  + ((offered & Fi.WRITE) == 0 ? "" : ", write")
                  + ((offered & Fi.ATOMIC) == 0 ? "" : ", atomics")
                  + ((offered & Fi.HMEM) == 0 ? "" : ", GPU memory"));
        } finally {
          domain.release();
        }
      }
      return lines;
    }
  }

  @Override
  public void close() {
    for (Device device : found) {
      device.close();
    }
  }

  /** Returns at least one device. */
  List<Device> select(Parameters values) throws UnavailableException {
    String provider = values.get(EfaParameters.PROVIDER);
    Libfabric library = Libfabric.load(values.get(EfaParameters.LIBRARY), provider);
    String fabric = values.get(EfaParameters.FABRIC);
    String domain = values.get(EfaParameters.DOMAIN);
    for (long capabilities : wishes(values)) {
      for (Device device : library.devices(provider, capabilities)) {
        found.add(device);
        if (matches(fabric, device.fabric())
            && matches(domain, device.domain())
            && ((capabilities & Fi.ATOMIC) == 0 || device.hasCoherentAtomics())
            && beats(device, byDomain.get(device.domain()))) {
          byDomain.put(device.domain(), device);
        }
      }
      if (!byDomain.isEmpty()) {
        return new ArrayList<>(byDomain.values());
      }
    }
    throw found.isEmpty()
        ? new UnavailableException(
            library + " finds no RDM device of provider '" + provider + "'; see fi_info -l")
        : miss(provider, fabric, domain);
  }

  /** Returns the sets of capabilities to ask for, best first. */
  private static List<Long> wishes(Parameters values) {
    if (!values.get(EfaParameters.USE_DEVICE_RDMA)) {
      return List.of(MESSAGES);
    }
    // Some providers give up their fast paths for host memory when they are asked for FI_HMEM.
    boolean gpu =
        switch (values.get(EfaParameters.HMEM)) {
          case ON -> true;
          case OFF -> false;
          case AUTO -> new File("/dev/nvidiactl").exists();
        };
    long atomics = WRITES | Fi.ATOMIC;
    return gpu
        ? List.of(atomics | Fi.HMEM, WRITES | Fi.HMEM, atomics, WRITES, READS, MESSAGES)
        : List.of(atomics, WRITES, READS, MESSAGES);
  }

  private static boolean matches(String wanted, String name) {
    return wanted.isEmpty() || List.of(wanted.split("\\s*,\\s*", -1)).contains(name);
  }

  private static boolean beats(Device device, @Nullable Device earlier) {
    return earlier == null || (earlier.isDirect() && !device.isDirect());
  }

  private UnavailableException miss(String provider, String fabric, String domain) {
    SortedSet<String> existing = new TreeSet<>();
    for (Device device : found) {
      existing.add("domain " + device.domain() + " on fabric " + device.fabric());
    }
    return new UnavailableException(
        "provider '"
            + provider
            + "' has no "
            + (domain.isEmpty() ? "domain" : "domain '" + domain + "'")
            + (fabric.isEmpty() ? "" : " on fabric '" + fabric + "'")
            + "; it has "
            + String.join(", ", existing));
  }

  /** Returns how many adapters each rank of this host can have to itself. */
  private static int share(Job job, int adapters) {
    int ranks = job.neighbours().size();
    return ranks == job.peers().size()
        ? 1
        : Math.clamp(adapters / ranks, 1, job.parameters().get(Registry.MAX_RAILS));
  }
}
