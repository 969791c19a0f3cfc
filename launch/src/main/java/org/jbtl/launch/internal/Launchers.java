package org.jbtl.launch.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.launch.internal.local.LocalBootstrap;
import org.jbtl.launch.internal.pmi.Pmi1Bootstrap;
import org.jbtl.launch.internal.pmi.PmixBootstrap;
import org.jbtl.mca.Parameters;

/** Tells from the environment which launcher started this process. */
final class Launchers {
  /** Where launchers put the number of processes. A batch script alone has none of these. */
  private static final List<String> SIZES =
      List.of(
          "OMPI_COMM_WORLD_SIZE",
          "PMI_SIZE",
          "SLURM_STEP_NUM_TASKS",
          "MV2_COMM_WORLD_SIZE",
          "PALS_LOCAL_SIZE",
          "JSM_NAMESPACE_SIZE",
          "FLUX_JOB_SIZE");

  private Launchers() {}

  static Bootstrap connect(Map<String, String> environment, Parameters parameters) {
    try {
      return switch (parameters.get(LaunchParameters.BOOTSTRAP)) {
        case AUTO -> detect(environment, parameters);
        case PMIX -> pmix(parameters);
        case PMI1 -> Pmi1Bootstrap.connect(environment);
        case SINGLETON -> new Singleton();
      };
    } catch (IOException e) {
      throw new UncheckedIOException("cannot join the job: " + e.getMessage(), e);
    }
  }

  private static Bootstrap detect(Map<String, String> environment, Parameters parameters)
      throws IOException {
    String socket = environment.get(LocalBootstrap.SOCKET);
    if (socket != null) {
      return LocalBootstrap.join(socket);
    }
    boolean pmi1 = environment.containsKey("PMI_FD") || environment.containsKey("PMI_PORT");
    // Hydra's ranks inherit the PMIx variables of the Slurm step that runs its proxies.
    boolean hydra = pmi1 && environment.containsKey("MPI_LOCALNRANKS");
    if (environment.containsKey("PMIX_RANK") && !hydra) {
      return pmix(parameters);
    }
    if (pmi1) {
      return Pmi1Bootstrap.connect(environment);
    }
    for (String name : SIZES) {
      String size = environment.getOrDefault(name, "1");
      if (!size.equals("1")) {
        throw new IOException(
            name
                + "="
                + size
                + " says that a launcher started several processes, but it offers neither PMIx"
                + " nor PMI-1. With Slurm, use srun --mpi=pmix or --mpi=pmi2. To run each process"
                + " alone, set JBTL_MCA_launch_bootstrap=singleton");
      }
    }
    return new Singleton();
  }

  private static Bootstrap pmix(Parameters parameters) throws IOException {
    return PmixBootstrap.connect(parameters.get(LaunchParameters.PMIX_LIBRARY));
  }
}
