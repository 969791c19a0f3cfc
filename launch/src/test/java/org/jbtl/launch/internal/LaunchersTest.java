package org.jbtl.launch.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.jbtl.mca.Parameters;
import org.junit.jupiter.api.Test;

class LaunchersTest {
  private static final Parameters DEFAULTS = Parameters.defaults();

  @Test
  void aLauncherThatWeCannotTalkToIsAnError() {
    Map<String, String> srun = Map.of("SLURM_STEP_NUM_TASKS", "4");
    assertThatThrownBy(() -> Launchers.connect(srun, DEFAULTS))
        .hasMessageContainingAll("SLURM_STEP_NUM_TASKS=4", "srun --mpi=pmix");
    assertThat(Launchers.connect(srun, DEFAULTS.with("launch_bootstrap", "singleton")).size())
        .isEqualTo(1);
  }

  @Test
  void aBatchScriptMayRunASingleton() {
    assertThat(Launchers.connect(Map.of("SLURM_NTASKS", "4"), DEFAULTS).size()).isEqualTo(1);
  }

  @Test
  void aMissingPmixLibraryIsNamed() {
    Parameters wrong = DEFAULTS.with("launch_pmix_library", "/nowhere/libpmix.so.2");
    assertThatThrownBy(() -> Launchers.connect(Map.of("PMIX_RANK", "0"), wrong))
        .hasMessageContainingAll("launch_pmix_library", "/nowhere/libpmix.so.2");
  }

  @Test
  void aClosedPmiDescriptorIsNamed() {
    Map<String, String> hydra = Map.of("PMI_FD", "99999", "PMI_RANK", "0", "PMI_SIZE", "2");
    assertThatThrownBy(() -> Launchers.connect(hydra, DEFAULTS))
        .hasMessageContaining("PMI_FD=99999 is no open socket");
  }

  @Test
  void hydraInsideAPmixStepIsTheLauncher() {
    Map<String, String> nested =
        Map.of(
            "PMIX_RANK",
            "0",
            "MPI_LOCALNRANKS",
            "2",
            "PMI_FD",
            "99999",
            "PMI_RANK",
            "0",
            "PMI_SIZE",
            "2");
    Parameters noPmix = DEFAULTS.with("launch_pmix_library", "/nowhere/libpmix.so.2");
    assertThatThrownBy(() -> Launchers.connect(nested, noPmix))
        .hasMessageMatching(".*(PMI_FD|PMI-1).*");
  }
}
