import org.jspecify.annotations.NullMarked;

/** The {@code jbtl} command. */
@NullMarked
module org.jbtl.cli {
  requires com.google.gson;
  requires info.picocli;
  requires java.instrument;
  requires jdk.compiler;
  requires org.jbtl.btl;
  requires org.jbtl.launch;
  requires org.jbtl.mpi;

  opens org.jbtl.cli to
      info.picocli;
  opens org.jbtl.cli.bench to
      info.picocli;
  opens org.jbtl.cli.check to
      com.google.gson,
      info.picocli;
  opens org.jbtl.cli.info to
      com.google.gson,
      info.picocli;
}
