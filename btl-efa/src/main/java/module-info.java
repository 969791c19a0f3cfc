import org.jspecify.annotations.NullMarked;

/** The transport for libfabric RDM endpoints, EFA among them. */
@NullMarked
module org.jbtl.btl.efa {
  requires org.jbtl.btl;
  requires com.sun.jna;
  requires jdk.net;

  provides org.jbtl.btl.BtlComponent with
      org.jbtl.btl.efa.internal.EfaComponent;
}
