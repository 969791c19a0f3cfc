package org.jbtl.btl.efa.internal.fabric;

/** libfabric's constants. Each is named as in C, less the {@code FI_} in front. */
public final class Fi {
  public static final long MSG = 1L << 1;
  public static final long RMA = 1L << 2;
  public static final long ATOMIC = 1L << 4;
  public static final long READ = 1L << 8;
  public static final long WRITE = 1L << 9;
  public static final long RECV = 1L << 10;
  public static final long SEND = 1L << 11;
  public static final long REMOTE_READ = 1L << 12;
  public static final long REMOTE_WRITE = 1L << 13;
  public static final long HMEM = 1L << 47;

  public static final long REMOTE_CQ_DATA = 1L << 17;
  public static final long COMPLETION = 1L << 24;
  public static final long INJECT = 1L << 25;
  public static final long DELIVERY_COMPLETE = 1L << 28;

  public static final long CONTEXT2 = 1L << 52;
  public static final long RX_CQ_DATA = 1L << 56;
  public static final long CONTEXT = 1L << 59;

  public static final long MR_LOCAL = 1 << 2;
  public static final long MR_VIRT_ADDR = 1 << 4;
  public static final long MR_ALLOCATED = 1 << 5;
  public static final long MR_PROV_KEY = 1 << 6;
  public static final long MR_ENDPOINT = 1 << 9;
  public static final long MR_HMEM = 1 << 10;

  public static final long ADDR_UNSPEC = -1;
  public static final int SOCKADDR_IN = 2;
  public static final int SOCKADDR_IN6 = 3;
  public static final int ADDR_STR = 9;

  public static final int EP_RDM = 3;
  public static final int THREAD_SAFE = 1;
  public static final int PROGRESS_MANUAL = 2;
  public static final int AV_TABLE = 2;
  public static final int CQ_FORMAT_DATA = 3;
  public static final int ENABLE = 6;
  public static final int HMEM_CUDA = 1;

  public static final int UINT32 = 5;
  public static final int UINT64 = 7;
  public static final int SUM = 2;
  public static final int ATOMIC_WRITE = 11;
  public static final int CSWAP = 12;

  public static final int OPT_ENDPOINT = 0;
  public static final int OPT_MAX_MSG_SIZE = 12;
  public static final int OPT_MAX_RMA_SIZE = 14;
  public static final int OPT_INJECT_MSG_SIZE = 16;
  public static final int OPT_INJECT_RMA_SIZE = 18;

  public static final int EAGAIN = 11;
  public static final int EACCES = 13;
  public static final int EINVAL = 22;
  public static final int ENOSYS = 38;
  public static final int ENODATA = 61;
  public static final int ECONNABORTED = 103;
  public static final int ECONNRESET = 104;
  public static final int ENOTCONN = 107;
  public static final int ESHUTDOWN = 108;
  public static final int ETIMEDOUT = 110;
  public static final int ECONNREFUSED = 111;
  public static final int EHOSTUNREACH = 113;
  public static final int ECANCELED = 125;
  public static final int EKEYREJECTED = 129;
  public static final int EAVAIL = 259;
  public static final int ETRUNC = 265;
  public static final int ENOKEY = 266;

  private Fi() {}
}
