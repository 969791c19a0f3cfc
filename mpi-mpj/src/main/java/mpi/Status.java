package mpi;

import org.jbtl.engine.StatusFactory;

/** The outcome of a receive or a probe. It belongs to the caller. */
public class Status implements Freeable {
  static final StatusFactory<Status> FACTORY =
      (source, tag, bytes, _, cancelled, _) ->
          new Status(source, tag, bytes, cancelled, MPI.UNDEFINED);
  static final StatusFactory<Status> INDEXED =
      (source, tag, bytes, _, cancelled, index) -> new Status(source, tag, bytes, cancelled, index);

  /** The sender's rank. */
  public int source;

  /** The message's tag. */
  public int tag;

  /** Which of several requests it belongs to, or {@link MPI#UNDEFINED}. */
  public int index;

  /**
   * The elements that have been received. After a probe it is {@link MPI#UNDEFINED}, as the type is
   * not known: use {@link #Get_count}.
   */
  public int count;

  /** The same as {@link #count}. */
  public int numEls;

  /** The bytes of the message; 0 for objects that have been received. */
  public int countInBytes;

  private final long bytes;
  private final boolean cancelled;
  private int objects = -1;

  /** Creates the status of no message. */
  public Status() {
    this(Numbers.rankToEngine(MPI.ANY_SOURCE), Numbers.swapTag(MPI.ANY_TAG), 0, false, 0);
  }

  private Status(int source, int tag, long bytes, boolean cancelled, int index) {
    this.source = Numbers.rankFromEngine(source);
    this.tag = Numbers.swapTag(tag);
    this.index = Numbers.indexFromEngine(index);
    this.bytes = bytes;
    this.cancelled = cancelled;
    countInBytes = Math.clamp(bytes, 0, Integer.MAX_VALUE);
  }

  /** Returns how many whole items the message has, or {@link MPI#UNDEFINED}. */
  public int Get_count(Datatype datatype) {
    int elements = Get_elements(datatype);
    int size = datatype.Size();
    return size == 0 ? 0 : elements >= 0 && elements % size == 0 ? elements / size : MPI.UNDEFINED;
  }

  /** Returns how many elements the message has, or {@link MPI#UNDEFINED}. */
  public int Get_elements(Datatype datatype) {
    if (datatype.isObjects()) {
      return bytes == 0 ? 0 : objects;
    }
    return bytes % datatype.bytes(1) == 0
        ? Math.toIntExact(bytes / datatype.bytes(1))
        : MPI.UNDEFINED;
  }

  /** Returns whether the operation was cancelled. */
  public boolean Test_cancelled() {
    return cancelled;
  }

  /** Does nothing: the collector frees a status. */
  @Override
  public void free() {}

  Status received(Datatype type) {
    objects = type.isObjects() ? countInBytes : -1;
    countInBytes = type.isObjects() ? 0 : countInBytes;
    count = Get_elements(type);
    numEls = count;
    return this;
  }

  Status probed(int objectsInMessage) {
    objects = objectsInMessage;
    count = objectsInMessage;
    numEls = count;
    return this;
  }
}
