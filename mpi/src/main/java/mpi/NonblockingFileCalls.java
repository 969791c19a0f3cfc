package mpi;

import static org.jbtl.mpi.internal.file.Direction.READ;
import static org.jbtl.mpi.internal.file.Direction.WRITE;
import static org.jbtl.mpi.internal.file.Positioning.EXPLICIT;
import static org.jbtl.mpi.internal.file.Positioning.INDIVIDUAL;
import static org.jbtl.mpi.internal.file.Positioning.SHARED;

import java.nio.Buffer;
import org.jbtl.mpi.internal.file.Access;
import org.jbtl.mpi.internal.file.OpenFile;
import org.jspecify.annotations.Nullable;

/**
 * The nonblocking reads and writes of {@link File}. They move their data before they return, and
 * the collective ones do not wait for the other ranks.
 */
abstract class NonblockingFileCalls extends BlockingFileCalls {
  NonblockingFileCalls(OpenFile file) {
    super(file);
  }

  /** Nonblocking {@link #readAt}, for any kind of buffer. */
  public Request iReadAt(long offset, @Nullable Object buf, int count, Datatype type)
      throws MPIException {
    return request(access(READ, EXPLICIT, offset, buf, count, type));
  }

  /** Nonblocking {@link #readAt}. */
  public Request iReadAt(long offset, @Nullable Buffer buf, int count, Datatype type)
      throws MPIException {
    return iReadAt(offset, (Object) buf, count, type);
  }

  /** Nonblocking {@link #read}, for any kind of buffer. */
  public Request iRead(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return request(access(READ, INDIVIDUAL, 0, buf, count, type));
  }

  /** Nonblocking {@link #read}. */
  public Request iRead(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iRead((Object) buf, count, type);
  }

  /** Nonblocking {@link #readShared}, for any kind of buffer. */
  public Request iReadShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return request(access(READ, SHARED, 0, buf, count, type));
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
    return request(access(WRITE, EXPLICIT, offset, buf, count, type));
  }

  /** Nonblocking {@link #writeAt}. */
  public Request iWriteAt(long offset, @Nullable Buffer buf, int count, Datatype type)
      throws MPIException {
    return iWriteAt(offset, (Object) buf, count, type);
  }

  /** Nonblocking {@link #write}, for any kind of buffer. */
  public Request iWrite(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return request(access(WRITE, INDIVIDUAL, 0, buf, count, type));
  }

  /** Nonblocking {@link #write}. */
  public Request iWrite(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
    return iWrite((Object) buf, count, type);
  }

  /** Nonblocking {@link #writeShared}, for any kind of buffer. */
  public Request iWriteShared(@Nullable Object buf, int count, Datatype type) throws MPIException {
    return request(access(WRITE, SHARED, 0, buf, count, type));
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

  private Request request(Access access) throws MPIException {
    return new Request(alone(access), policy);
  }
}
