package org.jbtl.btl.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.internal.self.SelfComponent;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.ParameterException;
import org.jbtl.mca.Parameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryTest {
  private final Registry registry =
      new Registry(
          List.of(
              new SelfComponent(),
              new Declared("xpmem", List.of("sm", "vader")),
              new Declared("efa", List.of("ofi")),
              new Declared("tcp", List.of())),
          List.of());

  private record Declared(String name, List<String> aliases) implements BtlComponent {
    @Override
    public CommonParameters common() {
      return new CommonParameters(name, new SelfComponent().common().limits(Parameters.defaults()));
    }

    @Override
    public String description() {
      return "Only declares parameters";
    }

    @Override
    public List<Parameter<?>> parameters() {
      return name.equals("tcp") ? List.of(Parameter.list("btl_tcp_if_include", "")) : List.of();
    }

    @Override
    public List<String> probe(Parameters parameters) {
      return List.of();
    }

    @Override
    public List<BtlModule> open(Job job) {
      return List.of();
    }
  }

  private static Parameters environment(String name, String value) {
    return Parameters.load(new Properties(), Map.of(name, value, "HOME", "/nowhere"));
  }

  private List<String> selected(String list) {
    return registry.select(Parameters.defaults().with("btl", list)).stream()
        .map(BtlComponent::name)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                 | efa self tcp xpmem
          tcp                | self tcp
          self, vader ,      | self xpmem
          sm,ofi,openib      | efa self xpmem
          ^tcp,ofi           | self xpmem
          ^ self             | efa self tcp xpmem
          ^uct,^openib       | efa self tcp xpmem
          """)
  void listsIncludeAndExclude(String list, String expected) {
    assertThat(selected(list)).containsExactly(expected.split(" ", -1));
  }

  @Test
  void badListsAreExplained() {
    assertThatThrownBy(() -> selected("self,xpmen"))
        .hasMessageContainingAll("no component 'xpmen'", "did you mean 'xpmem'?", "the API");
    assertThatThrownBy(() -> selected("tcp,^sm")).hasMessageContaining("a ^ goes at the start");
  }

  @Test
  void aTransportThatIsNotInstalledMayBeExcludedButNotChosen() {
    Registry bare = new Registry(List.of(new SelfComponent()), List.of());
    assertThat(bare.select(Parameters.defaults().with("btl", "^uct,openib,ofi"))).hasSize(1);
    assertThatThrownBy(() -> bare.select(Parameters.defaults().with("btl", "ofi")))
        .hasMessageContaining("no component 'ofi'");
  }

  @ParameterizedTest
  @CsvSource({
    "OMPI_MCA_btl_tcp_if_inclde, btl_tcp_if_include",
    "OMPI_MCA_btl_tpc_if_include, btl_tcp_if_include",
    "OMPI_MCA_blt, btl",
    "OMPI_MCA_btl_xpmem_eager_limt, btl_xpmem_eager_limit",
    "JBTL_MCA_btls, btl",
    "JBTL_MCA_btl_xpmem_eager, btl_xpmem_eager_limit",
    "JBTL_MCA_btl_if_include, btl_tcp_if_include",
    "JBTL_MCA_btl_verbose, btl_base_verbose",
    "JBTL_MCA_btl-base-verbose, btl_base_verbose",
    "JBTL_MCA_mca_base_param_file, mca_base_param_files"
  })
  void aMisspeltNameSuggestsTheNearest(String variable, String meant) {
    assertThatThrownBy(() -> registry.validate(environment(variable, "1")))
        .isInstanceOf(ParameterException.class)
        .hasMessageEndingWith("(from " + variable + "); did you mean " + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pml",
        "mtl",
        "mtl_base_verbose",
        "orte_base_help_aggregate",
        "coll_tuned_use_dynamic_rules",
        "mpi_leave_pinned",
        "btl_base_warn_component_unused",
        "btl_tcp_links",
        "btl_tcp_port_min_v4",
        "btl_vader_single_copy_mechanism",
        "btl_sm_eager_limit",
        "btl_ofi_eager_limit",
        "btl_openib_allow_ib",
        "btl_elsewhere_eager_limit"
      })
  void othersSettingsPassQuietly(String name) {
    for (String prefix : List.of("OMPI_MCA_", "JBTL_MCA_")) {
      assertThatCode(() -> registry.validate(environment(prefix + name, "x")))
          .doesNotThrowAnyException();
    }
  }

  @Test
  void anUnknownNameIsRefusedUnlessItComesThroughMpirun() {
    registry.validate(environment("OMPI_MCA_cpu_type", "x86_64"));
    assertThatThrownBy(() -> registry.validate(environment("JBTL_MCA_cpu_type", "x86_64")))
        .hasMessageContaining("there is no parameter cpu_type");
  }

  @Test
  void valuesAreCheckedEvenForTransportsThatAreNotUsed() {
    Parameters values = environment("JBTL_MCA_btl_efa_eager_limit", "lots").with("btl", "tcp");
    assertThatThrownBy(() -> registry.validate(values)).hasMessageContaining("bad value 'lots'");
  }

  @Test
  void twoComponentsCannotShareAName() {
    var twins = List.of(new SelfComponent(), new Declared("self", List.of()));
    assertThatThrownBy(() -> new Registry(twins, List.of()))
        .hasMessageContaining("two components are named self");
  }

  @Test
  void selfIsDiscovered() {
    assertThat(Registry.discover().declarations()).containsKeys("base", "self");
  }
}
