package org.jbtl.engine.internal.rma;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Rail;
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

  private final Context context;
  private final List<Registration> registrations = new ArrayList<>();
  private final @Nullable Directory directory;
  private final Targets targets;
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
    List<BtlModule> modules = modulesInUse();
    directory = memory == null ? new Directory(modules) : null;
    id = context.pointToPoint().context();
    own = memory == null ? null : memory.memory();
    boolean allLockable;
    context.team().beginCall(CollectiveKind.WINDOW_CREATE);
    try {
      targets =
          new Targets(
              context,
              new Targets.Own(
                  displacementUnit,
                  memory == null ? Element.BYTE : memory.held(),
                  lockable,
                  !isMappable(),
                  memory != null,
                  open(modules)));
      worker.windowService().requests().add(this);
      allLockable =
          InternalCollectives.allReduce(context.team(), lockable ? 1 : 0, Operator.MIN) == 1;
      targets.announce();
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
    epochs = new Epochs(context, targets, allLockable, locks, completions);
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

  Targets targets() {
    return targets;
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

  /** In a lazy job any module may come to serve a member. */
  private List<BtlModule> modulesInUse() {
    Worker worker = context.worker();
    if (worker.peers().btl().job().isLazy()) {
      return worker.modules();
    }
    Set<BtlModule> modules = new LinkedHashSet<>();
    for (long process : context.group().toArray()) {
      modules.add(worker.layer().endpointTo(process).module());
      for (Rail rail : worker.layer().railsTo(process)) {
        modules.add(rail.endpoint().module());
      }
    }
    return List.copyOf(modules);
  }

  private Map<BtlModule, Targets.Keys> open(List<BtlModule> modules) {
    Map<BtlModule, Targets.Keys> keys = new HashMap<>();
    for (int i = 0; i < modules.size(); i++) {
      BtlModule module = modules.get(i);
      keys.put(
          module,
          new Targets.Keys(
              open(module, own == null ? directory().table(i) : own), open(module, control)));
    }
    return keys;
  }

  private boolean isMappable() {
    Worker worker = context.worker();
    boolean lazy = worker.peers().btl().job().isLazy();
    for (int rank = 0; rank < context.size(); rank++) {
      long process = context.group().processAt(rank);
      if (rank != context.rank()
          && (!lazy || worker.peers().isLocal(process))
          && worker.layer().endpointTo(process).mayMap()) {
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
