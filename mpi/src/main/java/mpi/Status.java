package mpi;

import org.jbtl.engine.DataType;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.StatusFactory;

/** The outcome of a receive, a probe or a file access. It belongs to the caller. */
public final class Status {
  static final StatusFactory<Status> FACTORY =
      new StatusFactory<>() { // a lambda would lengthen every rank's start
        @Override
        public Status create(
            int source, int tag, long bytes, int error, boolean cancelled, int index) {
          return new Status(source, tag, bytes, error, cancelled, index);
        }
      };

  private final int source;
  private final int tag;
  private final int error;
  private final int index;
  private long bytes;
  private boolean cancelled;

  private Status(int source, int tag, long bytes, int error, boolean cancelled, int index) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
    this.error = error;
    this.cancelled = cancelled;
    this.index = index;
  }

  /** Returns the sender's rank. */
  public int getSource() {
    return source;
  }

  /** Returns the message's tag. */
  public int getTag() {
    return tag;
  }

  /** Returns the error class, or {@link MPI#SUCCESS}. */
  public int getError() {
    return error;
  }

  /** Returns which of the requests that were waited for or tested this belongs to. */
  public int getIndex() {
    return index;
  }

  /** Returns whether the operation was cancelled. */
  public boolean isCancelled() throws MPIException {
    return cancelled;
  }

  /** Sets what {@link #isCancelled} returns. */
  public void setCancelled(boolean flag) throws MPIException {
    cancelled = flag;
  }

  /** Returns how many whole items arrived, or {@link MPI#UNDEFINED} if that is no {@code int}. */
  public int getCount(Datatype datatype) throws MPIException {
    return narrow(live(datatype).itemsIn(bytes));
  }

  /**
   * Returns how many basic elements arrived, or {@link MPI#UNDEFINED} if that is no {@code int}.
   */
  public int getElements(Datatype datatype) throws MPIException {
    return narrow(live(datatype).elementsIn(bytes));
  }

  /** As {@link #getElements}, for any length. */
  public Count getElementsX(Datatype datatype) throws MPIException {
    long elements = live(datatype).elementsIn(bytes);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Sets what {@link #getElements} returns for this datatype. */
  public void setElements(Datatype datatype, int count) throws MPIException {
    setElementsX(datatype, new Count(count));
  }

  /** As {@link #setElements}, for any length. */
  public void setElementsX(Datatype datatype, Count count) throws MPIException {
    try {
      bytes =
          Datatype.typeOf(datatype).bytesOfElements(MpiError.present(count, "count").getCount());
    } catch (MpiError e) {
      throw Library.raise(e);
    }
  }

  private static DataType live(Datatype datatype) throws MPIException {
    DataType type = Datatype.typeOf(datatype);
    if (type.isNull()) {
      throw Library.raise(ErrorClass.TYPE.error("the datatype is null or has been freed"));
    }
    return type;
  }

  private static int narrow(long count) {
    return count < 0 || count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
  }
}
