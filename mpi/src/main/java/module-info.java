import org.jspecify.annotations.NullMarked;

/** MPI for Java, compatible with the class files that were compiled against Open MPI's bindings. */
@NullMarked
module org.jbtl.mpi {
  requires transitive org.jbtl.btl;
  requires org.jbtl.engine;

  exports mpi;
}
