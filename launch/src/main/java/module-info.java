import org.jspecify.annotations.NullMarked;

/** Bootstraps for PMIx, PMI-1 and single processes, and launchers for one host and one JVM. */
@NullMarked
module org.jbtl.launch {
  requires transitive org.jbtl.btl;
  requires com.sun.jna;

  exports org.jbtl.launch;
  exports org.jbtl.launch.internal.local to
      org.jbtl.cli;

  opens org.jbtl.launch.internal.pmi to
      com.sun.jna;

  provides org.jbtl.mca.ParameterGroup with
      org.jbtl.launch.internal.LaunchParameters;
  provides org.jbtl.bootstrap.BootstrapProvider with
      org.jbtl.launch.internal.DetectingProvider;
}
