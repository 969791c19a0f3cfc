import org.jspecify.annotations.NullMarked;

/** MPI for Java, compatible with the class files that were compiled against Open MPI's bindings. */
@NullMarked
module org.jbtl.mpi {
  requires transitive org.jbtl.btl;
  requires org.jbtl.launch;

  exports mpi;

  provides org.jbtl.mca.ParameterGroup with
      org.jbtl.mpi.internal.MpiParameters,
      org.jbtl.mpi.internal.coll.CollectiveParameters;
}
