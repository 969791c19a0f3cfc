import org.jspecify.annotations.NullMarked;

/** The transport for PCIe apertures and DMA engines. Programs use it through the BTL contract. */
@NullMarked
module org.jbtl.btl.pcie {
  requires org.jbtl.btl;

  provides org.jbtl.btl.BtlComponent with
      org.jbtl.btl.pcie.internal.PcieComponent;
}
