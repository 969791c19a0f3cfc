import org.jspecify.annotations.NullMarked;

/** The transport for any network, in plain Java. */
@NullMarked
module org.jbtl.btl.tcp {
  requires org.jbtl.btl;
  requires jdk.net;

  provides org.jbtl.btl.BtlComponent with
      org.jbtl.btl.tcp.internal.TcpComponent;
}
