import org.jspecify.annotations.NullMarked;

/** The message layer on which the MPI APIs stand. Programs do not use it themselves. */
@NullMarked
module org.jbtl.engine {
  requires transitive org.jbtl.btl;
  requires org.jbtl.launch;

  exports org.jbtl.engine to
      org.jbtl.mpi,
      org.jbtl.mpj;

  provides org.jbtl.mca.ParameterGroup with
      org.jbtl.engine.internal.MpiParameters,
      org.jbtl.engine.internal.coll.CollectiveParameters;
}
