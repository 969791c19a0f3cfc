package mpi;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.file.AccessMode;
import org.jbtl.mpi.internal.file.Members;
import org.jbtl.mpi.internal.file.OpenFile;
import org.jbtl.mpi.internal.file.Storage;

/**
 * A file that the ranks of a communicator have opened together.
 *
 * <p>Offsets and pointers count elementary types of the current {@link #setView view}. A read that
 * meets the end of the file reports what it got in its status, and changes nothing beyond that.
 * Errors are thrown unless {@link #setErrhandler} says otherwise. Under {@code THREAD_MULTIPLE},
 * threads may read and write at once, but must make the collective calls one at a time.
 */
public final class File extends NonblockingFileCalls {
  private final Map<String, String> hints = Collections.synchronizedMap(new LinkedHashMap<>());
  private volatile FileView view = new FileView(0, Datatype.BYTE, Datatype.BYTE, "native");
  private volatile FileView retainedView = view;

  /** Collective: opens a file with a sum of the {@code MPI.MODE_} constants. */
  public File(Comm comm, String filename, int amode) throws MPIException {
    this(comm, filename, amode, Info.NULL);
  }

  /** Collective: opens a file. Hints are kept for {@link #getInfo}, and change nothing. */
  public File(Comm comm, String filename, int amode, Info info) throws MPIException {
    super(open(comm, filename, amode, info));
    setInfo(info);
  }

  /** Deletes a file. */
  public static void delete(String filename) throws MPIException {
    Library.check();
    try {
      Storage.delete(MpiError.present(filename, "filename"));
    } catch (RuntimeException e) {
      throw new MPIException(MpiError.from(e));
    }
  }

  /** Deletes a file; hints change nothing. */
  public static void delete(String filename, Info info) throws MPIException {
    delete(filename);
  }

  /** Collective: closes the file. */
  public void close() throws MPIException {
    runTogether(
        Collective.FILE_CLOSE,
        file -> {
          opened = null;
          file.close();
        });
  }

  /** Returns the size in bytes. */
  public long getSize() throws MPIException {
    return call(OpenFile::size);
  }

  /** Collective: cuts or extends the file to {@code size} bytes. */
  public void setSize(long size) throws MPIException {
    runTogether(Collective.FILE_RESIZE, file -> file.resize(size, false));
  }

  /** Collective: extends the file with zeros, if it is shorter than {@code size} bytes. */
  public void preallocate(long size) throws MPIException {
    runTogether(Collective.FILE_RESIZE, file -> file.resize(size, true));
  }

  /** Returns a new group of the ranks that opened the file. */
  public Group getGroup() throws MPIException {
    return call(file -> new Group(file.processes()));
  }

  /** Returns the mode that the file was opened with. */
  public int getAMode() throws MPIException {
    return call(file -> file.mode().bits());
  }

  /** Returns a new object with the hints given so far. */
  public Info getInfo() throws MPIException {
    return call(file -> Info.of(new LinkedHashMap<>(hints)));
  }

  /** Adds hints. */
  public void setInfo(Info info) throws MPIException {
    run(file -> hints.putAll(Info.hintsOf(info)));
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
    runTogether(
        Collective.FILE_VIEW,
        file -> {
          long start =
              file.setView(
                  disp,
                  () -> Datatype.committed(etype),
                  () -> Datatype.committed(filetype),
                  datarep);
          retainedView = new FileView(start, etype.retained(), filetype.retained(), datarep);
          view = new FileView(start, etype, filetype, datarep);
        });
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
    run(file -> file.seek(offset, whence));
  }

  /** Returns this rank's pointer. */
  public long getPosition() throws MPIException {
    return call(OpenFile::offset);
  }

  /** Collective: moves the shared pointer. */
  public void seekShared(long offset, int whence) throws MPIException {
    runTogether(Collective.FILE_SEEK, file -> file.seekShared(offset, whence));
  }

  /** Returns the shared pointer. */
  public long getPositionShared() throws MPIException {
    return call(OpenFile::sharedOffset);
  }

  /** Returns where an offset in the view lies, in bytes from the start of the file. */
  public long getByteOffset(long offset) throws MPIException {
    return call(file -> file.byteOffset(offset));
  }

  /** Returns the extent of a datatype in the file, in elements of its base type. */
  public int getTypeExtent(Datatype type) throws MPIException {
    return call(file -> Math.toIntExact(Datatype.map(type).extent() / type.baseSize()));
  }

  /** Returns whether each read and write is indivisible. */
  public boolean getAtomicity() throws MPIException {
    return call(OpenFile::isAtomic);
  }

  /** Collective: sets whether each read and write is indivisible, at the cost of a file lock. */
  public void setAtomicity(boolean atomicity) throws MPIException {
    runTogether(Collective.FILE_ATOMICITY, file -> file.setAtomic(atomicity));
  }

  /** Collective: returns once every rank's writes have reached the storage device. */
  public void sync() throws MPIException {
    runTogether(Collective.FILE_SYNC, OpenFile::sync);
  }

  /** Returns the error handler. */
  public Errhandler getErrhandler() throws MPIException {
    return call(file -> policy.handler());
  }

  /** Sets the error handler, which starts as {@link MPI#ERRORS_RETURN}. */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    run(file -> policy.set(errhandler));
  }

  /** Hands an error code to the error handler, which may end the job. */
  public void callErrhandler(int errorCode) throws MPIException {
    run(file -> policy.call(errorCode));
  }

  private static OpenFile open(Comm comm, String filename, int amode, Info info)
      throws MPIException {
    Library.check();
    try {

      Communicator parent = comm == null ? null : comm.communicator;
      return OpenFile.open(
          Members.of(parent, filename),
          filename,
          new AccessMode(amode),
          () -> {
            MpiError.present(filename, "filename");
            Info.hintsOf(info);
          });
    } catch (RuntimeException e) {
      throw new MPIException(MpiError.from(e));
    }
  }
}
