package org.jbtl.btl.efa.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jbtl.btl.efa.internal.Provider.RXM_1;
import static org.jbtl.btl.efa.internal.Provider.SHM_1;
import static org.jbtl.btl.efa.internal.Provider.STRICT;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.efa.internal.fabric.Device;
import org.jbtl.btl.efa.internal.fabric.Domain;
import org.jbtl.btl.efa.internal.fabric.Port;
import org.jbtl.btl.testkit.Prerequisites;
import org.jbtl.launch.Bootstraps;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache.Limits;
import org.jbtl.mpool.Span;
import org.junit.jupiter.api.Test;

class OpeningTest extends OnStrictFabric {
  private final EfaComponent component = new EfaComponent();

  @Test
  void messagesAreLongerOverTcpUnlessTheUserSaysOtherwise() {
    Parameters defaults = Parameters.defaults();
    assertThat(EfaParameters.limits("efa", defaults).maxSend()).isLessThan(64 << 10);
    assertThat(EfaParameters.limits("tcp;ofi_rxm", defaults).maxSend()).isGreaterThan(512 << 10);
    assertThat(EfaParameters.limits("tcp", defaults.with("btl_efa_max_send_size", "8k")).maxSend())
        .isEqualTo(8 << 10);
  }

  @Test
  void declinesWithoutADeviceBeforeLoadingJna() throws Exception {
    Prerequisites.requireHardware(
        !new File("/sys/bus/pci/drivers/efa").exists(), "this host has the EFA driver");
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(new File(entry).toURI().toURL());
    }
    List<String> loaded = new ArrayList<>();
    try (URLClassLoader fresh =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            loaded.add(name);
            return super.findClass(name);
          }
        }) {
      Class<?> values = fresh.loadClass(Parameters.class.getName());
      Class<?> type = fresh.loadClass(EfaComponent.class.getName());
      Object copy = type.getConstructor().newInstance();
      Object defaults = values.getMethod("defaults").invoke(null);
      assertThatThrownBy(() -> type.getMethod("probe", values).invoke(copy, defaults))
          .cause()
          .hasMessageContainingAll("no EFA device", "btl_efa_provider");
    }
    assertThat(loaded).contains(EfaParameters.class.getName()).noneMatch(n -> n.contains(".jna."));
  }

  @Test
  void namesAMissingLibraryAndAMissingProvider() {
    assertUnavailable(
        Pair.parameters(RXM_1, "library=/nonexistent/libfabric.so"),
        "cannot load /nonexistent/libfabric.so",
        "btl_efa_library");
    assertUnavailable(Pair.parameters(RXM_1, "library=libm.so.6"), "fi_version");
    assertUnavailable(Pair.parameters(RXM_1, "provider=pigeon"), "no RDM device", "'pigeon'");
  }

  @Test
  void matchesNamesExactlyAndListsWhatExists() throws Exception {
    assertThat(component.probe(Pair.parameters(STRICT, "domain=efa_1-rdm")))
        .singleElement()
        .asString()
        .endsWith("fabric efa-direct, domain efa_1-rdm: messages, read, write");
    assertUnavailable(
        Pair.parameters(STRICT, "domain=efa_1"),
        "no domain 'efa_1'",
        "domain efa_1-rdm on fabric efa,",
        "domain efa_10-rdm on fabric efa-direct");
    assertUnavailable(Pair.parameters(STRICT, "fabric=efa-dir"), "on fabric 'efa-dir'");
  }

  @Test
  void eachRankOpensAnotherAdapterAndPrefersTheFullFabric() throws Exception {
    Parameters values = Pair.parameters(STRICT, "domain=", "fabric=");
    assertThat(component.probe(values)).hasSize(2).allMatch(line -> line.contains("fabric efa,"));
    List<Job> jobs = Pair.jobs(values);
    List<BtlModule> first = component.open(jobs.get(0));
    List<BtlModule> second = component.open(jobs.get(1));
    assertThat(first).hasSize(1);
    assertThat(StrictFabric.get("domains")).isEqualTo(2);
    assertThat(((EfaModule) second.get(0)).hardware.domain)
        .isNotSameAs(((EfaModule) first.get(0)).hardware.domain);
    first.forEach(BtlModule::close);
    second.forEach(BtlModule::close);
  }

  @Test
  void modulesShareADomainAndItsRegistrations() throws Exception {
    try (Pair pair = new Pair(STRICT)) {
      assertThat(StrictFabric.get("domains")).isOne();
      Span memory = Pair.memory(1 << 16);
      pair.near.register(memory, Access.READ).close();
      pair.near.close();
      assertThat(StrictFabric.get("domains")).isOne();
      assertThat(pair.far.register(memory, Access.READ).key().isExposed()).isTrue();
      assertThat(pair.far.counters().snapshot()).containsOnlyKeys("rcache_hits");
    }
  }

  @Test
  void aFailureAtAnyStepUnwindsTheEarlierOnes() {
    Job job = Pair.jobs(Pair.parameters(STRICT)).getFirst();
    List<String> reasons = new ArrayList<>();
    for (boolean opened = false; !opened; ) {
      StrictFabric.set("fail_step", reasons.size() + 1L);
      try {
        Pair.open(job).close();
        opened = true;
      } catch (UnavailableException e) {
        reasons.add(e.getMessage());
      }
      assertThat(StrictFabric.get("objects")).as("open after %s", reasons).isZero();
    }
    assertThat(reasons).allMatch(text -> text.contains("efa_1-rdm") && text.contains("memory"));
    assertThat(String.join("\n", reasons))
        .containsSubsequence(
            "fi_fabric",
            "fi_domain",
            "fi_eq_open",
            "fi_cq_open",
            "fi_av_open",
            "fi_endpoint",
            "fi_ep_bind",
            "fi_enable",
            "fi_getname",
            "fi_mr_regattr",
            "fi_recv");
  }

  @Test
  void anAdapterThatFailsToOpenIsReportedOnce() throws Exception {
    List<String> options =
        List.of("-XX:TieredStopAtLevel=1", "-Djbtl.mca.btl_efa_library=" + StrictFabric.library());
    try (LocalJob job =
        LocalLauncher.java(
                2, options, System.getProperty("java.class.path"), OpenOnce.class.getName())
            .environment("STRICT_fail_step", "2")
            .start()) {
      assertThat(job.await(Duration.ofMinutes(2))).as(job::output).isZero();
      assertThat(job.output())
          .containsOnlyOnce("has an adapter that efa cannot use")
          .contains("fi_domain failed");
    }
  }

  static final class OpenOnce {
    public static void main(String[] args) {

      Btl.open(Bootstraps.detect(), Parameters.load(), List.of(new EfaComponent())).close();
    }
  }

  @Test
  void closingABusyDomainDamagesNothing() throws Exception {
    try (Devices devices = new Devices()) {
      Device device = devices.select(Pair.parameters(STRICT)).getFirst();
      Domain domain = Domain.acquire(device, Limits.DEFAULT, false);
      Port busy = Port.open(domain, device, 1);
      domain.release();
      assertThat(StrictFabric.get("domains")).isOne();

      assertThat(Domain.acquire(device, Limits.DEFAULT, false)).isSameAs(domain);
      Port.open(domain, device, 1).close();
      busy.close();
      domain.release();
    }
  }

  @Test
  void derivesCacheLimitsFromTheDevice() throws Exception {
    StrictFabric.set("mr_count", 200);
    try (Devices devices = new Devices()) {
      Device device = devices.select(Pair.parameters(STRICT)).getFirst();
      assertThat(CacheLimits.of(device, Pair.parameters(STRICT)))
          .extracting(Limits::soft, Limits::hard, Limits::stale)
          .containsExactly(180, 180, 180);
      Parameters set = Pair.parameters(STRICT, "mr_max_cached_count=7", "mr_max_cached_size=1m");
      assertThat(CacheLimits.of(device, set)).isEqualTo(new Limits(7, 180, 7, 1 << 20));
    }
  }

  @Test
  void refusesPeersThatItCannotTalkTo() throws Exception {
    Job job = Pair.jobs(Pair.parameters(RXM_1)).getFirst();
    Peer peer = job.peers().get(1);
    try (EfaModule module = Pair.open(job);
        EfaModule other = Pair.open(Pair.jobs(Pair.parameters(SHM_1)).getLast())) {
      assertThatThrownBy(() -> module.addPeer(peer, other.address()))
          .hasMessageContainingAll("tcp;ofi_rxm", "rank 1", "shm");
      byte[] newer = module.address();
      newer[3]++;
      assertThatThrownBy(() -> module.addPeer(peer, newer))
          .hasMessageContaining("version " + (Frame.VERSION + 1));
      for (int length = 0; length < newer.length; length++) {
        byte[] cut = Arrays.copyOf(module.address(), length);
        assertThatThrownBy(() -> module.addPeer(peer, cut)).hasMessageContaining("malformed");
      }
      Peer remote = new Peer(1, "elsewhere", 1, false, false);
      assertThatThrownBy(() -> module.addPeer(remote, module.address()))
          .hasMessageContaining("only this host");
    }
  }

  private void assertUnavailable(Parameters values, String... words) {
    assertThatThrownBy(() -> component.probe(values))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll(words);
  }
}
