package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.mpool.internal.Raw;
import org.jbtl.mpool.internal.SignalGuard;

/**
 * An enabled RDM endpoint with its address vector and queues. One thread uses it at a time.
 * Operations allocate nothing, and return zero or a negated libfabric error number.
 */
public final class Port implements AutoCloseable {
  /** The most completions that peers' writes may add to the queue between two reads of it. */
  public static final int REMOTE_COMPLETIONS = 4096;

  /** The longest endpoint name. */
  public static final int MAX_NAME = 256;

  private static final int MAX_DEPTH = 1024;

  private final Libfabric library;
  private final Domain domain;
  private final Fids fids;
  private final int sendDepth;
  private final int receiveDepth;
  private final long addresses;
  private final long endpoint;
  private final Queues queues;
  private final PortLimits limits;
  private final byte[] name;
  private final NativeFunction recv;
  private final NativeFunction send;
  private final NativeFunction sendmsg;
  private final NativeFunction inject;
  private final NativeFunction readmsg;
  private final NativeFunction writemsg;
  private final NativeFunction fetchAtomic;
  private final NativeFunction compareAtomic;

  private Port(Domain domain, Device device, int peers, Fids fids, Arena arena)
      throws UnavailableException {
    this.library = device.library();
    this.domain = domain;
    this.fids = fids;
    sendDepth = depth(Struct.FI_TX_ATTR.get(device.part("tx_attr"), "size"));
    receiveDepth = depth(Struct.FI_RX_ATTR.get(device.part("rx_attr"), "size"));

    // Without an event queue, the efa provider answers its own errors with abort().
    long attributes = Struct.allocate(arena);
    Struct.FI_EQ_ATTR.set(attributes, "size", MAX_DEPTH);
    NativeFunction openEvents =
        Struct.FI_OPS_FABRIC.function(Struct.FID_FABRIC.get(domain.fabric, "ops"), "eq_open");
    long events = fids.open("fi_eq_open", openEvents, domain.fabric, attributes);

    // Nothing guards the completion queue against overrun, so it has room for all that can be due.
    attributes = Struct.allocate(arena);
    Struct.FI_CQ_ATTR.set(attributes, "size", sendDepth + receiveDepth + REMOTE_COMPLETIONS);
    Struct.FI_CQ_ATTR.set(attributes, "format", Fi.CQ_FORMAT_DATA);
    long completions = open(domain, "cq_open", attributes);

    attributes = Struct.allocate(arena);
    Struct.FI_AV_ATTR.set(attributes, "type", Fi.AV_TABLE);
    Struct.FI_AV_ATTR.set(attributes, "count", peers);
    addresses = open(domain, "av_open", attributes);

    endpoint = open(domain, "endpoint", device.info);
    enable(events, completions);
    queues = new Queues(library, completions, events);
    limits = measure(device, arena);
    name = fetchName(arena);
    long messaging = Struct.FID_EP.get(endpoint, "msg");
    recv = Struct.FI_OPS_MSG.function(messaging, "recv");
    send = Struct.FI_OPS_MSG.function(messaging, "send");
    sendmsg = Struct.FI_OPS_MSG.function(messaging, "sendmsg");
    inject = Struct.FI_OPS_MSG.function(messaging, "inject");
    // Without the capability there may be no table, and its functions are never called.
    long rma = (device.capabilities() & Fi.RMA) == 0 ? 0 : Struct.FID_EP.get(endpoint, "rma");
    readmsg = rma == 0 ? sendmsg : Struct.FI_OPS_RMA.function(rma, "readmsg");
    writemsg = rma == 0 ? sendmsg : Struct.FI_OPS_RMA.function(rma, "writemsg");
    long atomics =
        (device.capabilities() & Fi.ATOMIC) == 0 ? 0 : Struct.FID_EP.get(endpoint, "atomic");
    fetchAtomic = atomics == 0 ? sendmsg : Struct.FI_OPS_ATOMIC.function(atomics, "readwritemsg");
    compareAtomic = atomics == 0 ? sendmsg : Struct.FI_OPS_ATOMIC.function(atomics, "compwritemsg");
    domain.onEndpointOpened(endpoint);
  }

  /** Opens an endpoint that will know some {@code peers} others; a failure leaves nothing open. */
  public static Port open(Domain domain, Device device, int peers) throws UnavailableException {
    Fids fids = new Fids(device.library());
    Port port = null;
    try (Arena arena = Arena.ofConfined()) {
      port = new Port(domain, device, peers, fids, arena);
      return port;
    } finally {
      if (port == null) {
        fids.close();
      }
    }
  }

  public Queues queues() {
    return queues;
  }

  public PortLimits limits() {
    return limits;
  }

  /** Returns the most sends, reads and writes that may await completion. */
  public int sendDepth() {
    return sendDepth;
  }

  /** Returns the most receives that may be posted. */
  public int receiveDepth() {
    return receiveDepth;
  }

  /** Returns what peers {@link #insert}. */
  public byte[] name() {
    return name.clone();
  }

  /** Returns the number by which operations name the peer that has this {@link #name()}. */
  public long insert(byte[] peerName) throws UnavailableException {
    try (Arena arena = Arena.ofConfined()) {
      // The provider reads as much as its format has, or up to a zero, whatever was sent.
      long padded = Struct.allocate(arena);
      int length = Math.min(peerName.length, MAX_NAME);
      MemorySegment.copy(peerName, 0, Raw.ALL, ValueLayout.JAVA_BYTE, padded, length);
      long out = Struct.allocate(arena);
      NativeFunction insert =
          Struct.FI_OPS_AV.function(Struct.FID_AV.get(addresses, "ops"), "insert");
      int count = (int) insert.call(addresses, padded, 1, out, 0, 0);
      library.check("fi_av_insert", count == 1 ? 0 : count == 0 ? -Fi.EINVAL : count);
      return Raw.getLong(out);
    }
  }

