package org.jbtl.engine;

import java.util.Objects;
import java.util.function.Supplier;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.comm.Contexts;
import org.jbtl.engine.internal.comm.IntercommCreation;
import org.jbtl.engine.internal.comm.WorkerChoice;
import org.jspecify.annotations.Nullable;

/**
 * Some processes, and a space for their messages that is apart from all others. Calls that make
 * another are collective, and return null on a rank that is left out.
 */
public final class Communicator {
  public static final int TYPE_SHARED = 0;

  // The predefined attributes.
  private static final int TAG_UB = 0;
  private static final int HOST = 1;
  private static final int IO = 2;
  private static final int WTIME_IS_GLOBAL = 3;
  private static final int APPNUM = 4;
  private static final int LASTUSEDCODE = 5;
  private static final int UNIVERSE_SIZE = 6;
  private static final int LAST_ERROR_CODE = 92;

  final Engine engine;
  final Context context;
  final RequestScope requestScope;

  private final Messaging messaging;
  private final Collectives collectives;
  private final ObjectMessaging objects;
  private final Hints hints = new Hints();
  private Attributes attributes;

  Communicator(Engine engine, Context context, ErrorPolicy policy) {
    this.engine = engine;
    this.context = context;
    requestScope = new RequestScope(context.worker(), policy);
    messaging = new Messaging(context, requestScope);
    objects = new ObjectMessaging(context, requestScope);
    collectives = new Collectives(context, requestScope);
    attributes = new Attributes(engine.attributeKeys(), AttributeKeys.Kind.COMM);
  }

  /** Returns the error for a communicator that is null or has been freed. */
  public static MpiError missing() {
    return ErrorClass.COMM.error("the communicator is null or has been freed");
  }

  public Messaging messaging() {
    return messaging;
  }

  public Collectives collectives() {
    return collectives;
  }

  public ObjectMessaging objects() {
    return objects;
  }

  public ObjectCollectives objectCollectives() {
    return new ObjectCollectives(this);
  }

  public Topologies topologies() {
    return new Topologies(this);
  }

  public ErrorPolicy policy() {
    return requestScope.policy();
  }

  public int rank() {
    return context.rank();
  }

  public ProcessGroup group() {
    return context.group();
  }

  /** Returns the processes that ranks in calls stand for: the remote group, if there is one. */
  public ProcessGroup peers() {
    return context.peers();
  }

  public boolean isInter() {
    return context.isInter();
  }

  /** Returns one of {@link ProcessGroup}'s results; only the same communicator is identical. */
  public int compareWith(Communicator other) {
    if (equals(other)) {
      return ProcessGroup.IDENT;
    }
    if (isInter() != other.isInter()) {
      return ProcessGroup.UNEQUAL;
    }
    int groups = Math.max(group().compareWith(other.group()), peers().compareWith(other.peers()));
    return Math.max(groups, ProcessGroup.CONGRUENT);
  }

  public String name() {
    return context.name();
  }

  public void setName(@Nullable String name) {
    requestScope.run(() -> context.setName(Engine.fitName(name).stripTrailing()));
  }

  /** Returns a copy of the hints. */
  public Hints hints() {
    return Hints.copyOf(hints);
  }

  public void addHints(@Nullable Hints more) {
    policy()
        .run(
            () -> {
              if (more == null) {
                throw ErrorClass.INFO.error("the info object is null or has been freed");
              }
              hints.addAll(more);
            });
  }

  /** Returns a copy of an attribute, or null. The predefined ones are on every communicator. */
  public @Nullable Object attribute(int key) {
    return switch (key) {
      case TAG_UB -> (Object) Integer.MAX_VALUE;
      case HOST -> (Object) Operation.PROC_NULL;
      case IO -> (Object) Operation.ANY_SOURCE;
      case WTIME_IS_GLOBAL -> (Object) false;
      case APPNUM -> (Object) engine.btl().job().applicationOf(engine.btl().rank());
      case LASTUSEDCODE -> (Object) LAST_ERROR_CODE;
      case UNIVERSE_SIZE -> (Object) engine.btl().size();
      default -> policy().<@Nullable Object>ask(() -> attributes.get(key));
    };
  }

  public void setAttribute(int key, @Nullable Object value) {
    policy().run(() -> attributes.set(key, value));
  }

  public void deleteAttribute(int key) {
    policy().run(() -> attributes.delete(key));
  }

  /** Returns a communicator with the same ranks, topology and attributes, and with these hints. */
  public Communicator duplicate(@Nullable Hints newHints) {
    return inherit(Objects.requireNonNull(derive(newHints, () -> Contexts.duplicate(context))));
  }

  /**
   * Starts {@link #duplicate}, with the same hints. The result works once {@code request} is
   * complete.
   */
  public Communicator startDuplicate(RequestHandle request) {
    return requestScope.ask(
        () -> {
          Contexts.Pending pending = Contexts.startDuplicate(context);
          requestScope.fill(request, pending.completion());
          Communicator twin = inherit(new Communicator(engine, pending.context(), policy().copy()));
          twin.hints.addAll(hints);
          return twin;
        });
  }

