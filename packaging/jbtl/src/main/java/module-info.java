/** The MPI and BTL APIs, with every transport. */
module org.jbtl {
  requires transitive org.jbtl.btl;
  requires transitive org.jbtl.launch;
  requires transitive org.jbtl.mpi;
  requires org.jbtl.btl.efa;
  requires org.jbtl.btl.pcie;
  requires org.jbtl.btl.tcp;
  requires org.jbtl.btl.xpmem;
}
