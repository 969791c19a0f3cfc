package org.jbtl.btl.efa.internal.fabric;

import org.jbtl.mpool.internal.Raw;

/**
 * Writes an {@code fi_msg} or {@code fi_msg_rma}, with its vectors, into {@link #BYTES} bytes that
 * the caller owns, so that a refused operation can be offered again as it stands.
 *
 * <pre>
 *  0 fi_msg or fi_msg_rma   64 iovec[4]   128 descriptor[4]   160 fi_rma_iov[4]
 * </pre>
 */
public final class Request {
  public static final int BYTES = 256;
  public static final int MAX_RANGES = 4;

  private static final long LOCALS = 64;
  private static final long DESCRIPTORS = 128;
  private static final long REMOTES = 160;

  private static final long IOVEC_BYTES = Struct.IOVEC.layout().byteSize();
  private static final long IOV_BASE = Struct.IOVEC.offsetOf("iov_base");
  private static final long IOV_LEN = Struct.IOVEC.offsetOf("iov_len");
  private static final long REMOTE_BYTES = Struct.FI_RMA_IOV.layout().byteSize();
  private static final long REMOTE_ADDR = Struct.FI_RMA_IOV.offsetOf("addr");
  private static final long REMOTE_LEN = Struct.FI_RMA_IOV.offsetOf("len");
  private static final long REMOTE_KEY = Struct.FI_RMA_IOV.offsetOf("key");

  // The two structures start with the same four members.
  private static final long MSG_IOV = Struct.FI_MSG.offsetOf("msg_iov");
  private static final long DESC = Struct.FI_MSG.offsetOf("desc");
  private static final long IOV_COUNT = Struct.FI_MSG.offsetOf("iov_count");
  private static final long ADDR = Struct.FI_MSG.offsetOf("addr");
  private static final long MSG_CONTEXT = Struct.FI_MSG.offsetOf("context");
  private static final long MSG_DATA = Struct.FI_MSG.offsetOf("data");
  private static final long RMA_IOV = Struct.FI_MSG_RMA.offsetOf("rma_iov");
  private static final long RMA_IOV_COUNT = Struct.FI_MSG_RMA.offsetOf("rma_iov_count");
  private static final long RMA_CONTEXT = Struct.FI_MSG_RMA.offsetOf("context");
  private static final long RMA_DATA = Struct.FI_MSG_RMA.offsetOf("data");

  private Request() {}

  public static void setLocal(long request, int index, long address, long length, long descriptor) {
    setVector(request + LOCALS + index * IOVEC_BYTES, address, length);
    Raw.putLong(request + DESCRIPTORS + (long) index * Long.BYTES, descriptor);
  }

  public static void extendLocal(long request, int index, long length) {
    add(request + LOCALS + index * IOVEC_BYTES + IOV_LEN, length);
  }

  public static void setRemote(long request, int index, long address, long length, long key) {
    long remote = request + REMOTES + index * REMOTE_BYTES;
    Raw.putLong(remote + REMOTE_ADDR, address);
    Raw.putLong(remote + REMOTE_LEN, length);
    Raw.putLong(remote + REMOTE_KEY, key);
  }

  public static void extendRemote(long request, int index, long length) {
    add(request + REMOTES + index * REMOTE_BYTES + REMOTE_LEN, length);
  }

  /** Completes an {@code fi_msg} whose local ranges are set. */
  public static void sealMessage(long request, int locals, long peer, long context) {
    seal(request, locals, peer);
    Raw.putLong(request + MSG_CONTEXT, context);
    Raw.putLong(request + MSG_DATA, 0);
  }

  /** Completes an {@code fi_msg_rma} whose ranges are set. */
  public static void sealRma(
      long request, int locals, int remotes, long peer, long context, long data) {
    seal(request, locals, peer);
    Raw.putLong(request + RMA_IOV, request + REMOTES);
    Raw.putLong(request + RMA_IOV_COUNT, remotes);
    Raw.putLong(request + RMA_CONTEXT, context);
    Raw.putLong(request + RMA_DATA, data);
  }

  static void setVector(long iovec, long address, long length) {
    Raw.putLong(iovec + IOV_BASE, address);
    Raw.putLong(iovec + IOV_LEN, length);
  }

  private static void seal(long request, int locals, long peer) {
    Raw.putLong(request + MSG_IOV, request + LOCALS);
    Raw.putLong(request + DESC, request + DESCRIPTORS);
    Raw.putLong(request + IOV_COUNT, locals);
    Raw.putLong(request + ADDR, peer);
  }

  private static void add(long address, long amount) {
    Raw.putLong(address, Raw.getLong(address) + amount);
  }
}
