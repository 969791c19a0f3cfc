package mpi;

import static mpi.Datatype.typeOf;
import static org.jbtl.engine.Direction.READ;
import static org.jbtl.engine.Direction.WRITE;
import static org.jbtl.engine.Positioning.EXPLICIT;
import static org.jbtl.engine.Positioning.INDIVIDUAL;
import static org.jbtl.engine.Positioning.ORDERED;
import static org.jbtl.engine.Positioning.SHARED;

import java.nio.Buffer;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.ParallelFile;
import org.jspecify.annotations.Nullable;

/**
 * A file that the ranks of a communicator have opened together.
 *
 * <p>Offsets and pointers count elementary types of the current {@link #setView view}. A read that
 * meets the end of the file reports what it got in its status, and changes nothing beyond that.
 * Errors are thrown unless {@link #setErrhandler} says otherwise. Under {@code THREAD_MULTIPLE},
 * threads may read and write at once, but must make the collective calls one at a time.
 */
public final class File {
  private final ParallelFile file;
  private volatile FileView view = new FileView(0, Datatype.BYTE, Datatype.BYTE, "native");
  private volatile FileView retainedView = view;

  /** Collective: opens a file with a sum of the {@code MPI.MODE_} constants. */
  public File(Comm comm, String filename, int amode) throws MPIException {
    this(comm, filename, amode, Info.NULL);
  }

  /** Collective: opens a file. Hints are kept for {@link #getInfo}, and change nothing. */
  public File(Comm comm, String filename, int amode, Info info) throws MPIException {
    file =
        ParallelFile.open(
            Library.engine(),
            comm == null ? null : comm.handleOrNull(),
            filename,
            amode,
            Info.hintsOf(info));
  }

  /** Deletes a file. */
  public static void delete(String filename) throws MPIException {
    ParallelFile.delete(Library.engine(), filename);
  }

  /** Deletes a file; hints change nothing. */
  public static void delete(String filename, Info info) throws MPIException {
    delete(filename);
  }

  /** Collective: closes the file. */
  public void close() throws MPIException {
    file().close();
  }

  /** Returns the size in bytes. */
  public long getSize() throws MPIException {
    return file().size();
  }

  /** Collective: cuts or extends the file to {@code size} bytes. */
  public void setSize(long size) throws MPIException {
    file().resize(size, false);
  }

  /** Collective: extends the file with zeros, if it is shorter than {@code size} bytes. */
  public void preallocate(long size) throws MPIException {
    file().resize(size, true);
  }

  /** Returns a new group of the ranks that opened the file. */
  public Group getGroup() throws MPIException {
    return new Group(file().group());
  }

  /** Returns the mode that the file was opened with. */
  public int getAMode() throws MPIException {
    return file().mode();
  }

  /** Returns a new object with the hints given so far. */
  public Info getInfo() throws MPIException {
    return new Info(file().hints());
  }

  /** Adds hints. */
  public void setInfo(Info info) throws MPIException {
    file().addHints(Info.hintsOf(info));
  }

