package org.jbtl.btl.xpmem.internal.copy;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.CacheParameters;
import org.jbtl.mca.Parameter;
import org.jbtl.mpool.RegistrationCache;

/** The parameters of put and get. */
public final class CopyParameters {
  private static final long KIB = 1024;
  private static final long NEVER = 1L << 50;

  static final Parameter<Choice> SINGLE_COPY =
      Parameter.choice(
          "btl_xpmem_single_copy",
          Choice.AUTO,
          "How put and get cross the host: auto picks the best that works for each peer and buffer;"
              + " mapped, xpmem or cma uses only that, and fails if it does not work; none"
              + " pipelines everything through the rings.");
  static final Parameter<String> LIBRARY =
      Parameter.text("btl_xpmem_library", "libxpmem.so.0", "The name or path of libxpmem.");
  static final Parameter<Long> MAPPED_THRESHOLD =
      Parameter.size(
          "btl_xpmem_mapped_min_rdma_size",
          64 * KIB,
          1,
          NEVER,
          "Length from which data in pool memory moves by put or get, if it is above the inline limit.");
  static final Parameter<Long> MAPPED_HELP_THRESHOLD =
      Parameter.size(
          "btl_xpmem_mapped_help_size",
          8 * KIB,
          128,
          NEVER,
          "Length from which both ranks copy a part, between pool memory on both sides.");
  static final Parameter<Long> HELP_THRESHOLD =
      Parameter.size(
          "btl_xpmem_help_size",
          32 * KIB,
          128,
          NEVER,
          "Length from which both ranks copy a part, through XPMEM or CMA.");
  static final Parameter<Boolean> HELP_WHEN_OVERSUBSCRIBED =
      Parameter.flag(
          "btl_xpmem_help_when_oversubscribed",
          false,
          "Whether both ranks copy a part even when ranks outnumber processors.");
  static final Parameter<Long> CHUNK =
      Parameter.size(
          "btl_xpmem_copy_chunk_size",
          512 * KIB,
          4 * KIB,
          KIB * KIB * KIB,
          "Most bytes that a rank copies at once, before it looks at its other work.");
  static final CacheParameters ATTACHMENTS =
      new CacheParameters("xpmem", new RegistrationCache.Limits(128, 16384, 128, 64L << 30));

  private CopyParameters() {}

  public static List<Parameter<?>> all() {
    List<Parameter<?>> all =
        new ArrayList<>(
            List.of(
                SINGLE_COPY,
                LIBRARY,
                MAPPED_THRESHOLD,
                MAPPED_HELP_THRESHOLD,
                HELP_THRESHOLD,
                HELP_WHEN_OVERSUBSCRIBED,
                CHUNK));
    all.addAll(ATTACHMENTS.all());
    return all;
  }
}
