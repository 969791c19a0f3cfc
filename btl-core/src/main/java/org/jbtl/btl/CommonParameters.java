package org.jbtl.btl;

import java.util.List;
import org.jbtl.btl.internal.rma.RmaLimits;
import org.jbtl.btl.internal.rma.RmaWire;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/**
 * The parameters that every component has, named {@code btl_NAME_...}: its {@link Limits}, its free
 * lists and the thresholds of RMA over messages. Immutable and thread-safe.
 */
public final class CommonParameters {
  private static final long MAX_MESSAGE = 8 << 20;
  private static final long MAX_TRANSFER = 1L << 50;

  private final String component;
  private final Parameter<Long> inline;
  private final Parameter<Long> eager;
  private final Parameter<Long> rendezvous;
  private final Parameter<Long> maxSend;
  private final Parameter<Long> pipelineFragment;
  private final Parameter<Long> rmaThreshold;
  private final Parameter<Long> maxRma;
  private final Parameter<Integer> latency;
  private final Parameter<Integer> bandwidth;
  private final Parameter<Integer> exclusivity;
  final Parameter<Integer> freeListInitial;
  final Parameter<Integer> freeListIncrement;
  final Parameter<Integer> freeListMaximum;
  private final Parameter<Long> rmaEagerLimit;
  private final Parameter<Long> rmaWriteByRead;
  private final Parameter<Long> rmaWindow;
  private final Parameter<Integer> rmaMaxPending;

  /** Declares the parameters of {@code component}, with these defaults for its limits. */
  public CommonParameters(String component, Limits defaults) {
    this.component = component;
    String prefix = "btl_" + component + "_";
    inline =
        Parameter.size(
            prefix + "inline_limit",
            defaults.inline(),
            Limits.MIN_SEND,
            MAX_MESSAGE,
            "Longest message that is sent whole, with no pipelining.");
    eager =
        Parameter.size(
            prefix + "eager_limit",
            defaults.eager(),
            0,
            MAX_MESSAGE,
            "Longest data that is sent before the receiver asks for it.");
    rendezvous =
        Parameter.size(
            prefix + "rndv_eager_limit",
            defaults.rendezvous(),
            0,
            MAX_MESSAGE,
            "Data that a layer above may send with the announcement of a longer message. Package"
                + " mpi sends none.");
    maxSend =
        Parameter.size(
            prefix + "max_send_size",
            defaults.maxSend(),
            Limits.MIN_SEND,
            MAX_MESSAGE,
            "Longest single message; lowered to what the device or queue can take.");
    pipelineFragment =
        Parameter.size(
            prefix + "pipeline_frag_size",
            defaults.pipelineFragment(),
            Limits.MIN_SEND,
            MAX_MESSAGE,
            "Length of the messages in which long data is streamed. Through shared memory,"
                + " contiguous data and longer streams use longer ones, up to max_send_size.");
    rmaThreshold =
        Parameter.size(
            prefix + "min_rdma_size",
            defaults.rmaThreshold(),
            1,
            MAX_TRANSFER,
            "Length from which data in native memory moves by put or get.");
    maxRma =
        Parameter.size(
            prefix + "max_rdma_size",
            defaults.maxRma(),
            4096,
            MAX_TRANSFER,
            "Longest put or get that is given to the driver at once.");
    exclusivity =
        Parameter.integer(
            prefix + "exclusivity",
            defaults.exclusivity(),
            0,
            Integer.MAX_VALUE,
            "Among the transports that reach a peer, the highest wins.");
    latency =
        Parameter.integer(
            prefix + "latency",
            defaults.latency(),
            0,
            Integer.MAX_VALUE,
            "Nominal nanoseconds; among equally exclusive transports, the lowest wins.");
    bandwidth =
        Parameter.integer(
            prefix + "bandwidth",
            defaults.bandwidth(),
            0,
            Integer.MAX_VALUE,
            "Nominal Mbit/s; among transports equal so far, the highest wins.");
    freeListInitial =
        Parameter.integer(
            prefix + "free_list_num",
            8,
            0,
            1 << 20,
            "Fragments that each free list makes on first use, as far as they fit in 1 MiB.");
    freeListIncrement =
        Parameter.integer(
            prefix + "free_list_inc",
            8,
            1,
            1 << 20,
            "Fragments that an empty free list adds, as far as they fit in 1 MiB.");
    freeListMaximum =
        Parameter.integer(
            prefix + "free_list_max",
            256,
            1,
            1 << 20,
            "Most fragments in each free list; past it, callers see back-pressure.");
    rmaEagerLimit =
        Parameter.size(
            prefix + "rma_eager_limit",
            64 << 10,
            0,
            MAX_MESSAGE,
            "Longest put or get that RMA over messages carries in one; lowered to the inline"
                + " limit.");
    rmaWriteByRead =
        Parameter.size(
            prefix + "rma_write_by_read_size",
            64 << 10,
            1,
            MAX_TRANSFER,
            "Length from which a put that cannot go natively asks the target to get the data.");
    rmaWindow =
        Parameter.size(
            prefix + "rma_window",
            4 << 20,
            Limits.MIN_SEND,
            MAX_TRANSFER,
            "Most data of one long put or get in messages that may be on its way at once.");
    rmaMaxPending =
        Parameter.integer(
            prefix + "rma_max_pending",
            64,
            1,
            RmaWire.MAX_ENTRIES,
            "Most operations in messages that are under way to one peer; others wait their turn.");
  }

  /** Returns the name of the component. */
  public String component() {
    return component;
  }

  /** Returns the declarations. */
  public List<Parameter<?>> all() {
    return List.of(
        inline,
        eager,
        rendezvous,
        maxSend,
        pipelineFragment,
        rmaThreshold,
        maxRma,
        exclusivity,
        latency,
        bandwidth,
        freeListInitial,
        freeListIncrement,
        freeListMaximum,
        rmaEagerLimit,
        rmaWriteByRead,
        rmaWindow,
        rmaMaxPending);
  }

  /** Returns the limits that {@code values} give. */
  public Limits limits(Parameters values) {
    return new Limits(
        values.get(inline).intValue(),
        values.get(eager).intValue(),
        values.get(rendezvous).intValue(),
        values.get(maxSend).intValue(),
        values.get(pipelineFragment).intValue(),
        values.get(rmaThreshold),
        values.get(maxRma),
        values.get(exclusivity),
        values.get(latency),
        values.get(bandwidth));
  }

  RmaLimits rmaLimits(Parameters values) {
    return new RmaLimits(
        values.get(rmaEagerLimit),
        values.get(rmaWriteByRead),
        values.get(rmaWindow),
        values.get(rmaMaxPending));
  }
}
