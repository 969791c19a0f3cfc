package org.jbtl.btl.efa.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.Counter;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.Transfer;
import org.jbtl.btl.efa.internal.fabric.AtomicRequest;
import org.jbtl.btl.efa.internal.fabric.Domain;
import org.jbtl.btl.efa.internal.fabric.Fi;
import org.jbtl.btl.efa.internal.fabric.PortLimits;
import org.jbtl.btl.efa.internal.fabric.Region;
import org.jbtl.btl.efa.internal.fabric.Request;
import org.jbtl.btl.internal.Atomics;
import org.jbtl.btl.internal.Pieces;
import org.jbtl.btl.internal.SharedKeyTable;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.RegistrationCache.Entry;
import org.jbtl.mpool.Span;
import org.jbtl.mpool.internal.Raw;
import org.jspecify.annotations.Nullable;

/**
 * One native put, get or atomic operation. It first looks doubtful keys up in the peer's {@link
 * KeyDirectory}, then moves the data in as few operations as the provider's limits allow. A
 * transfer that the provider declines, or whose key is no longer listed, goes back to the core,
 * whose target refuses a bad key in good order.
 */
final class RdmaOperation {
  private static final int MAX_OPERATIONS = 8;
  private static final Counter LOOKUPS = Counter.named("key_lookups");
  private static final Counter OPERATIONS = Counter.named("rma_operations");
  private static final Counter INJECTS = Counter.named("rma_injects");
  private static final Counter WITH_DATA = Counter.named("rma_with_data");

  private final EfaModule module;
  private final Domain domain;
  private final SlotPool slots;
  private final PortLimits limits;
  private final Pieces pieces = new Pieces();
  private final Span buffer = new Span();
  private final List<Entry<Region>> registrations = new ArrayList<>(Transfer.MAX_RANGES);
  private final long[] descriptors = new long[Transfer.MAX_RANGES];

  /** Keeps the memory from being freed while the provider has it, even if the peer fails. */
  private final Span[] retained = new Span[Transfer.MAX_RANGES];

  private @Nullable EfaEndpoint endpoint;
  private @Nullable Transfer transfer;
  private @Nullable BtlException failure;
  private boolean injected;
  private boolean verifying;
  private boolean handedBack;
  private boolean dataSent;
  private boolean hasPiece;
  private int nextKey;
  private int outstanding;

  RdmaOperation(EfaModule module) {
    this.module = module;
    Arrays.setAll(retained, _ -> new Span());
    this.domain = module.hardware.domain;
    this.slots = module.hardware.shortSlots;
    this.limits = module.hardware.port.limits();
  }

  /** Starts, or recycles itself and returns false if the local memory cannot be used natively. */
  boolean start(EfaEndpoint to, Transfer what, boolean doubtful) {
    endpoint = to;
    transfer = what;
    injected =
        what.kind() == Transfer.Kind.PUT
            && what.remoteCount() == 1
            && what.length() <= Math.min(limits.injectRma(), slots.capacity);
    for (int i = 0; i < what.localCount(); i++) {
      injected &= !what.local(i).isDevice();
    }
    boolean copied = injected || (what.kind() == Transfer.Kind.ATOMIC && !what.local(0).isDevice());
    if (!(copied || (what.kind() != Transfer.Kind.ATOMIC && registerLocals()))
        || slots.peek() == null) {
      release();
      return false;
    }
    verifying = doubtful;
    nextKey = 0;
    pieces.start(what);
    hasPiece = pieces.next(module.limits().maxRma());
    advance();
    return true;
  }

  /** Takes back the slot of an operation that has ended, and goes on. */
  void onCompleted(Slot slot, @Nullable BtlException cause) {
    outstanding--;
    if (cause != null && failure == null) {
      failure = cause;
    }
    if ((cause != null || slot.declined) && slot.use == Slot.Use.WRITE && dataSent) {
      endpoint().cancelData();
      dataSent = false;
    }
    if (cause == null
        && !slot.declined
        && slot.use == Slot.Use.ATOMIC
        && !endpoint().isDisconnected()) {
      storeFetched(slot.buffer + AtomicRequest.RESULT);
    }
    handedBack |=
        slot.declined
            || (verifying
                && SharedKeyTable.proofAt(slot.buffer) != Raw.getLong(slot.buffer + Long.BYTES));
    slots.give(slot);
    if (!endpoint().isDisconnected()) {
      advance();
    } else if (outstanding == 0) {
      release();
    }
  }

