package org.jbtl.engine.internal.file;

import java.nio.channels.FileLock;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jbtl.btl.Convertor;
import org.jbtl.engine.Direction;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.Positioning;
import org.jbtl.engine.ProcessGroup;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.datatype.Signature;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of a file that a group has opened: its view, its pointers and the calls that the
 * ranks make together.
 *
 * <p>Unlike the rest of the message layer, this is called without the worker's lock, and takes it
 * only to exchange messages: one thread's wait for the disk must not stop another's communication.
 */
public final class OpenFile {
  private static final long DISPLACEMENT_CURRENT = -54278278;
  private static final int SEEK_SET = 600;
  private static final int SEEK_CUR = 602;
  private static final int SEEK_END = 604;

  /** A shorter access is over sooner than another thread could begin it. */
  private static final long LEAST_IN_BACKGROUND = 128 * 1024;

  private final FileGroup members;
  private final AccessMode mode;
  private final Storage storage;
  private final SharedPointer shared;
  private final BackgroundAccesses background;
  private final TwoPhase twoPhase;
  private final AtomicLong individual = new AtomicLong();
  private final ConcurrentLinkedDeque<Mover> idleMovers = new ConcurrentLinkedDeque<>();
  private volatile View view = View.WHOLE_FILE;
  private volatile boolean atomic;

  private OpenFile(FileGroup members, AccessMode mode, Storage storage) {
    this.members = members;
    this.mode = mode;
    this.storage = storage;
    shared = members.newSharedPointer();
    background = new BackgroundAccesses(members.worker());
    twoPhase = new TwoPhase(members, storage);
  }

  /** Opens the file on every member or on none; {@code check} throws if an argument is unusable. */
  public static OpenFile open(FileGroup members, String name, AccessMode mode, Runnable check) {
    return members.collectively(
        CollectiveKind.FILE_OPEN, () -> openEverywhere(members, name, mode, check));
  }

  /** Runs a call that is marked collective here; they are to be made in no other way. */
  public <T> T collectively(CollectiveKind kind, Supplier<T> call) {
    background.drain();
    return members.collectively(kind, call);
  }

  private static OpenFile openEverywhere(
      FileGroup members, String name, AccessMode mode, Runnable check) {
    @Nullable OpenFile[] opened = new OpenFile[1];
    try {
      members.together(
          () -> {
            check.run();
            mode.checkConsistent();
          });
      members.checkSame(mode.bits(), "access mode");
      Runnable opening =
          () -> {
            OpenFile file = new OpenFile(members, mode, new Storage(name, mode, members.isFirst()));
            opened[0] = file;
            file.individual.set(mode.has(AccessMode.APPEND) ? file.storage.size() : 0);
            file.shared.open(file.individual.get());
          };
      members.onFirst(opening);
      members.together(members.isFirst() ? FileGroup.NOTHING : opening);
      return Objects.requireNonNull(opened[0]);
    } catch (RuntimeException e) {
      if (opened[0] != null) {
        opened[0].shared.close();
        opened[0].storage.close();
      }
      members.free();
      throw e;
    }
  }

  /** Collective. */
  public void close() {
    try {
      members.together(storage::close);
      if (mode.has(AccessMode.DELETE_ON_CLOSE)) {
        members.onFirst(storage::deleteIfPresent);
      }
    } finally {
      background.close();
      shared.close();
      members.free();
    }
  }

  public AccessMode mode() {
    return mode;
  }

  /** Returns the processes that opened the file, in rank order. */
  public ProcessGroup processes() {
    return members.processes();
  }

  public long size() {
    background.drain();
    return storage.size();
  }

  /** Collective: cuts or extends the file, or with {@code allocate} only ever extends it. */
  public void resize(long size, boolean allocate) {
    members.checkSame(size, "size");
    if (size < 0) {
      throw ErrorClass.ARG.error("the size is negative: " + size);
    }
    mode.checkAllows(Direction.WRITE);
    members.onFirst(allocate ? () -> storage.allocate(size) : () -> storage.resize(size));
  }

  /** Collective. */
  public void sync() {
    members.together(mode.has(AccessMode.RDONLY) ? FileGroup.NOTHING : storage::sync);
  }

  public boolean isAtomic() {
    return atomic;
  }

  /** Collective. */
  public void setAtomic(boolean on) {
    members.checkSame(on ? 1 : 0, "atomicity");
    atomic = on;
  }

  /**
   * Collective: changes the view on every rank or on none, and resets the pointers. The types are
   * asked for inside, so that one rank's bad datatype fails the others' calls and does not hang
   * them.
   *
   * @return the displacement, with {@code DISPLACEMENT_CURRENT} resolved
   */
  public long setView(
      long displacement, Supplier<TypeMap> etype, Supplier<TypeMap> filetype, String encoding) {
    members.barrier();
    View[] next = {view};
    members.together(
        () ->
            next[0] =
                View.of(
                    resolve(displacement),
                    etype.get(),
                    filetype.get(),
                    MpiError.present(encoding, "datarep")));
    view = next[0];
    individual.set(0);
    members.onFirst(() -> shared.set(0));
    return next[0].displacement();
  }

  public long byteOffset(long offset) {
    return view.byteAt(view.positionOf(offset));
  }

  public long offset() {
    return individual.get() / view.unit();
  }

  public long sharedOffset() {
    return shared.getAndAdd(0) / view.unit();
  }

