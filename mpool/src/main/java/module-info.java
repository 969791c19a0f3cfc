import org.jspecify.annotations.NullMarked;

/** Memory for transports: spans, memory kinds, shareable pools and registrations. */
@NullMarked
module org.jbtl.mpool {
  requires transitive org.jspecify;
  requires com.sun.jna;

  exports org.jbtl.mpool;
  exports org.jbtl.mpool.internal to
      org.jbtl.btl,
      org.jbtl.btl.efa,
      org.jbtl.btl.pcie,
      org.jbtl.btl.tcp,
      org.jbtl.btl.xpmem,
      org.jbtl.cli,
      org.jbtl.launch,
      org.jbtl.engine;
}
