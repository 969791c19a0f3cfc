import org.jspecify.annotations.NullMarked;

/** The transport within a host: shared-memory rings and single copy. It exports nothing. */
@NullMarked
module org.jbtl.btl.xpmem {
  requires org.jbtl.btl;
  requires com.sun.jna;

  provides org.jbtl.btl.BtlComponent with
      org.jbtl.btl.xpmem.internal.XpmemComponent;
}