  public void seek(long offset, int whence) {
    background.drain();
    individual.set(target(offset, whence, individual.get()));
  }

  /** Collective. */
  public void seekShared(long offset, int whence) {
    members.checkSame(offset, "offset");
    members.checkSame(whence, "whence");
    members.onFirst(() -> shared.set(target(offset, whence, shared.getAndAdd(0))));
  }

  /** Reads or writes without the other ranks. Pointers advance by what was asked for. */
  public Transferred access(Access access) {
    background.drain();
    Convertor data = bind(access);
    return move(access, claim(access, data.size()), data);
  }

  /** Starts {@link #access}. */
  public Operation start(Access access) {
    Convertor data = bind(access);
    long position = claim(access, data.size());
    if (data.size() < LEAST_IN_BACKGROUND && background.isIdle()) {
      return move(access, position, data);
    }
    Signature signature = access.type().get().signature();
    TypeMap.retain(data);
    return background.start(() -> move(access.direction(), signature, position, data));
  }

  public Worker worker() {
    return members.worker();
  }

  /** Collective: reads or writes after every rank's earlier accesses, and before its later ones. */
  public Transferred accessTogether(Access access) {
    try {
      if (access.positioning() == Positioning.ORDERED) {
        return accessInOrder(access);
      }
      return accessInPhases(access);
    } finally {
      members.barrier();
    }
  }

  private long claim(Access access, long bytes) {
    return switch (access.positioning()) {
      case EXPLICIT -> view.positionOf(access.offset());
      case INDIVIDUAL -> individual.getAndAdd(bytes);
      case SHARED, ORDERED -> shared.getAndAdd(bytes);
    };
  }

  private Transferred accessInPhases(Access access) {
    Direction direction = access.direction();
    View through = view;
    Convertor data;
    long position;
    try {
      data = bind(access);
      position = claim(access, data.size());
      var _ = through.byteAt(position + Math.max(0, data.size() - 1));
      TypeMap.retain(data);
    } catch (RuntimeException e) {
      var _ = twoPhase.agree(direction, through, 0, 0, false); // the others go on without this rank
      throw e;
    }
    try {
      long bytes = through.isEmpty() ? 0 : data.size();
      if (!twoPhase.agree(direction, through, position, bytes, !atomic && !through.swapsBytes())) {
        return move(access, position, data);
      }
      if (direction == Direction.READ) {
        bytes = through.positionAt(storage.size(), position, position + bytes) - position;
      }
      twoPhase.move(direction, through, position, bytes, data);
      return new Transferred(bytes);
    } finally {
      data.memory().release();
    }
  }

  private Transferred accessInOrder(Access access) {
    Convertor data;
    try {
      data = bind(access);
    } catch (RuntimeException e) {
      claimInOrder(0); // the others go on without this rank
      throw e;
    }
    return move(access, claimInOrder(data.size()), data);
  }

  private long claimInOrder(long bytes) {
    long[] lengths = members.allGather(bytes);
    long start = members.isFirst() ? shared.getAndAdd(Arrays.stream(lengths).sum()) : 0;
    return members.allGather(start)[0] + Arrays.stream(lengths, 0, members.rank()).sum();
  }

  private Convertor bind(Access access) {
    boolean reading = access.direction() == Direction.READ;
    Convertor data =
        access
            .type()
            .get()
            .bind(new Convertor(), access.buffer(), access.bufferOffset(), access.count(), reading);
    mode.checkAllows(access.direction());
    if (!reading && data.size() > 0 && view.isEmpty()) {
      throw ErrorClass.IO.error("cannot write through a view whose filetype is empty");
    }
    return data;
  }

  private Transferred move(Access access, long position, Convertor data) {
    return new Transferred(
        move(access.direction(), access.type().get().signature(), position, TypeMap.retain(data)));
  }

  /** Moves data that has been retained, and releases it. */
  private long move(Direction direction, Signature signature, long position, Convertor data) {
    View through = view;
    FileLock lock = null;
    Mover mover = null;
    try {
      if (data.size() == 0 || through.isEmpty()) {
        return 0;
      }
      long first = through.byteAt(position);
      long last = through.byteAt(position + data.size() - 1);
      lock = atomic ? RangeLock.acquire(storage, first, last, direction) : null;
      Mover idle = idleMovers.pollFirst();
      mover = idle == null ? new Mover(storage) : idle;
      return mover.move(direction, through, position, data, signature);
    } finally {
      data.memory().release();
      if (mover != null) {
        idleMovers.addFirst(mover);
      }
      if (lock != null) {
        storage.unlock(lock);
      }
    }
  }

  private long resolve(long displacement) {
    if (displacement != DISPLACEMENT_CURRENT) {
      return displacement;
    }
    if (!mode.has(AccessMode.SEQUENTIAL)) {
      throw ErrorClass.DISP.error("DISPLACEMENT_CURRENT needs a file opened with MODE_SEQUENTIAL");
    }
    return view.byteAt(shared.getAndAdd(0));
  }

  private long target(long offset, int whence, long position) {
    long base =
        switch (whence) {
          case SEEK_SET -> 0;
          case SEEK_CUR -> position / view.unit();
          case SEEK_END -> view.endOffset(storage.size());
          default -> throw ErrorClass.ARG.error(whence + " is not SEEK_SET, SEEK_CUR or SEEK_END");
        };
    return view.positionOf(base + offset);
  }
}
