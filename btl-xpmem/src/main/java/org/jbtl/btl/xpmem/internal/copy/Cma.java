package org.jbtl.btl.xpmem.internal.copy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jbtl.btl.Peer;
import org.jbtl.btl.internal.ProcessStatus;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/** Cross-memory attach to one process: the kernel copies between two address spaces. */
final class Cma {
  private static final int PR_SET_PTRACER = 0x59616d61;
  private static final int CAP_SYS_PTRACE = 19;
  private static final Path YAMA = Path.of("/proc/sys/kernel/yama/ptrace_scope");

  /** The ancestors that all peers so far have in common: a process can name only one tracer. */
  private static @Nullable List<Long> shared;

  // Two struct iovec, each a base and a length, and a word to read into.
  private static final int LOCAL = 0;
  private static final int REMOTE = 16;
  private static final int LENGTH = 8;
  private static final int WORD = 32;

  /** Far too short for the process to end and for its id to come round again. */
  private static final long TRUST_NANOS = 100_000_000;

  private final MemorySegment arguments = Arena.ofAuto().allocate(WORD + Long.BYTES, 64);
  private final long base = arguments.address();
  private final int pid;
  private final long wordAddress;
  private final long word;
  private long trustedUntil;

  /** Connects to a process, which proves who it is by holding {@code word} at an address. */
  Cma(long pid, long wordAddress, long word) throws IOException {
    this.pid = (int) pid;
    this.wordAddress = wordAddress;
    this.word = word;
    int errno = confirm();
    if (errno != 0) {
      throw new IOException(explain(errno));
    }
  }

  /** Throws unless this process may make both system calls. */
  static void checkPermitted(long ownPid) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long address = arena.allocate(Long.BYTES, Long.BYTES).address();
      Raw.putLong(address, ownPid);
      Cma self = new Cma(ownPid, address, ownPid);
      try {
        int errno = self.move(true, self.base + WORD, address, Long.BYTES);
        if (errno != 0) {
          throw new IOException(explain(errno));
        }
      } finally {
        Reference.reachabilityFence(self); // it owns the call's arguments
      }
    }
  }

  /**
   * Lets the job's ranks attach to this process where Yama allows only ancestors to. It names their
   * nearest common ancestor, usually the launcher, rather than opening the process to everyone.
   */
  static synchronized void admit(List<Peer> peers) {
    if (shared == null) {
      shared = ancestors(ProcessHandle.current().pid());
    }
    for (Peer peer : peers) {
      List<Long> theirs = peer.visible() ? ancestors(peer.pid()) : List.of();
      if (!theirs.isEmpty()) {
        theirs.add(peer.pid());
        shared.retainAll(theirs);
      }
    }
    // Ranks that entered a container one by one have no ancestor in it; -1 stands for any process.
    Libc.prctl(PR_SET_PTRACER, shared.isEmpty() ? -1 : shared.getFirst(), 0, 0, 0);
  }

  /** Returns Yama's {@code ptrace_scope}, or 0 without Yama. */
  static int yamaScope() {
    try {
      return Integer.parseInt(Files.readAllLines(YAMA).getFirst().strip());
    } catch (IOException | RuntimeException e) {
      return 0;
    }
  }

  /** Returns whether this process has CAP_SYS_PTRACE, which Yama's scope 2 demands. */
  static boolean hasPtraceCapability() {
    long effective = Long.parseUnsignedLong(ProcessStatus.ofThisProcess().field("CapEff", "0"), 16);
    return (effective & 1L << CAP_SYS_PTRACE) != 0;
  }

  static String explain(int errno) {
    String cause = "process_vm_readv or process_vm_writev failed: " + Libc.describe(errno);
    if (errno != Libc.EPERM && errno != Libc.ENOSYS) {
      return cause;
    }
    int scope = yamaScope();
    return scope > 1
        ? cause + "; kernel.yama.ptrace_scope is " + scope + ", and CMA needs 0 or 1"
        : cause + "; a seccomp filter may deny it (in Docker, add --cap-add SYS_PTRACE)";
  }

  /** Copies all of a range, and returns 0 or an error number. */
  int copy(boolean toPeer, long local, long remote, long length) {
    int errno = System.nanoTime() - trustedUntil < 0 ? 0 : confirm();
    return errno != 0 ? errno : move(toPeer, local, remote, length);
  }

  private int confirm() {
    long now = System.nanoTime();
    int errno = move(false, base + WORD, wordAddress, Long.BYTES);
    if (errno == Libc.EFAULT || (errno == 0 && Raw.getLong(base + WORD) != word)) {
      return Libc.ESRCH; // the id is another process's
    }
    if (errno == 0) {
      trustedUntil = now + TRUST_NANOS;
    }
    return errno;
  }

  private int move(boolean toPeer, long local, long remote, long length) {
    for (long done = 0; done < length; ) {
      Raw.putLong(base + LOCAL, local + done);
      Raw.putLong(base + LOCAL + LENGTH, length - done);
      Raw.putLong(base + REMOTE, remote + done);
      Raw.putLong(base + REMOTE + LENGTH, length - done);
      long moved =
          toPeer
              ? Libc.process_vm_writev(pid, base + LOCAL, 1, base + REMOTE, 1, 0)
              : Libc.process_vm_readv(pid, base + LOCAL, 1, base + REMOTE, 1, 0);
      if (moved > 0) {
        done += moved;
      } else if (moved == 0) {
        return Libc.EFAULT;
      } else if (Libc.errno() != Libc.EINTR) {
        return Libc.errno();
      }
    }
    return 0;
  }

  private static List<Long> ancestors(long pid) {
    List<Long> line = new ArrayList<>();
    Optional<ProcessHandle> parent = ProcessHandle.of(pid).flatMap(ProcessHandle::parent);
    for (; parent.isPresent(); parent = parent.get().parent()) {
      line.add(parent.get().pid());
    }
    return line;
  }
}