  private boolean registerLocals() {
    Transfer whole = transfer();
    Access access = whole.kind() == Transfer.Kind.PUT ? Access.READ : Access.WRITE;
    for (int i = 0; i < whole.localCount(); i++) {
      Span local = whole.local(i);
      retained[i].wrap(local).retain();
      descriptors[i] = 0;
      if (local.size() == 0) {
        continue;
      }
      if (!domain.reaches(local)) {
        return false;
      }
      if (domain.needsDescriptor(local)) {
        Entry<Region> entry = domain.borrow(local, access, module.counters());
        if (entry == null) {
          return false;
        }
        registrations.add(entry);
        descriptors[i] = entry.handle().descriptor();
      }
    }
    return true;
  }

  /**
   * Issues what it can. A slot is always to be had when none is outstanding: one just came back.
   */
  private void advance() {
    if (verifying && !handedBack && outstanding == 0 && nextKey == transfer().remoteCount()) {
      verifying = false;
    }
    while (failure == null && !handedBack && hasMore() && outstanding < MAX_OPERATIONS) {
      Slot slot = slots.take();
      if (slot == null) {
        break;
      }
      if (verifying) {
        fillLookup(slot);
      } else if (injected) {
        fillInject(slot);
      } else if (transfer().kind() == Transfer.Kind.ATOMIC) {
        fillAtomic(slot);
      } else {
        fillOperation(slot);
      }
      slot.operation = this;
      outstanding++;
      endpoint().sendQueue.submit(slot);
    }
    if (outstanding == 0) {
      finish();
    }
  }

  private boolean hasMore() {
    return verifying ? nextKey < transfer().remoteCount() : hasPiece;
  }

  /** The directory's word lands at the start of the buffer, before the one that it should equal. */
  private void fillLookup(Slot slot) {
    Transfer whole = transfer();
    RemoteKey key = whole.key(nextKey);
    do {
      nextKey++;
    } while (nextKey < whole.remoteCount() && whole.key(nextKey).detail() == key.detail());
    EfaAddress owner = endpoint().peerAddress;
    long word = owner.directoryAddress() + (long) key.slot() * SharedKeyTable.ROW_BYTES;
    Raw.putLong(slot.buffer, 0);
    Raw.putLong(slot.buffer + Long.BYTES, key.detail());
    Request.setLocal(slot.request, 0, slot.buffer, Long.BYTES, slot.descriptor);
    Request.setRemote(slot.request, 0, word, Long.BYTES, owner.directoryKey());
    Request.sealRma(slot.request, 1, 1, endpoint().sendQueue.peer(), slot.context, 0);
    slot.use = Slot.Use.READ;
    endpoint().counters().increment(LOOKUPS);
  }

  private void fillOperation(Slot slot) {
    long longest = module.limits().maxRma();
    long length = 0;
    int locals = 0;
    int remotes = 0;
    int lastLocal = -1;
    int lastRemote = -1;
    while (hasPiece && pieces.length() <= longest - length) {
      boolean newLocal = pieces.localIndex() != lastLocal;
      boolean newRemote = pieces.remoteIndex() != lastRemote;
      if ((newLocal && locals == limits.localRanges())
          || (newRemote && remotes == limits.remoteRanges())) {
        break;
      }
      lastLocal = pieces.localIndex();
      lastRemote = pieces.remoteIndex();
      if (newLocal) {
        long address = pieces.local().address() + pieces.localOffset();
        Request.setLocal(slot.request, locals++, address, 0, descriptors[lastLocal]);
      }
      if (newRemote) {
        long address = pieces.key().address() + pieces.remoteOffset();
        Request.setRemote(slot.request, remotes++, address, 0, pieces.key().handle());
      }
      Request.extendLocal(slot.request, locals - 1, pieces.length());
      Request.extendRemote(slot.request, remotes - 1, pieces.length());
      length += pieces.length();
      hasPiece = pieces.next(longest);
    }
    slot.use = transfer().kind() == Transfer.Kind.PUT ? Slot.Use.WRITE : Slot.Use.READ;
    // Where writes are ordered, the last speaks for all. Elsewhere only a sole one can.
    boolean ordered = module.hardware.isStream;
    slot.flags = ordered && hasPiece ? 0 : Fi.DELIVERY_COMPLETE;
    long data = (ordered ? !hasPiece : length == transfer().length()) ? takeData(slot) : 0;
    Request.sealRma(slot.request, locals, remotes, endpoint().sendQueue.peer(), slot.context, data);
    endpoint().counters().increment(OPERATIONS);
  }

