package org.jbtl.launch.internal.pmi;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import com.sun.jna.Callback;
import java.lang.foreign.StructLayout;

/**
 * The part of the PMIx client library that has not changed since version 2. Structures are filled
 * and freed here, since the functions for that came only later.
 */
final class Pmix {
  static final int SUCCESS = 0;
  static final int ERR_LOST_CONNECTION = -61;
  static final int ERR_LOST_CONNECTION_TO_SERVER = -101;
  static final int RANK_WILDCARD = 0xFFFFFFFE;
  static final byte GLOBAL = 3;
  static final short BOOL = 1;
  static final short STRING = 3;
  static final short UINT32 = 14;
  static final short BYTE_OBJECT = 27;
  static final String JOB_SIZE = "pmix.job.size";
  static final String APPNUM = "pmix.appnum";
  static final String COLLECT_DATA = "pmix.collect";

  static final String HOST = "pmix.host";

  static final StructLayout PROC =
      structLayout(sequenceLayout(256, JAVA_BYTE).withName("nspace"), JAVA_INT.withName("rank"));

  /** Its union, seen as a byte object; a number or a boolean lies where the pointer does. */
  static final StructLayout VALUE =
      structLayout(
          JAVA_SHORT.withName("type"),
          paddingLayout(6),
          JAVA_LONG.withName("data"),
          JAVA_LONG.withName("size"),
          paddingLayout(8));

  static final StructLayout INFO =
      structLayout(
          sequenceLayout(512, JAVA_BYTE).withName("key"),
          JAVA_INT.withName("flags"),
          paddingLayout(4),
          VALUE.withName("value"));

  static final StructLayout APP =
      structLayout(
          JAVA_LONG.withName("cmd"),
          JAVA_LONG.withName("argv"),
          JAVA_LONG.withName("env"),
          JAVA_LONG.withName("cwd"),
          JAVA_INT.withName("maxprocs"),
          paddingLayout(4),
          JAVA_LONG.withName("info"),
          JAVA_LONG.withName("ninfo"));

  static final long PROC_RANK = PROC.byteOffset(groupElement("rank"));
  static final long VALUE_TYPE = VALUE.byteOffset(groupElement("type"));
  static final long VALUE_DATA = VALUE.byteOffset(groupElement("data"));
  static final long VALUE_SIZE = VALUE.byteOffset(groupElement("size"));
  static final long INFO_VALUE = INFO.byteOffset(groupElement("value"));

  /** A {@code pmix_notification_fn_t} that ignores its arguments. */
  public interface EventHandler extends Callback {
    void invoke();
  }

  private Pmix() {}

  static long inApp(String field) {
    return APP.byteOffset(groupElement(field));
  }

  static native int PMIx_Init(long proc, long info, long infoCount);

  static native int PMIx_Finalize(long info, long infoCount);

  static native int PMIx_Abort(int status, String message, long procs, long procCount);

  static native int PMIx_Put(byte scope, String key, long value);

  static native int PMIx_Commit();

  static native int PMIx_Fence(long procs, long procCount, long info, long infoCount);

  static native int PMIx_Get(long proc, String key, long info, long infoCount, long valueOut);

  static native int PMIx_Resolve_nodes(long namespace, long listOut);

  static native int PMIx_Resolve_peers(String node, long namespace, long procsOut, long countOut);

  static native int PMIx_Spawn(
      long info, long infoCount, long apps, long appCount, long namespaceOut);

  static native int PMIx_Register_event_handler(
      long codes,
      long codeCount,
      long info,
      long infoCount,
      EventHandler handler,
      long whenRegistered,
      long context);

  static native String PMIx_Error_string(int status);
}
