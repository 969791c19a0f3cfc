package mpi;

import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.Operation;
import org.jbtl.mpi.internal.datatype.TypeMap;
import org.jbtl.mpi.internal.p2p.Arrival;

/** The outcome of a receive, a probe or a file access. It belongs to the caller. */
public final class Status {
  private final int source;
  private final int tag;
  private long bytes;
  private int error;
  private int index;
  private boolean cancelled;

  private Status(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
  }

  static Status of(Operation done) {
    Status status = new Status(done.source(), done.tag(), done.bytes());
    MpiError failure = done.error();
    status.error = failure == null ? MPI.SUCCESS : failure.errorClass().code();
    status.cancelled = done.isCancelled();
    return status;
  }

  static Status of(Arrival message) {
    return new Status(message.source(), message.tag(), message.length());
  }

  static Status of(int source, int tag, long bytes) {
    return new Status(source, tag, bytes);
  }

  /** Returns a status with no source or tag. */
  static Status ofBytes(long bytes) {
    return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, bytes);
  }

  Status at(int position) {
    index = position;
    return this;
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
    long size = mapOf(datatype).size();
    return size == 0 ? 0 : narrow(bytes % size == 0 ? bytes / size : -1);
  }

  /**
   * Returns how many basic elements arrived, or {@link MPI#UNDEFINED} if that is no {@code int}.
   */
  public int getElements(Datatype datatype) throws MPIException {
    return narrow(mapOf(datatype).elementsIn(bytes));
  }

  /** As {@link #getElements}, for any length. */
  public Count getElementsX(Datatype datatype) throws MPIException {
    long elements = mapOf(datatype).elementsIn(bytes);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Sets what {@link #getElements} returns for this datatype. */
  public void setElements(Datatype datatype, int count) throws MPIException {
    setElementsX(datatype, new Count(count));
  }

  /** As {@link #setElements}, for any length. */
  public void setElementsX(Datatype datatype, Count count) throws MPIException {
    if (Library.require(count, "count").getCount() < 0) {
      throw Library.raise(ErrorClass.COUNT.error("the count is negative: " + count.getCount()));
    }
    bytes = mapOf(datatype).bytesOfElements(count.getCount());
  }

  private static TypeMap mapOf(Datatype datatype) throws MPIException {
    try {
      return Datatype.map(datatype);
    } catch (RuntimeException e) {
      throw Library.raise(e);
    }
  }

  private static int narrow(long count) {
    return count < 0 || count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
  }
}
