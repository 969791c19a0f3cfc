package org.jbtl.engine.internal.rma;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Rail;
import org.jbtl.btl.RemoteKey;
import org.jbtl.btl.internal.SparseTable;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.p2p.ControlMessages;
import org.jbtl.engine.internal.rail.RailKeys;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of a window, each made on first use. A rank describes its part to each peer in a
 * message, with keys for the transports between the two. In a small group it does so at once, and
 * otherwise when asked.
 *
 * <pre>
 * question     window 8
 * description  window 8 | displacement unit 8 | element 1 | lockable 1 | alone 1 | unused 5 | key to the locks | key to the memory | rails' keys
 * </pre>
 */
final class Targets {
  private static final int MOST_TOLD_AT_ONCE = 16;
  private static final int UNIT = 8;
  private static final int ELEMENT = 16;
  private static final int LOCKABLE = 17;
  private static final int ALONE = 18;
  private static final int CONTROL_KEY = 24;
  private static final int MEMORY_KEY = CONTROL_KEY + RemoteKey.BYTES;
  private static final int RAIL_KEYS = MEMORY_KEY + RemoteKey.BYTES;

  /** What opens this rank's part through one module. */
  record Keys(RemoteKey memory, RemoteKey control) {}

  /** This rank's part. It is alone if no other rank can map it. */
  record Own(
      long displacementUnit,
      Element held,
      boolean lockable,
      boolean alone,
      boolean striped,
      Map<BtlModule, Keys> keys) {}

  private final Context context;
  private final Worker worker;
  private final Own own;
  private final SparseTable<Target> known = new SparseTable<>();

  Targets(Context context, Own own) {
    this.context = context;
    this.worker = context.worker();
    this.own = own;
  }

  /** Follows the point at which every rank is ready for descriptions. */
  void announce() {
    read(named(context.rank()), Span.of(describeFor(worker.peers().self())));
    for (int rank = 0; rank < context.size() && context.size() <= MOST_TOLD_AT_ONCE; rank++) {
      if (rank != context.rank()) {
        tell(context.group().processAt(rank));
      }
    }
  }

  /** Returns a target that has been used, or null. */
  @Nullable Target known(int rank) {
    return known.get(rank);
  }

  /** Returns a target that may lack its description. */
  Target named(int rank) {
    Target target = known.get(rank);
    if (target == null) {
      if (rank < 0 || rank >= context.size()) {
        throw ErrorClass.RANK.error("there is no rank " + rank + " among " + context.size());
      }
      target = new Target(rank, worker.layer().endpointTo(context.group().processAt(rank)));
      known.put(rank, target);
    }
    return target;
  }

  /** Returns a target, once its description has come. */
  Target described(int rank) {
    Target target = named(rank);
    if (!target.described) {
      awaitDescription(target);
    }
    return target;
  }

  void onMessage(long process, Span message) {
    if (message.size() == Long.BYTES) {
      tell(process);
    } else {
      read(named(context.group().rankOf(process)), message);
    }
  }

  private void awaitDescription(Target target) {
    if (context.size() > MOST_TOLD_AT_ONCE) {
      byte[] question = new byte[Long.BYTES];
      Span.of(question).putLong(0, context.pointToPoint().context());
      worker
          .layer()
          .control()
          .send(context.group().processAt(target.rank), ControlMessages.Topic.WINDOW, question);
    }
    target.endpoint.expect();
    worker.awaitUntil(
        () -> target.described || target.endpoint.failure() != null,
        () -> "the keys to the window of " + target.endpoint);
    if (!target.described) {
      throw MpiError.from(Objects.requireNonNull(target.endpoint.failure()));
    }
  }

  private void tell(long process) {
    worker.layer().control().send(process, ControlMessages.Topic.WINDOW, describeFor(process));
  }

  private byte[] describeFor(long process) {
    List<Rail> rails = own.striped ? worker.layer().railsTo(process) : List.of();
    byte[] bytes = new byte[RAIL_KEYS + rails.size() * RailKeys.BYTES_EACH];
    Span message =
        Span.of(bytes)
            .putLong(0, context.pointToPoint().context())
            .putLong(UNIT, own.displacementUnit);
    message
        .putByte(ELEMENT, (byte) own.held.code())
        .putByte(LOCKABLE, (byte) (own.lockable ? 1 : 0))
        .putByte(ALONE, (byte) (own.alone ? 1 : 0));
    Keys keys = keysFor(worker.layer().endpointTo(process));
    keys.control.writeTo(message, CONTROL_KEY);
    keys.memory.writeTo(message, MEMORY_KEY);
    for (int i = 0; i < rails.size(); i++) {
      RailKeys.write(
          rails.get(i),
          keysFor(rails.get(i).endpoint()).memory,
          message,
          RAIL_KEYS + (long) i * RailKeys.BYTES_EACH);
    }
    return bytes;
  }

  private Keys keysFor(Endpoint endpoint) {
    return Objects.requireNonNull(own.keys.get(endpoint.module()));
  }

  private void read(Target target, Span message) {
    target.displacementUnit = message.getLong(UNIT);
    target.held = Element.ofCode(message.getByte(ELEMENT));
    target.lockable = message.getByte(LOCKABLE) != 0;
    target.takesAtomics =
        message.getByte(ALONE) != 0
            && target.rank != context.rank()
            && target.endpoint.module().has(Capability.ATOMICS);
    // No rank closes these before all have completed their accesses.
    target.control.readFrom(message, CONTROL_KEY).trust();
    target.memory.readFrom(message, MEMORY_KEY).trust();
    target.rails =
        RailKeys.read(
            worker.layer().railsTo(context.group().processAt(target.rank)), message, RAIL_KEYS);
    target.rails.forEach(path -> path.key().trust());
    target.described = true;
  }
}
