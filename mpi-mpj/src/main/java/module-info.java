import org.jspecify.annotations.NullMarked;

/** MPI for Java, compatible with the class files that were compiled against MPJ Express 0.44. */
@NullMarked
module org.jbtl.mpj {
  requires transitive org.jspecify;
  requires org.jbtl.engine;

  exports mpi;
  exports mpjbuf;
}
