package mpi;

import static org.jbtl.mpi.internal.file.Direction.READ;
import static org.jbtl.mpi.internal.file.Direction.WRITE;
import static org.jbtl.mpi.internal.file.Positioning.EXPLICIT;
import static org.jbtl.mpi.internal.file.Positioning.INDIVIDUAL;
import static org.jbtl.mpi.internal.file.Positioning.ORDERED;
import static org.jbtl.mpi.internal.file.Positioning.SHARED;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.file.Access;
import org.jbtl.mpi.internal.file.Direction;
import org.jbtl.mpi.internal.file.OpenFile;
import org.jbtl.mpi.internal.file.Positioning;
import org.jbtl.mpi.internal.file.Transferred;
import org.jspecify.annotations.Nullable;

/** The blocking and split reads and writes of {@link File}. */
abstract class BlockingFileCalls extends FileBase {
  private record Split(Direction direction, Positioning positioning, Transferred result) {}

  private @Nullable Split split;

  BlockingFileCalls(OpenFile file) {
    super(file);
  }

  /** Reads at an offset in the view. */
  public Status readAt(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return Status.of(alone(access(READ, EXPLICIT, offset, buf, count, type)));
  }

  /** Reads at this rank's pointer. */
  public Status read(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(alone(access(READ, INDIVIDUAL, 0, buf, count, type)));
  }

  /** Reads at the shared pointer. */
  public Status readShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(alone(access(READ, SHARED, 0, buf, count, type)));
  }

  /** Collective: reads at an offset in the view. */
  public Status readAtAll(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return Status.of(together(access(READ, EXPLICIT, offset, buf, count, type)));
  }

  /** Collective: reads at this rank's pointer. */
  public Status readAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(together(access(READ, INDIVIDUAL, 0, buf, count, type)));
  }

  /** Collective: reads at the shared pointer, in rank order. */
  public Status readOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(together(access(READ, ORDERED, 0, buf, count, type)));
  }

  /** Writes at an offset in the view. */
  public Status writeAt(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return Status.of(alone(access(WRITE, EXPLICIT, offset, buf, count, type)));
  }

  /** Writes at this rank's pointer. */
  public Status write(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(alone(access(WRITE, INDIVIDUAL, 0, buf, count, type)));
  }

  /** Writes at the shared pointer. */
  public Status writeShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(alone(access(WRITE, SHARED, 0, buf, count, type)));
  }

  /** Collective: writes at an offset in the view. */
  public Status writeAtAll(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return Status.of(together(access(WRITE, EXPLICIT, offset, buf, count, type)));
  }

  /** Collective: writes at this rank's pointer. */
  public Status writeAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(together(access(WRITE, INDIVIDUAL, 0, buf, count, type)));
  }

  /** Collective: writes at the shared pointer, in rank order. */
  public Status writeOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return Status.of(together(access(WRITE, ORDERED, 0, buf, count, type)));
  }

  /** Begins {@link #readAtAll}. A file has at most one such call open. */
  public void readAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    begin(access(READ, EXPLICIT, offset, buf, count, type));
  }

  /** Ends {@link #readAtAllBegin}. */
  public Status readAtAllEnd(@Nullable Object buf) throws MPIException {
    return end(READ, EXPLICIT);
  }

  /** Begins {@link #readAll}. A file has at most one such call open. */
  public void readAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
    begin(access(READ, INDIVIDUAL, 0, buf, count, type));
  }

  /** Ends {@link #readAllBegin}. */
  public Status readAllEnd(@Nullable Object buf) throws MPIException {
    return end(READ, INDIVIDUAL);
  }

  /** Begins {@link #readOrdered}. A file has at most one such call open. */
  public void readOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
    begin(access(READ, ORDERED, 0, buf, count, type));
  }

  /** Ends {@link #readOrderedBegin}. */
  public Status readOrderedEnd(@Nullable Object buf) throws MPIException {
    return end(READ, ORDERED);
  }

  /** Begins {@link #writeAtAll}. A file has at most one such call open. */
  public void writeAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    begin(access(WRITE, EXPLICIT, offset, buf, count, type));
  }

  /** Ends {@link #writeAtAllBegin}. */
  public Status writeAtAllEnd(@Nullable Object buf) throws MPIException {
    return end(WRITE, EXPLICIT);
  }

  /** Begins {@link #writeAll}. A file has at most one such call open. */
  public void writeAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
    begin(access(WRITE, INDIVIDUAL, 0, buf, count, type));
  }

  /** Ends {@link #writeAllBegin}. */
  public Status writeAllEnd(@Nullable Object buf) throws MPIException {
    return end(WRITE, INDIVIDUAL);
  }

  /** Begins {@link #writeOrdered}. A file has at most one such call open. */
  public void writeOrderedBegin(@Nullable Object buf, int count, Datatype type)
      throws MPIException {
    begin(access(WRITE, ORDERED, 0, buf, count, type));
  }

  /** Ends {@link #writeOrderedBegin}. */
  public Status writeOrderedEnd(@Nullable Object buf) throws MPIException {
    return end(WRITE, ORDERED);
  }

  private Transferred together(Access access) throws MPIException {
    return callTogether(Collective.FILE_ACCESS, file -> file.accessTogether(access));
  }

  private void begin(Access access) throws MPIException {
    runTogether(
        Collective.FILE_ACCESS,
        file -> {
          if (split != null) {
            throw ErrorClass.OTHER.error("a split collective call is already open");
          }
          split = new Split(access.direction(), access.positioning(), file.accessTogether(access));
        });
  }

  private Status end(Direction direction, Positioning positioning) throws MPIException {
    return call(
        file -> {
          Split begun = split;
          if (begun == null || begun.direction != direction || begun.positioning != positioning) {
            throw ErrorClass.OTHER.error("no split collective call of this kind was begun");
          }
          split = null;
          return Status.of(begun.result);
        });
  }
}
