package org.jbtl.btl.pcie.internal;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;

/**
 * The Axon driver's numbers and structures. The driver wants its request at a misaligned offset.
 */
final class AxonAbi {
  static final ValueLayout.OfInt U32 = JAVA_INT_UNALIGNED;
  static final ValueLayout.OfLong U64 = JAVA_LONG_UNALIGNED;

  static final long LOCAL_AREA_OFFSET = 0;
  static final long REMOTE_AREA_OFFSET = 0x10_0000;
  static final long AREA_BYTES = 1 << 20;
  static final long COMMAND_BLOCK_OFFSET = 0x80_0000;
  static final long COMMAND_BLOCK_BYTES = 7936;

  static final long DMA_REGISTER = 0xC020_7807L;
  static final long DMA_DEREGISTER = 0xC008_7808L;
  static final long ISSUE_DMA_FAST = 0xC004_7811L;

  /** Permissions: the low nibble is for this side's engine, the high one for the peer's. */
  static final int MAY_ACCESS = 0x11;

  static final int MAY_READ = 0x22;
  static final int MAY_WRITE = 0x44;

  static final int TYPE_PUT = 1;
  static final int TYPE_GET = 2;
  static final int FLAG_REMOTE_STATUS = 1;
  static final int DESCRIPTORS = 10;

  /** The argument of {@link #DMA_REGISTER}; that of {@link #DMA_DEREGISTER} is its first field. */
  static final StructLayout REGISTRATION =
      structLayout(
          U64.withName("handle"),
          U64.withName("address"),
          U64.withName("size"),
          U64.withName("permissions"));

  static final StructLayout DESCRIPTOR =
      structLayout(U64.withName("handle"), U64.withName("address"), U64.withName("size"));

  /** The command block's three words, and the one request that follows them. */
  static final StructLayout COMMAND =
      structLayout(
          U32.withName("available"),
          U32.withName("started"),
          U32.withName("request_offset"),
          U32.withName("type"),
          U32.withName("flags"),
          U32.withName("local_status"),
          U32.withName("remote_status"),
          U64.withName("size"),
          U32.withName("local_count"),
          U32.withName("remote_count"),
          paddingLayout(8),
          sequenceLayout(DESCRIPTORS, DESCRIPTOR).withName("local"),
          sequenceLayout(DESCRIPTORS, DESCRIPTOR).withName("remote"));

  static final long REGISTRATION_HANDLE = offset(REGISTRATION, "handle");
  static final long REGISTRATION_ADDRESS = offset(REGISTRATION, "address");
  static final long REGISTRATION_SIZE = offset(REGISTRATION, "size");
  static final long REGISTRATION_PERMISSIONS = offset(REGISTRATION, "permissions");

  static final long DESCRIPTOR_HANDLE = offset(DESCRIPTOR, "handle");
  static final long DESCRIPTOR_ADDRESS = offset(DESCRIPTOR, "address");
  static final long DESCRIPTOR_SIZE = offset(DESCRIPTOR, "size");

  static final long AVAILABLE = offset(COMMAND, "available");
  static final long STARTED = offset(COMMAND, "started");
  static final long REQUEST_OFFSET = offset(COMMAND, "request_offset");
  static final long TYPE = offset(COMMAND, "type");
  static final long FLAGS = offset(COMMAND, "flags");
  static final long LOCAL_STATUS = offset(COMMAND, "local_status");
  static final long REMOTE_STATUS = offset(COMMAND, "remote_status");
  static final long SIZE = offset(COMMAND, "size");
  static final long LOCAL_COUNT = offset(COMMAND, "local_count");
  static final long REMOTE_COUNT = offset(COMMAND, "remote_count");
  static final long LOCAL = offset(COMMAND, "local");
  static final long REMOTE = offset(COMMAND, "remote");

  private AxonAbi() {}

  private static long offset(StructLayout structure, String field) {
    return structure.byteOffset(groupElement(field));
  }
}
