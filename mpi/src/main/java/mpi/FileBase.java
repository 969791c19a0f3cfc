package mpi;

import java.util.function.Consumer;
import java.util.function.Function;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.file.Access;
import org.jbtl.mpi.internal.file.Direction;
import org.jbtl.mpi.internal.file.OpenFile;
import org.jbtl.mpi.internal.file.Positioning;
import org.jbtl.mpi.internal.file.Transferred;
import org.jspecify.annotations.Nullable;

/** What every call on a {@link File} goes through. */
abstract class FileBase {
  final ErrorPolicy policy = new ErrorPolicy(Errhandler.RETURN);

  /** Null once closed. */
  volatile @Nullable OpenFile opened;

  FileBase(OpenFile file) {
    opened = file;
  }

  static Access access(
      Direction direction,
      Positioning positioning,
      long offset,
      @Nullable Object buffer,
      int count,
      Datatype type) {
    return new Access(
        direction, positioning, offset, buffer, count, () -> Datatype.committed(type));
  }

  final Transferred alone(Access access) throws MPIException {
    return call(file -> file.access(access));
  }

  final <T> T call(Function<OpenFile, T> body) throws MPIException {
    Library.check();
    OpenFile file = opened;
    if (file == null) {
      throw new MPIException(ErrorClass.FILE.error("the file has been closed"));
    }
    try {
      return body.apply(file);
    } catch (RuntimeException e) {
      throw policy.raise(e);
    }
  }

  final void run(Consumer<OpenFile> body) throws MPIException {
    call(
        file -> {
          body.accept(file);
          return file;
        });
  }

  /** As {@link #call}, for a collective call. */
  final <T> T callTogether(Collective kind, Function<OpenFile, T> body) throws MPIException {
    return call(file -> file.collectively(kind, () -> body.apply(file)));
  }

  final void runTogether(Collective kind, Consumer<OpenFile> body) throws MPIException {
    callTogether(
        kind,
        file -> {
          body.accept(file);
          return file;
        });
  }
}
