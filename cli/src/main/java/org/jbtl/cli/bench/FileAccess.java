package org.jbtl.cli.bench;

import java.nio.file.Path;
import mpi.Datatype;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** The ranks' blocks alternate in a file, as those of a distributed matrix do. */
final class FileAccess extends Workload {
  static final int BLOCK_BYTES = 64;

  private static final int BLOCK = BLOCK_BYTES / Double.BYTES;

  private final Data out = allocate(count);
  private final Data in = allocate(count);
  private final Datatype mine = Datatype.createVector(count / BLOCK, BLOCK, BLOCK * ranks, type);
  private final File file;

  FileAccess(Case timed, Intracomm ranksInvolved) throws MPIException {
    super(timed, ranksInvolved);
    long[] pid = {ProcessHandle.current().pid()};
    world.bcast(pid, 1, MPI.LONG, 0);
    Path path = Path.of(System.getProperty("java.io.tmpdir"), "jbtl-bench-" + pid[0]);
    file =
        new File(
            world,
            path.toString(),
            MPI.MODE_CREATE | MPI.MODE_EXCL | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    mine.commit();
    file.setView((long) BLOCK_BYTES * rank, type, mine, "native");
  }

  @Override
  public void close() throws MPIException {
    file.close();
    mine.free();
  }

  @Override
  void step(long number) throws MPIException {
    write(out, 0, number + rank);
    file.writeAtAll(0, out.buffer, count, type);
    file.readAtAll(0, in.buffer, count, type);
    expect(in, 0, number + rank);
  }
}