  public long receive(long buffer, long length, long descriptor, long context) {
    return recv.call(endpoint, buffer, length, descriptor, Fi.ADDR_UNSPEC, context);
  }

  public long send(long buffer, long length, long descriptor, long peer, long context) {
    return send.call(endpoint, buffer, length, descriptor, peer, context);
  }

  /** Sends a message {@link Request}. */
  public long send(long request) {
    return sendmsg.call(endpoint, request, Fi.COMPLETION);
  }

  /** Sends a copy, with no completion. */
  public long inject(long buffer, long length, long peer) {
    return inject.call(endpoint, buffer, length, peer);
  }

  /** Starts an RMA {@link Request} as a read. */
  public long read(long request) {
    return readmsg.call(endpoint, request, Fi.COMPLETION);
  }

  /** Starts an RMA {@link Request} as a write. */
  public long write(long request, long flags) {
    return writemsg.call(endpoint, request, flags | Fi.COMPLETION);
  }

  /** Starts an {@link AtomicRequest}. */
  public long atomic(long request) {
    long descriptor = request + AtomicRequest.DESCRIPTOR;
    long result = request + AtomicRequest.RESULT_VECTOR;
    return AtomicRequest.compares(request)
        ? compareAtomic.call(
            endpoint,
            request,
            request + AtomicRequest.EXPECTED_VECTOR,
            descriptor,
            1,
            result,
            descriptor,
            1,
            Fi.COMPLETION)
        : fetchAtomic.call(endpoint, request, result, descriptor, 1, Fi.COMPLETION);
  }

  /** Closes the endpoint. The provider touches the memory of its operations no more. */
  @Override
  public void close() {
    domain.onEndpointClosing();
    int status = fids.close();
    if (status != 0) {
      Log.warn("cannot close a libfabric endpoint: " + library.describe(status));
    }
  }

  private static int depth(long offered) {
    return Math.clamp(Device.size(offered), 1, MAX_DEPTH);
  }

  private long open(Domain domain, String operation, long attributes) throws UnavailableException {
    NativeFunction function =
        Struct.FI_OPS_DOMAIN.function(Struct.FID_DOMAIN.get(domain.fid, "ops"), operation);
    return fids.open("fi_" + operation, function, domain.fid, attributes);
  }

  private void enable(long events, long completions) throws UnavailableException {
    long ops = Struct.FID.get(endpoint, "ops");
    NativeFunction bind = Struct.FI_OPS.function(ops, "bind");
    library.check("fi_ep_bind of the address vector", bind.call(endpoint, addresses, 0));
    library.check(
        "fi_ep_bind of the completion queue", bind.call(endpoint, completions, Fi.SEND | Fi.RECV));
    int status = (int) bind.call(endpoint, events, 0);
    library.check("fi_ep_bind of the event queue", status == -Fi.ENOSYS ? 0 : status);
    NativeFunction control = Struct.FI_OPS.function(ops, "control");
    try (SignalGuard _ = new SignalGuard()) {
      library.check("fi_enable", control.call(endpoint, Fi.ENABLE, 0));
    }
  }

  private PortLimits measure(Device device, Arena arena) {
    long transmit = device.part("tx_attr");
    long longest = Struct.FI_EP_ATTR.get(device.part("ep_attr"), "max_msg_size");
    long copied = Struct.FI_TX_ATTR.get(transmit, "inject_size");
    long mode = device.part("mode") | Struct.FI_RX_ATTR.get(device.part("rx_attr"), "mode");
    int ranges = Math.clamp(Struct.FI_TX_ATTR.get(transmit, "iov_limit"), 1, Request.MAX_RANGES);
    return new PortLimits(
        option(Fi.OPT_MAX_MSG_SIZE, longest, arena),
        option(Fi.OPT_MAX_RMA_SIZE, longest, arena),
        option(Fi.OPT_INJECT_MSG_SIZE, copied, arena),
        option(Fi.OPT_INJECT_RMA_SIZE, copied, arena),
        ranges,
        device.isDirect() ? 1 : ranges, // its figure holds for messages only
        Math.clamp(Struct.FI_TX_ATTR.get(transmit, "rma_iov_limit"), 1, Request.MAX_RANGES),
        device.completionDataBytes(),
        (mode & Fi.RX_CQ_DATA) != 0);
  }

  /** The attributes give one figure for all operations, which on efa-direct is the largest. */
  private long option(int option, long attribute, Arena arena) {
    long value = Struct.allocate(arena);
    long length = value + Long.BYTES;
    Raw.putLong(length, Long.BYTES);
    NativeFunction get = Struct.FI_OPS_EP.function(Struct.FID_EP.get(endpoint, "ops"), "getopt");
    boolean known =
        library.hasSizeOptions()
            && (int) get.call(endpoint, Fi.OPT_ENDPOINT, option, value, length, 0) == 0;
    return Device.size(known ? Raw.getLong(value) : attribute);
  }

  private byte[] fetchName(Arena arena) throws UnavailableException {
    long text = Struct.allocate(arena);
    long length = Struct.allocate(arena);
    Raw.putLong(length, MAX_NAME);
    NativeFunction get = Struct.FI_OPS_CM.function(Struct.FID_EP.get(endpoint, "cm"), "getname");
    library.check("fi_getname", get.call(endpoint, text, length));
    return Raw.ALL.asSlice(text, Raw.getLong(length)).toArray(ValueLayout.JAVA_BYTE);
  }
}
