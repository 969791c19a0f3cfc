package org.jbtl.engine.internal.rma;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Capability;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.engine.Element;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.Operator;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.comm.Contexts;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The memory that a group of ranks has opened to each other, and the keys to it. */
public final class RmaWindow {
  private static final int KEYS_BYTES = 2 * RemoteKey.BYTES;
  private static final int ELEMENT = 8;
  private static final int LOCKABLE = 9;
  private static final int ALONE = 10;
  private static final int MODULES = 11;

  private final Context context;
  private final List<Registration> registrations = new ArrayList<>();
  private final @Nullable Directory directory;
  private final Epochs epochs;
  private final Accesses accesses;
  private final long id;
  private final @Nullable Span own;
  private final Span control = Span.of(SharedPool.allocate(WindowLocks.BYTES));

  /** The first failure of each peer's requests that no reply has reported yet. */
  private final Map<Endpoint, ErrorClass> failures = new HashMap<>();

  private boolean freed;

  /**
   * Creates a window, as part of a call that is open on the parent's team.
   *
   * @param memory null for a dynamic window
   */
  @SuppressWarnings("this-escape") // no request comes before the keys have been exchanged
  public RmaWindow(
      Context parent, @Nullable Exposed memory, long displacementUnit, boolean lockable) {
    context = Contexts.duplicate(parent);
    context.setName("a window");
    Worker worker = context.worker();
    List<Target> targets = new ArrayList<>();
    List<BtlModule> modules = new ArrayList<>();
    for (long process : context.group().toArray()) {
      targets.add(new Target(targets.size(), worker.layer().endpointTo(process)));
      if (!modules.contains(targets.getLast().endpoint.module())) {
        modules.add(targets.getLast().endpoint.module());
      }
    }
    directory = memory == null ? new Directory(modules) : null;
    id = context.pointToPoint().context();
    own = memory == null ? null : memory.memory();
    worker.windowService().requests().add(this);
    context.team().beginCall(CollectiveKind.WINDOW_CREATE);
    try {
      exchangeKeys(targets, modules, memory, displacementUnit, lockable);
    } catch (RuntimeException e) {
      withdraw();
      throw e;
    } finally {
      context.team().endCall();
    }
    TransferPath transfers = new TransferPath(worker);
    MessagePath messages = new MessagePath(worker, id);
    WindowLocks locks = new WindowLocks(context.pointToPoint(), transfers);
    Completions completions = new Completions(worker, messages);
    epochs = new Epochs(context, targets, locks, completions);
    accesses =
        new Accesses(worker, epochs, completions, new MappedPath(locks), transfers, messages, own);
  }

  public Context context() {
    return context;
  }

  public Epochs epochs() {
    return epochs;
  }

  public Accesses accesses() {
    return accesses;
  }

  public void attach(Exposed memory) {
    directory().attach(memory);
  }

  public void detach(Span memory) {
    directory().detach(memory);
  }

  public long displacementOf(Span memory) {
    return directory().displacementOf(memory);
  }

  /**
   * Frees the window, collectively. After the loss of a rank it fails, and is freed all the same.
   */
  public void free() {
    try {
      epochs.close();
    } catch (MpiError e) {
      if (e.errorClass() == ErrorClass.PROC_ABORTED) {
        withdraw();
      }
      throw e;
    }
    withdraw();
  }

  public boolean isFreed() {
    return freed;
  }

  long id() {
    return id;
  }

  /** Returns the memory that a request names, which a registration retains; or null. */
  @Nullable Span memoryAt(long region) {
    return directory == null ? own : directory.memoryAt(region);
  }

  long ownAccumulateLock() {
    return control.address() + WindowLocks.ACCUMULATE;
  }

  boolean hasLostRank() {
    return context.pointToPoint().loss() != null;
  }

  void noteFailure(Endpoint origin, ErrorClass failure) {
    failures.putIfAbsent(origin, failure);
  }

  @Nullable ErrorClass takeFailure(Endpoint origin) {
    return failures.isEmpty() ? null : failures.remove(origin);
  }

  private void withdraw() {
    freed = true;
    context.worker().windowService().requests().remove(this);
    context.free();
    registrations.forEach(Registration::close);
    if (directory != null) {
      directory.close();
    }
  }

  /**
   * Each rank's entry: its displacement unit (8), element (1), whether it may be locked (1) and
   * whether no other rank can map its memory (1); for each rank, which of the modules reaches it
   * (1); and for each module, the keys to the memory and to the locks.
   */
  private void exchangeKeys(
      List<Target> targets,
      List<BtlModule> modules,
      @Nullable Exposed memory,
      long unit,
      boolean lockable) {
    int keysOffset = MODULES + targets.size();
    long mostModules = InternalCollectives.allReduce(context.team(), modules.size(), Operator.MAX);
    byte[] mine = new byte[keysOffset + (int) mostModules * KEYS_BYTES];
    Span entry = Span.of(mine).putLong(0, unit);
    entry.putByte(ELEMENT, (byte) (memory == null ? Element.BYTE : memory.held()).code());
    entry.putByte(LOCKABLE, (byte) (lockable ? 1 : 0));
    entry.putByte(ALONE, (byte) (isMappable(targets) ? 0 : 1));
    for (Target target : targets) {
      entry.putByte(MODULES + target.rank, (byte) modules.indexOf(target.endpoint.module()));
    }
    for (int i = 0; i < modules.size(); i++) {
      int at = keysOffset + i * KEYS_BYTES;
      open(modules.get(i), memory == null ? directory().table(i) : memory.memory())
          .writeTo(entry, at);
      open(modules.get(i), control).writeTo(entry, at + RemoteKey.BYTES);
    }
    Span entries = Span.of(InternalCollectives.allGather(context.team(), mine));
    for (Target target : targets) {
      entry.wrap(entries, (long) target.rank * mine.length, mine.length);
      int at = keysOffset + entry.getByte(MODULES + context.rank()) * KEYS_BYTES;
      target.displacementUnit = entry.getLong(0);
      target.held = Element.ofCode(entry.getByte(ELEMENT));
      target.lockable = entry.getByte(LOCKABLE) != 0;
      target.takesAtomics =
          entry.getByte(ALONE) != 0
              && target.rank != context.rank()
              && target.endpoint.module().has(Capability.ATOMICS);
      // No rank closes these before all have completed their accesses.
      target.memory.readFrom(entry, at).trust();
      target.control.readFrom(entry, at + RemoteKey.BYTES).trust();
    }
  }

  private boolean isMappable(List<Target> targets) {
    for (Target target : targets) {
      if (target.rank != context.rank() && target.endpoint.mayMap()) {
        return true;
      }
    }
    return false;
  }

  private RemoteKey open(BtlModule module, Span memory) {
    registrations.add(module.register(memory, Access.READ_WRITE));
    return registrations.getLast().key();
  }

  private Directory directory() {
    if (directory == null) {
      throw ErrorClass.RMA_FLAVOR.error("only a dynamic window has attached memory");
    }
    return directory;
  }
}