  /**
   * Collective: chooses what this rank sees of the file, and moves both pointers to its start.
   *
   * @param disp where the view starts, in bytes
   * @param etype what offsets count
   * @param filetype tiles the file from {@code disp}; its gaps are hidden
   * @param datarep {@code native}, {@code internal} (the same) or {@code external32} (big-endian)
   */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep)
      throws MPIException {
    long start = file().setView(disp, typeOf(etype), typeOf(filetype), datarep);
    retainedView = new FileView(start, etype.retained(), filetype.retained(), datarep);
    view = new FileView(start, etype, filetype, datarep);
  }

  /** Collective: sets the view and adds hints. */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info)
      throws MPIException {
    setView(disp, etype, filetype, datarep);
    setInfo(info);
  }

  /** Returns the view, with the program's own datatypes, or copies of those that it has freed. */
  public FileView getView() {
    FileView given = view;
    Datatype etype = given.getEType();
    Datatype filetype = given.getFileType();
    return new FileView(
        given.getDisp(),
        etype.isNull() ? retainedView.getEType().retained() : etype,
        filetype.isNull() ? retainedView.getFileType().retained() : filetype,
        given.getDataRep());
  }

  /** Moves this rank's pointer, as {@code whence}, an {@code MPI.SEEK_} constant, says. */
  public void seek(long offset, int whence) throws MPIException {
    file().seek(offset, whence);
  }

  /** Returns this rank's pointer. */
  public long getPosition() throws MPIException {
    return file().position();
  }

  /** Collective: moves the shared pointer. */
  public void seekShared(long offset, int whence) throws MPIException {
    file().seekShared(offset, whence);
  }

  /** Returns the shared pointer. */
  public long getPositionShared() throws MPIException {
    return file().sharedPosition();
  }

  /** Returns where an offset in the view lies, in bytes from the start of the file. */
  public long getByteOffset(long offset) throws MPIException {
    return file().byteOffset(offset);
  }

  /** Returns the extent of a datatype in the file, in elements of its base type. */
  public int getTypeExtent(Datatype type) throws MPIException {
    return file()
        .policy()
        .ask(() -> Math.toIntExact(typeOf(type).extent() / typeOf(type).base().size()));
  }

  /** Returns whether each read and write is indivisible. */
  public boolean getAtomicity() throws MPIException {
    return file().isAtomic();
  }

  /** Collective: sets whether each read and write is indivisible, at the cost of a file lock. */
  public void setAtomicity(boolean atomicity) throws MPIException {
    file().setAtomic(atomicity);
  }

  /** Collective: returns once every rank's writes have reached the storage device. */
  public void sync() throws MPIException {
    file().sync();
  }

  /** Returns the error handler. */
  public Errhandler getErrhandler() throws MPIException {
    return Errhandler.of(file().policy());
  }

  /** Sets the error handler, which starts as {@link MPI#ERRORS_RETURN}. */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    file().policy().set(Errhandler.handlerOf(errhandler));
  }

  /** Hands an error code to the error handler, which may end the job. */
  public void callErrhandler(int errorCode) throws MPIException {
    file().policy().call(errorCode);
  }

  /** Reads at an offset in the view. */
  public Status readAt(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return file().access(READ, EXPLICIT, offset, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Reads at this rank's pointer. */
  public Status read(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().access(READ, INDIVIDUAL, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Reads at the shared pointer. */
  public Status readShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().access(READ, SHARED, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Collective: reads at an offset in the view. */
  public Status readAtAll(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return file()
        .accessTogether(READ, EXPLICIT, offset, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Collective: reads at this rank's pointer. */
  public Status readAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().accessTogether(READ, INDIVIDUAL, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Collective: reads at the shared pointer, in rank order. */
  public Status readOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().accessTogether(READ, ORDERED, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Writes at an offset in the view. */
  public Status writeAt(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return file().access(WRITE, EXPLICIT, offset, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Writes at this rank's pointer. */
  public Status write(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().access(WRITE, INDIVIDUAL, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Writes at the shared pointer. */
  public Status writeShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().access(WRITE, SHARED, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Collective: writes at an offset in the view. */
  public Status writeAtAll(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return file()
        .accessTogether(WRITE, EXPLICIT, offset, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Collective: writes at this rank's pointer. */
  public Status writeAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().accessTogether(WRITE, INDIVIDUAL, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Collective: writes at the shared pointer, in rank order. */
  public Status writeOrdered(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().accessTogether(WRITE, ORDERED, 0, buf, 0, count, typeOf(type), Status.FACTORY);
  }

  /** Begins {@link #readAtAll}. A file has at most one such call open. */
  public void readAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    file().beginSplit(READ, EXPLICIT, offset, buf, 0, count, typeOf(type));
  }

  /** Ends {@link #readAtAllBegin}. */
  public Status readAtAllEnd(@Nullable Object buf) throws MPIException {
    return file().endSplit(READ, EXPLICIT, Status.FACTORY);
  }

  /** Begins {@link #readAll}. A file has at most one such call open. */
  public void readAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
    file().beginSplit(READ, INDIVIDUAL, 0, buf, 0, count, typeOf(type));
  }

  /** Ends {@link #readAllBegin}. */
  public Status readAllEnd(@Nullable Object buf) throws MPIException {
    return file().endSplit(READ, INDIVIDUAL, Status.FACTORY);
  }

  /** Begins {@link #readOrdered}. A file has at most one such call open. */
  public void readOrderedBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
    file().beginSplit(READ, ORDERED, 0, buf, 0, count, typeOf(type));
  }

  /** Ends {@link #readOrderedBegin}. */
  public Status readOrderedEnd(@Nullable Object buf) throws MPIException {
    return file().endSplit(READ, ORDERED, Status.FACTORY);
  }

  /** Begins {@link #writeAtAll}. A file has at most one such call open. */
  public void writeAtAllBegin(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    file().beginSplit(WRITE, EXPLICIT, offset, buf, 0, count, typeOf(type));
  }

  /** Ends {@link #writeAtAllBegin}. */
  public Status writeAtAllEnd(@Nullable Object buf) throws MPIException {
    return file().endSplit(WRITE, EXPLICIT, Status.FACTORY);
  }

  /** Begins {@link #writeAll}. A file has at most one such call open. */
  public void writeAllBegin(@Nullable Object buf, int count, Datatype type) throws MPIException {
    file().beginSplit(WRITE, INDIVIDUAL, 0, buf, 0, count, typeOf(type));
  }

  /** Ends {@link #writeAllBegin}. */
  public Status writeAllEnd(@Nullable Object buf) throws MPIException {
    return file().endSplit(WRITE, INDIVIDUAL, Status.FACTORY);
  }

  /** Begins {@link #writeOrdered}. A file has at most one such call open. */
  public void writeOrderedBegin(@Nullable Object buf, int count, Datatype type)
      throws MPIException {
    file().beginSplit(WRITE, ORDERED, 0, buf, 0, count, typeOf(type));
  }

  /** Ends {@link #writeOrderedBegin}. */
  public Status writeOrderedEnd(@Nullable Object buf) throws MPIException {
    return file().endSplit(WRITE, ORDERED, Status.FACTORY);
  }

  /** Nonblocking {@link #readAt}, for any kind of buffer. */
  public Request iReadAt(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return file().start(READ, EXPLICIT, offset, buf, 0, count, typeOf(type), new Request());
  }

  /** Nonblocking {@link #readAt}. */
  public Request iReadAt(long offset, @Nullable Buffer buf, int count, Datatype type)
      throws MPIException {
    return iReadAt(offset, (Object) buf, count, type);
  }

  /** Nonblocking {@link #read}, for any kind of buffer. */
  public Request iRead(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().start(READ, INDIVIDUAL, 0, buf, 0, count, typeOf(type), new Request());
  }

  /** Nonblocking {@link #read}. */
  public Request iRead(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iRead((Object) buf, count, type);
  }

  /** Nonblocking {@link #readShared}, for any kind of buffer. */
  public Request iReadShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().start(READ, SHARED, 0, buf, 0, count, typeOf(type), new Request());
  }

  /** Nonblocking {@link #readShared}. */
  public Request iReadShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iReadShared((Object) buf, count, type);
  }

  /** Nonblocking {@link #readAtAll}, for any kind of buffer. */
  public Request iReadAtAll(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return iReadAt(offset, buf, count, type);
  }

  /** Nonblocking {@link #readAtAll}. */
  public Request iReadAtAll(long offset, @Nullable Buffer buf, int count, Datatype type)
      throws MPIException {
    return iReadAtAll(offset, (Object) buf, count, type);
  }

  /** Nonblocking {@link #readAll}, for any kind of buffer. */
  public Request iReadAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return iRead(buf, count, type);
  }

  /** Nonblocking {@link #readAll}. */
  public Request iReadAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iReadAll((Object) buf, count, type);
  }

  /** Nonblocking {@link #writeAt}, for any kind of buffer. */
  public Request iWriteAt(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return file().start(WRITE, EXPLICIT, offset, buf, 0, count, typeOf(type), new Request());
  }

  /** Nonblocking {@link #writeAt}. */
  public Request iWriteAt(long offset, @Nullable Buffer buf, int count, Datatype type)
      throws MPIException {
    return iWriteAt(offset, (Object) buf, count, type);
  }

  /** Nonblocking {@link #write}, for any kind of buffer. */
  public Request iWrite(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().start(WRITE, INDIVIDUAL, 0, buf, 0, count, typeOf(type), new Request());
  }

  /** Nonblocking {@link #write}. */
  public Request iWrite(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iWrite((Object) buf, count, type);
  }

  /** Nonblocking {@link #writeShared}, for any kind of buffer. */
  public Request iWriteShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return file().start(WRITE, SHARED, 0, buf, 0, count, typeOf(type), new Request());
  }

  /** Nonblocking {@link #writeShared}. */
  public Request iWriteShared(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteShared((Object) buf, count, type);
  }

  /** Nonblocking {@link #writeAtAll}, for any kind of buffer. */
  public Request iWriteAtAll(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return iWriteAt(offset, buf, count, type);
  }

  /** Nonblocking {@link #writeAtAll}. */
  public Request iWriteAtAll(long offset, @Nullable Buffer buf, int count, Datatype type)
      throws MPIException {
    return iWriteAtAll(offset, (Object) buf, count, type);
  }

  /** Nonblocking {@link #writeAll}, for any kind of buffer. */
  public Request iWriteAll(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return iWrite(buf, count, type);
  }

  /** Nonblocking {@link #writeAll}. */
  public Request iWriteAll(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteAll((Object) buf, count, type);
  }

  private ParallelFile file() throws MPIException {
    Library.engine();
    if (file.isClosed()) {
      throw new MPIException(ErrorClass.FILE.error("the file has been closed"));
    }
    return file;
  }
}
