import org.jspecify.annotations.NullMarked;

/** The BTL contract, its parameters and its component registry. */
@NullMarked
module org.jbtl.btl {
  requires transitive org.jbtl.mpool;
  requires jdk.jfr;
  requires org.apache.logging.log4j;

  exports org.jbtl.bootstrap;
  exports org.jbtl.btl;
  exports org.jbtl.mca;
  exports org.jbtl.btl.internal to
      org.jbtl.btl.efa,
      org.jbtl.btl.pcie,
      org.jbtl.btl.tcp,
      org.jbtl.btl.testkit,
      org.jbtl.btl.xpmem,
      org.jbtl.cli,
      org.jbtl.launch,
      org.jbtl.engine;

  uses org.jbtl.bootstrap.BootstrapProvider;
  uses org.jbtl.btl.BtlComponent;
  uses org.jbtl.mca.ParameterGroup;

  provides org.jbtl.btl.BtlComponent with
      org.jbtl.btl.internal.self.SelfComponent;
}
