import org.jspecify.annotations.NullMarked;

/** A transport over Unix domain sockets that uses only the exported API. */
@NullMarked
module org.example.btl.unix {
  requires org.jbtl.btl;

  provides org.jbtl.btl.BtlComponent with
      org.example.btl.unix.UnixComponent;
}
