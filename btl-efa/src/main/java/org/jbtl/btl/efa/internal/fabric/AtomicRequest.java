package org.jbtl.btl.efa.internal.fabric;

import org.jbtl.btl.AtomicOperation;
import org.jbtl.mpool.internal.Raw;

/**
 * Writes a fetching atomic operation on one word into the {@link Request#BYTES} bytes of a request.
 *
 * <pre>
 *   0 fi_msg_atomic
 *  80 fi_ioc for the operand, the expected value and the result
 * 128 fi_rma_ioc
 * 152 the descriptor of all three
 * </pre>
 */
public final class AtomicRequest {
  /** The three words, from the address that {@link #write} is given. */
  public static final long RESULT = 0;

  public static final long OPERAND = 8;
  public static final long EXPECTED = 16;

  static final long OPERAND_VECTOR = 80;
  static final long EXPECTED_VECTOR = 96;
  static final long RESULT_VECTOR = 112;
  static final long DESCRIPTOR = 152;

  private static final long REMOTE = 128;
  private static final long REMOTE_KEY = Struct.FI_RMA_IOC.offsetOf("key");
  private static final long MSG_IOV = Struct.FI_MSG_ATOMIC.offsetOf("msg_iov");
  private static final long DESC = Struct.FI_MSG_ATOMIC.offsetOf("desc");
  private static final long IOV_COUNT = Struct.FI_MSG_ATOMIC.offsetOf("iov_count");
  private static final long ADDR = Struct.FI_MSG_ATOMIC.offsetOf("addr");
  private static final long RMA_IOV = Struct.FI_MSG_ATOMIC.offsetOf("rma_iov");
  private static final long RMA_IOV_COUNT = Struct.FI_MSG_ATOMIC.offsetOf("rma_iov_count");
  private static final long DATATYPE = Struct.FI_MSG_ATOMIC.offsetOf("datatype");
  private static final long OP = Struct.FI_MSG_ATOMIC.offsetOf("op");
  private static final long CONTEXT = Struct.FI_MSG_ATOMIC.offsetOf("context");
  private static final long DATA = Struct.FI_MSG_ATOMIC.offsetOf("data");

  private AtomicRequest() {}

  /** Names the operation and its three local words, which {@code descriptor} covers. */
  public static void write(
      long request,
      AtomicOperation operation,
      long width,
      long words,
      long descriptor,
      long context) {
    Request.setVector(request + OPERAND_VECTOR, words + OPERAND, 1);
    Request.setVector(request + EXPECTED_VECTOR, words + EXPECTED, 1);
    Request.setVector(request + RESULT_VECTOR, words + RESULT, 1);
    Raw.putLong(request + DESCRIPTOR, descriptor);
    Raw.putLong(request + MSG_IOV, request + OPERAND_VECTOR);
    Raw.putLong(request + DESC, request + DESCRIPTOR);
    Raw.putLong(request + IOV_COUNT, 1);
    Raw.putInt(request + DATATYPE, width == Long.BYTES ? Fi.UINT64 : Fi.UINT32);
    Raw.putInt(
        request + OP,
        switch (operation) {
          case FETCH_ADD -> Fi.SUM;
          case SWAP -> Fi.ATOMIC_WRITE;
          case COMPARE_AND_SWAP -> Fi.CSWAP;
        });
    Raw.putLong(request + CONTEXT, context);
    Raw.putLong(request + DATA, 0);
  }

  public static void setRemote(long request, long peer, long address, long key) {
    Request.setVector(request + REMOTE, address, 1);
    Raw.putLong(request + REMOTE + REMOTE_KEY, key);
    Raw.putLong(request + ADDR, peer);
    Raw.putLong(request + RMA_IOV, request + REMOTE);
    Raw.putLong(request + RMA_IOV_COUNT, 1);
  }

  static boolean compares(long request) {
    return Raw.getInt(request + OP) == Fi.CSWAP;
  }
}
