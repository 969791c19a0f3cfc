package org.jbtl.mpi.internal.rma;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.MpiError;
import org.jbtl.mpi.internal.coll.Collective;
import org.jbtl.mpi.internal.coll.Collectives;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.comm.Communicators;
import org.jbtl.mpi.internal.datatype.Element;
import org.jbtl.mpi.internal.op.Operator;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The memory that a group of ranks has opened to each other, and the keys to it. */
public final class Window {
  private static final int KEYS_BYTES = 2 * RemoteKey.BYTES;
  private static final int ELEMENT = 8;
  private static final int LOCKABLE = 9;
  private static final int MODULES = 10;

  private final Communicator communicator;
  private final List<Registration> registrations = new ArrayList<>();
  private final @Nullable Directory directory;
  private final Epochs epochs;
  private final Accesses accesses;
  private boolean freed;

  /**
   * Creates a window, as part of a call that is open on the parent's team.
   *
   * @param memory null for a dynamic window
   */
  public Window(
      Communicator parent, @Nullable Exposed memory, long displacementUnit, boolean lockable) {
    communicator = Communicators.duplicate(parent);
    communicator.setName("a window");
    Engine engine = communicator.pointToPoint().engine();
    List<Target> targets = new ArrayList<>();
    List<BtlModule> modules = new ArrayList<>();
    for (int process : communicator.group()) {
      targets.add(new Target(targets.size(), engine.btl().endpoint(process)));
      if (!modules.contains(targets.getLast().endpoint.module())) {
        modules.add(targets.getLast().endpoint.module());
      }
    }
    directory = memory == null ? new Directory(modules) : null;
    communicator.team().beginCall(Collective.WINDOW_CREATE);
    try {
      exchangeKeys(targets, modules, memory, displacementUnit, lockable);
    } catch (RuntimeException e) {
      withdraw();
      throw e;
    } finally {
      communicator.team().endCall();
    }
    WindowLocks locks = new WindowLocks(communicator.pointToPoint());
    epochs = new Epochs(communicator, targets, locks);
    accesses = new Accesses(engine, epochs, locks, memory == null ? null : memory.memory());
  }

  public Communicator communicator() {
    return communicator;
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

  private void withdraw() {
    freed = true;
    communicator.free();
    registrations.forEach(Registration::close);
    if (directory != null) {
      directory.close();
    }
  }

  /**
   * Each rank's card: its displacement unit (8), element (1) and whether it may be locked (1); for
   * each rank, which of the modules reaches it (1); and for each module, the keys to the memory and
   * to the locks.
   */
  private void exchangeKeys(
      List<Target> targets,
      List<BtlModule> modules,
      @Nullable Exposed memory,
      long unit,
      boolean lockable) {
    int keysOffset = MODULES + targets.size();
    long mostModules = Collectives.allReduce(communicator.team(), modules.size(), Operator.MAX);
    byte[] mine = new byte[keysOffset + (int) mostModules * KEYS_BYTES];
    Span card = Span.of(mine).putLong(0, unit);
    card.putByte(ELEMENT, (byte) (memory == null ? Element.BYTE : memory.held()).code());
    card.putByte(LOCKABLE, (byte) (lockable ? 1 : 0));
    for (Target target : targets) {
      card.putByte(MODULES + target.rank, (byte) modules.indexOf(target.endpoint.module()));
    }
    Span control = Span.of(SharedPool.allocate(WindowLocks.BYTES));
    for (int i = 0; i < modules.size(); i++) {
      int at = keysOffset + i * KEYS_BYTES;
      open(modules.get(i), memory == null ? directory().table(i) : memory.memory())
          .writeTo(card, at);
      open(modules.get(i), control).writeTo(card, at + RemoteKey.BYTES);
    }
    Span cards = Span.of(Collectives.allGather(communicator.team(), mine));
    for (Target target : targets) {
      card.wrap(cards, (long) target.rank * mine.length, mine.length);
      int at = keysOffset + card.getByte(MODULES + communicator.rank()) * KEYS_BYTES;
      target.displacementUnit = card.getLong(0);
      target.held = Element.ofCode(card.getByte(ELEMENT));
      target.lockable = card.getByte(LOCKABLE) != 0;
      target.memory.readFrom(card, at);
      target.control.readFrom(card, at + RemoteKey.BYTES);
    }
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