  /** The data is gathered here, since EFA injects only one range. That serves heap memory too. */
  private void fillInject(Slot slot) {
    Transfer whole = transfer();
    buffer.wrapAddress(slot.buffer, whole.length());
    for (int i = 0, at = 0; i < whole.localCount(); at += (int) whole.local(i++).size()) {
      Span.copy(whole.local(i), 0, buffer, at, whole.local(i).size());
    }
    Request.setLocal(slot.request, 0, slot.buffer, whole.length(), slot.descriptor);
    Request.setRemote(
        slot.request,
        0,
        whole.key(0).address() + whole.remoteOffset(0),
        whole.length(),
        whole.key(0).handle());
    slot.use = Slot.Use.WRITE;
    slot.flags = Fi.INJECT | Fi.DELIVERY_COMPLETE;
    Request.sealRma(slot.request, 1, 1, endpoint().sendQueue.peer(), slot.context, takeData(slot));
    hasPiece = false;
    endpoint().counters().increment(INJECTS);
  }

  private void fillAtomic(Slot slot) {
    Transfer whole = transfer();
    Atomics.storeFetched(
        buffer.wrapAddress(slot.buffer + AtomicRequest.OPERAND, whole.length()), whole.operand());
    Atomics.storeFetched(
        buffer.wrapAddress(slot.buffer + AtomicRequest.EXPECTED, whole.length()), whole.expected());
    AtomicRequest.write(
        slot.request,
        whole.operation(),
        whole.length(),
        slot.buffer,
        slot.descriptor,
        slot.context);
    AtomicRequest.setRemote(
        slot.request,
        endpoint().sendQueue.peer(),
        whole.key(0).address() + whole.remoteOffset(0),
        whole.key(0).handle());
    slot.use = Slot.Use.ATOMIC;
    hasPiece = false;
  }

  private void storeFetched(long word) {
    Span.copy(
        buffer.wrapAddress(word, transfer().length()),
        0,
        transfer().local(0),
        0,
        transfer().length());
  }

  private long takeData(Slot slot) {
    Transfer whole = transfer();
    long word = whole.hasData() ? module.rma.encode(endpoint(), whole.data()) : NativeRma.NO_DATA;
    if (word == NativeRma.NO_DATA) {
      return 0;
    }
    slot.flags |= Fi.REMOTE_CQ_DATA;
    if (whole.completesLocally()) {
      slot.flags &= ~Fi.DELIVERY_COMPLETE;
    }
    dataSent = true;
    endpoint().counters().increment(WITH_DATA);
    return word;
  }

  private void finish() {
    EfaEndpoint to = endpoint();
    Transfer whole = transfer();
    BtlException cause = failure;
    boolean refused = handedBack && cause == null;
    if (dataSent) {
      whole.dataCarried();
    }
    release();
    if (refused) {
      to.carryInMessages(whole);
    } else {
      whole.complete(cause);
    }
  }

  private void release() {
    while (!registrations.isEmpty()) {
      domain.giveBack(registrations.removeLast(), module.counters());
    }
    for (Span local : retained) {
      local.clear();
    }
    endpoint = null;
    transfer = null;
    failure = null;
    handedBack = false;
    dataSent = false;
    module.rma.recycle(this);
  }

  private EfaEndpoint endpoint() {
    return Objects.requireNonNull(endpoint);
  }

  private Transfer transfer() {
    return Objects.requireNonNull(transfer);
  }
}
