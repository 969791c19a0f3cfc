package mpi;

import org.jbtl.engine.DataType;
import org.jbtl.engine.ReduceOp;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of a reduction of primitives, as the engine takes them. It computes only on
 * predefined types, so the elements of a derived one go by way of a dense copy.
 */
final class Operands {
  final @Nullable Object sent;
  final long sentOffset;
  final @Nullable Object received;
  final long receivedOffset;
  final DataType type;
  final ReduceOp op;

  /** How many of {@link #type} make one of the program's items. */
  final int perItem;

  private final @Nullable Runnable unpacking;

  /** A rank that gets no result gives a count of 0 for it. */
  Operands(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype datatype,
      Op operation) {
    Object from = datatype.memory(sendbuf, 0, 0);
    Object to = recvcount == 0 ? null : datatype.memory(recvbuf, 0, 0);
    op = operation.handleFor(datatype);
    if (operation.takesItems(datatype) || datatype.handle.isPredefined()) {
      sent = from;
      sentOffset = datatype.bytes(sendoffset);
      received = to;
      receivedOffset = datatype.bytes(recvoffset);
      type = datatype.handle;
      perItem = 1;
      unpacking = null;
      return;
    }
    byte[] operand = new byte[Math.multiplyExact(sendcount, datatype.getByteSize())];
    byte[] result = new byte[Math.multiplyExact(recvcount, datatype.getByteSize())];
    var _ =
        MPI.locally(
            () -> datatype.handle.pack(from, datatype.bytes(sendoffset), sendcount, operand, 0));
    sent = operand;
    sentOffset = 0;
    received = result;
    receivedOffset = 0;
    type = datatype.element();
    perItem = datatype.Size();
    unpacking =
        () ->
            MPI.locally(
                () -> datatype.handle.unpack(result, 0, to, datatype.bytes(recvoffset), recvcount));
  }

  /** Follows the call. */
  void deliver() {
    if (unpacking != null) {
      unpacking.run();
    }
  }
}
