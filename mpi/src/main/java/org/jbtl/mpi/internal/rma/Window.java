package org.jbtl.mpi.internal.rma;

import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Registration;
import org.jbtl.btl.RemoteKey;
import org.jbtl.mpi.internal.Engine;
import org.jbtl.mpi.internal.ErrorClass;
import org.jbtl.mpi.internal.coll.Collectives;
import org.jbtl.mpi.internal.comm.Communicator;
import org.jbtl.mpi.internal.comm.Communicators;
import org.jbtl.mpi.internal.op.Operator;
import org.jbtl.mpool.Access;
import org.jbtl.mpool.SharedPool;
import org.jbtl.mpool.Span;
import org.jspecify.annotations.Nullable;

/** The memory that a group of ranks has opened to each other, and the keys to it. */
public final class Window {
  private static final int KEYS_BYTES = 2 * RemoteKey.BYTES;

  private final Communicator communicator;
  private final List<Registration> registrations = new ArrayList<>();
  private final @Nullable Directory directory;
  private final Epochs epochs;
  private final Accesses accesses;

  /**
   * Creates a window, collectively.
   *
   * @param memory null for a dynamic window
   */
  public Window(Communicator parent, @Nullable Span memory, long displacementUnit) {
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
    exchangeKeys(targets, modules, memory, displacementUnit);
    WindowLocks locks = new WindowLocks(communicator.pointToPoint());
    epochs = new Epochs(communicator, targets, locks);
    accesses = new Accesses(engine, epochs, locks, memory == null);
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

  public void attach(Span memory) {
    directory().attach(memory);
  }

  public void detach(Span memory) {
    directory().detach(memory);
  }

  public long displacementOf(Span memory) {
    return directory().displacementOf(memory);
  }

  /** Frees the window, collectively. */
  public void free() {
    epochs.close();
    registrations.forEach(Registration::close);
    if (directory != null) {
      directory.close();
    }
  }

  /**
   * Each rank's card: its displacement unit (8); for each rank, which of the modules reaches it
   * (1); and for each module, the keys to the memory and to the locks.
   */
  private void exchangeKeys(
      List<Target> targets, List<BtlModule> modules, @Nullable Span memory, long unit) {
    int keysOffset = Long.BYTES + targets.size();
    long mostModules = Collectives.allReduce(communicator.team(), modules.size(), Operator.MAX);
    byte[] mine = new byte[keysOffset + (int) mostModules * KEYS_BYTES];
    Span card = Span.of(mine).putLong(0, unit);
    for (Target target : targets) {
      card.putByte(Long.BYTES + target.rank, (byte) modules.indexOf(target.endpoint.module()));
    }
    Span control = Span.of(SharedPool.allocate(WindowLocks.BYTES));
    for (int i = 0; i < modules.size(); i++) {
      int at = keysOffset + i * KEYS_BYTES;
      open(modules.get(i), memory == null ? directory().table(i) : memory).writeTo(card, at);
      open(modules.get(i), control).writeTo(card, at + RemoteKey.BYTES);
    }
    Span cards = Span.of(Collectives.allGather(communicator.team(), mine));
    for (Target target : targets) {
      card.wrap(cards, (long) target.rank * mine.length, mine.length);
      int at = keysOffset + card.getByte(Long.BYTES + communicator.rank()) * KEYS_BYTES;
      target.displacementUnit = card.getLong(0);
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
