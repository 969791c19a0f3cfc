package org.jbtl.engine;

import static org.jbtl.engine.MpiError.present;

import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.file.Access;
import org.jbtl.engine.internal.file.AccessMode;
import org.jbtl.engine.internal.file.FileGroup;
import org.jbtl.engine.internal.file.OpenFile;
import org.jbtl.engine.internal.file.Storage;
import org.jspecify.annotations.Nullable;

/**
 * A file that the ranks of a communicator have opened together. Offsets and pointers count
 * elementary types of the view. Errors are thrown unless its policy is changed.
 */
public final class ParallelFile {
  private record Split(Direction direction, Positioning positioning, Operation result) {}

  private final OpenFile file;
  private final RequestScope scope;
  private final Hints hints;
  private @Nullable Split split;
  private volatile boolean closed;

  private ParallelFile(OpenFile file, ErrorPolicy policy, Hints hints) {
    this.file = file;
    this.hints = hints;
    scope = new RequestScope(file.worker(), policy);
  }

  /** Opens a file on every rank of {@code parent} or on none, with a sum of MPI's modes. */
  public static ParallelFile open(
      Engine engine, @Nullable Communicator parent, String name, int mode, @Nullable Hints hints) {
    ErrorPolicy policy = new ErrorPolicy(engine, ErrorPolicy.Handler.RETURN);
    return policy.ask(
        () -> {
          if (parent == null) {
            throw Communicator.missing();
          }
          Hints kept = new Hints();
          Runnable check =
              () -> {
                present(name, "filename");
                kept.addAll(hints);
              };
          return new ParallelFile(
              OpenFile.open(FileGroup.of(parent.context, name), name, new AccessMode(mode), check),
              policy,
              kept);
        });
  }

  public static void delete(Engine engine, @Nullable String name) {
    new ErrorPolicy(engine, ErrorPolicy.Handler.RETURN)
        .run(() -> Storage.delete(present(name, "filename")));
  }

  public ErrorPolicy policy() {
    return scope.policy();
  }

  /** Collective; see {@link #isClosed} if it fails. */
  public void close() {
    together(
        CollectiveKind.FILE_CLOSE,
        () -> {
          closed = true;
          file.close();
        });
  }

  public boolean isClosed() {
    return closed;
  }

  public ProcessGroup group() {
    return file.processes();
  }

  public int mode() {
    return file.mode().bits();
  }

  /** Returns a copy of the hints. */
  public Hints hints() {
    return Hints.copyOf(hints);
  }

  public void addHints(@Nullable Hints more) {
    policy().run(() -> hints.addAll(more));
  }

  public long size() {
    return policy().ask(file::size);
  }

  /** Collective: cuts or extends the file, or with {@code allocate} only ever extends it. */
  public void resize(long size, boolean allocate) {
    together(CollectiveKind.FILE_RESIZE, () -> file.resize(size, allocate));
  }

  /** Collective: sets the view, and returns its displacement in bytes. */
  public long setView(
      long displacement, DataType elementary, DataType tile, String representation) {
    return policy()
        .ask(
            () ->
                file.collectively(
                    CollectiveKind.FILE_VIEW,
                    () ->
                        file.setView(
                            displacement, elementary::committed, tile::committed, representation)));
  }

  public void seek(long offset, int whence) {
    policy().run(() -> file.seek(offset, whence));
  }

  public long position() {
    return file.offset();
  }

  /** Collective. */
  public void seekShared(long offset, int whence) {
    together(CollectiveKind.FILE_SEEK, () -> file.seekShared(offset, whence));
  }

  public long sharedPosition() {
    return policy().ask(file::sharedOffset);
  }

  /** Returns where an offset in the view lies, in bytes from the start of the file. */
  public long byteOffset(long offset) {
    return policy().ask(() -> file.byteOffset(offset));
  }

  public boolean isAtomic() {
    return file.isAtomic();
  }

  /** Collective. */
  public void setAtomic(boolean on) {
    together(CollectiveKind.FILE_ATOMICITY, () -> file.setAtomic(on));
  }

  /** Collective. */
  public void sync() {
    together(CollectiveKind.FILE_SYNC, file::sync);
  }

  /** Reads or writes without the other ranks. */
  public <S> S access(
      Direction direction,
      Positioning positioning,
      long offset,
      @Nullable Object buffer,
      long bufferOffset,
      long count,
      DataType type,
      StatusFactory<S> statuses) {
    return Requests.statusOf(
        policy()
            .ask(
                () ->
                    file.access(
                        new Access(
                            direction,
                            positioning,
                            offset,
                            buffer,
                            bufferOffset,
                            count,
                            type::committed))),
        0,
        statuses);
  }

  /** Starts {@link #access}. */
  public <R extends RequestHandle> R start(
      Direction direction,
      Positioning positioning,
      long offset,
      @Nullable Object buffer,
      long bufferOffset,
      long count,
      DataType type,
      R request) {
    return scope.fill(
        request,
        policy()
            .ask(
                () ->
                    file.start(
                        new Access(
                            direction,
                            positioning,
                            offset,
                            buffer,
                            bufferOffset,
                            count,
                            type::committed))));
  }

  /** Collective: reads or writes after every rank's earlier accesses, and before its later ones. */
  public <S> S accessTogether(
      Direction direction,
      Positioning positioning,
      long offset,
      @Nullable Object buffer,
      long bufferOffset,
      long count,
      DataType type,
      StatusFactory<S> statuses) {
    Access access =
        new Access(direction, positioning, offset, buffer, bufferOffset, count, type::committed);
    return Requests.statusOf(
        policy()
            .ask(
                () ->
                    file.collectively(
                        CollectiveKind.FILE_ACCESS, () -> file.accessTogether(access))),
        0,
        statuses);
  }

  /** Begins {@link #accessTogether}. A file has at most one such call open. */
  public void beginSplit(
      Direction direction,
      Positioning positioning,
      long offset,
      @Nullable Object buffer,
      long bufferOffset,
      long count,
      DataType type) {
    together(
        CollectiveKind.FILE_ACCESS,
        () -> {
          if (split != null) {
            throw ErrorClass.OTHER.error("a split collective call is already open");
          }
          split =
              new Split(
                  direction,
                  positioning,
                  file.accessTogether(
                      new Access(
                          direction,
                          positioning,
                          offset,
                          buffer,
                          bufferOffset,
                          count,
                          type::committed)));
        });
  }

  public <S> S endSplit(Direction direction, Positioning positioning, StatusFactory<S> statuses) {
    Split begun = split;
    if (begun == null || begun.direction != direction || begun.positioning != positioning) {
      throw policy()
          .raise(ErrorClass.OTHER.error("no split collective call of this kind was begun"));
    }
    split = null;
    return Requests.statusOf(begun.result, 0, statuses);
  }

  private void together(CollectiveKind kind, Runnable call) {
    policy()
        .run(
            () ->
                file.collectively(
                    kind,
                    () -> {
                      call.run();
                      return file;
                    }));
  }
}
