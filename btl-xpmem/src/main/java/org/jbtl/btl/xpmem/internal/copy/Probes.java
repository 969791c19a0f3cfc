package org.jbtl.btl.xpmem.internal.copy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.List;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.internal.Libc;
import org.jbtl.mpool.internal.Pages;
import org.jbtl.mpool.internal.PoolFile;
import org.jspecify.annotations.Nullable;

/** Tries each mechanism for real, within this process. */
public final class Probes {
  private Probes() {}

  /**
   * Returns a line on each mechanism, for {@code jbtl info}.
   *
   * @throws org.jbtl.mca.ParameterException if the one that is forced does not work
   */
  public static List<String> describe(Parameters values) {
    return List.of(
        line(values, Choice.MAPPED, "mapped pool memory"),
        line(values, Choice.XPMEM, "XPMEM"),
        line(values, Choice.CMA, "CMA"),
        "pipelined copy: works, for heap arrays and wherever the others do not");
  }

  /** Returns why a mechanism does not work, or null if it does. */
  static @Nullable String failure(Parameters values, Choice mechanism) {
    long pid = ProcessHandle.current().pid();
    try {
      switch (mechanism) {
        case MAPPED -> tryPool(pid);
        case XPMEM -> tryXpmem(values.get(CopyParameters.LIBRARY));
        default -> tryCma(pid);
      }
      return null;
    } catch (IOException e) {
      return String.valueOf(e.getMessage());
    } catch (LinkageError e) {
      return "the C library cannot be called: " + e;
    }
  }

  static RuntimeException refusal(Parameters values, String failure) {
    return values.refuse(CopyParameters.SINGLE_COPY, "it does not work here: " + failure);
  }

  private static String line(Parameters values, Choice mechanism, String name) {
    Choice choice = values.get(CopyParameters.SINGLE_COPY);
    String failure = failure(values, mechanism);
    if (failure != null && choice == mechanism) {
      throw refusal(values, failure);
    }
    if (failure != null) {
      return name + ": unavailable: " + failure;
    }
    return choice.allows(mechanism)
        ? name + ": works"
        : name + ": works, but " + CopyParameters.SINGLE_COPY + " excludes it";
  }

  private static void tryPool(long pid) throws IOException {
    PoolFile pool = PoolFile.open();
    if (pool == null) {
      throw new IOException(PoolFile.failure());
    }
    PoolFile.mapFrom(pid, pool.fd(), pool.size(), pool.token()).unmap();
  }

  private static void tryXpmem(String library) throws IOException {
    long segment = LibXpmem.acquireSegment(library);
    try (Arena arena = Arena.ofConfined()) {
      long page = arena.allocate(Pages.SIZE, Pages.SIZE).address();
      long permit = LibXpmem.permitFor(segment);
      long attached = LibXpmem.xpmem_attach(permit, page, Pages.SIZE, 0);
      String refusal = attached == LibXpmem.FAILED ? Libc.lastError() : null;
      if (refusal == null) {
        LibXpmem.xpmem_detach(attached);
      }
      LibXpmem.xpmem_release(permit);
      if (refusal != null) {
        throw new IOException("xpmem_attach failed: " + refusal);
      }
    } finally {
      LibXpmem.releaseSegment();
    }
  }

  /** A process may always attach to itself, so Yama's verdict on others is read, not tried. */
  private static void tryCma(long pid) throws IOException {
    Cma.checkPermitted(pid);
    int scope = Cma.yamaScope();
    if (scope > 2 || (scope == 2 && !Cma.hasPtraceCapability())) {
      throw new IOException("kernel.yama.ptrace_scope is " + scope + ", and CMA needs 0 or 1");
    }
  }
}