  /** Joins the ranks of each colour, ordered by key and then by rank; UNDEFINED joins none. */
  public @Nullable Communicator split(int colour, int key) {
    return derive(null, () -> Contexts.split(context, colour, key));
  }

  /** Joins the ranks of each host for {@link #TYPE_SHARED}; UNDEFINED joins none. */
  public @Nullable Communicator splitByType(int type, int key, @Nullable Hints newHints) {
    return derive(
        newHints,
        () -> {
          if (type != TYPE_SHARED && type != ProcessGroup.UNDEFINED) {
            throw ErrorClass.ARG.error("the split type is TYPE_SHARED or UNDEFINED, not " + type);
          }
          return Contexts.split(
              context, type == TYPE_SHARED ? Contexts.hostColour(context) : type, key);
        });
  }

  /** Joins the processes of a group. Ranks may name different groups if these do not overlap. */
  public @Nullable Communicator create(@Nullable ProcessGroup members) {
    return derive(null, () -> Contexts.create(context, ProcessGroup.present(members), null));
  }

  /** As {@link #create}, but only the members call it; the tag tells concurrent calls apart. */
  public @Nullable Communicator createAmong(@Nullable ProcessGroup members, int tag) {
    Context made =
        policy()
            .<@Nullable Context>ask(
                () -> Contexts.createAmong(context, ProcessGroup.present(members), tag));
    return made == null ? null : new Communicator(engine, made, policy().copy());
  }

  /** Joins this group and another. The last three arguments matter only at the leader. */
  public Communicator createInter(
      int leader, @Nullable Communicator bridge, int remoteLeader, int tag) {
    return Objects.requireNonNull(
        derive(
            null,
            () ->
                IntercommCreation.connect(
                    context,
                    leader,
                    () ->
                        IntercommCreation.through(
                            bridge == null ? null : bridge.context, remoteLeader, tag))));
  }

  /**
   * Joins both groups of an intercommunicator; if only one is {@code high}, its ranks come last.
   */
  public Communicator merge(boolean high) {
    return Objects.requireNonNull(derive(null, () -> Contexts.merge(context, high)));
  }

  /** Ends this handle's use. Operations that are using it finish normally. */
  public void free() {
    if (isPredefined()) {
      throw policy().raise(predefined());
    }
    context.free();
  }

  /** Waits until all ranks have called it, and frees the communicator. */
  public void disconnect() {
    collectively(
        CollectiveKind.DISCONNECT,
        () -> {
          if (isPredefined()) {
            throw predefined();
          }
          InternalCollectives.barrier(context.team());
          context.free();
          return context;
        });
  }

  /** Fails the communicator's operations, now and later, here and soon on every rank. */
  public void revoke() {
    requestScope.run(() -> context.recovery().revoke());
  }

  public boolean isRevoked() {
    return requestScope.ask(
        () -> {
          context.worker().poll();
          return context.recovery().isRevoked();
        });
  }

  /**
   * Returns the processes that are known to have failed, in the order in which that became known.
   */
  public ProcessGroup failed() {
    return requestScope.ask(
        () -> {
          context.worker().poll();
          return context.recovery().failed();
        });
  }

  /**
   * Acknowledges up to the first {@code count} of {@link #failed}, and returns how many have been
   * so far.
   */
  public int acknowledgeFailed(int count) {
    return requestScope.ask(() -> context.recovery().acknowledge(count));
  }

  /** Returns the bitwise and of the survivors' flags; collective over them. */
  public int agree(int flag) {
    return requestScope.ask(() -> context.recovery().agree(flag));
  }

  /** Returns a communicator of the survivors; collective over them. */
  public Communicator shrink() {
    return requestScope.ask(
        () -> new Communicator(engine, context.recovery().shrink(), policy().copy()));
  }

  @Nullable Communicator derive(@Nullable Hints newHints, Supplier<@Nullable Context> maker) {
    return this.<@Nullable Communicator>collectively(
        CollectiveKind.CONSTRUCT,
        () -> {
          Hints kept = Hints.copyOf(newHints);
          Context made = maker.get();
          if (made == null) {
            return null;
          }
          Communicator child = new Communicator(engine, WorkerChoice.place(made), policy().copy());
          child.hints.addAll(kept);
          return child;
        });
  }

  /** Runs all the exchanges of one collective call, which counts once however it ends. */
  <T extends @Nullable Object> T collectively(CollectiveKind kind, Supplier<T> call) {
    try {
      context.team().beginCall(kind);
      try {
        return call.get();
      } finally {
        context.team().endCall();
      }
    } catch (RuntimeException e) {
      throw policy().raise(e);
    }
  }

  private Communicator inherit(Communicator twin) {
    twin.attributes = attributes.copy();
    return twin;
  }

  private boolean isPredefined() {
    return equals(engine.world()) || equals(engine.self());
  }

  private static MpiError predefined() {
    return ErrorClass.COMM.error("a predefined communicator cannot be freed");
  }
}
