package org.jbtl.engine;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.Btl;
import org.jbtl.btl.BtlException;
import org.jbtl.btl.internal.Identity;
import org.jbtl.engine.internal.ContextIds;
import org.jbtl.engine.internal.LaunchInfo;
import org.jbtl.engine.internal.PeerTable;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.Workers;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.coll.InternalCollectives;
import org.jbtl.engine.internal.coll.Team;
import org.jbtl.engine.internal.comm.Agreement;
import org.jbtl.engine.internal.comm.Context;
import org.jbtl.engine.internal.comm.Disconnection;
import org.jbtl.launch.Bootstraps;
import org.jbtl.mca.ParameterException;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** One rank's message layer, from Init to Finalize. Several can run in one JVM. Thread-safe. */
public final class Engine {
  public static final int THREAD_MULTIPLE = 3;

  /** Bounds the length of an object's name, with C's terminating zero. */
  public static final int MAX_OBJECT_NAME = 64;

  final ErrorMapper mapper;
  final Workers workers;

  private final int threadLevel;
  private final Thread mainThread = Thread.currentThread();
  private final AttributeKeys attributeKeys = new AttributeKeys();
  private final Communicator world;
  private final Communicator self;

  /** Finalize meets apart from the world, whose calls may be out of step after an error. */
  private final Context finalizing;

  private final Requests requests;
  private final DynamicProcesses dynamic;
  private volatile boolean finalized;

  /** Takes over {@code btl}. */
  @SuppressWarnings({"this-escape", "NullAway"}) // the parts only keep the reference
  public Engine(Btl btl, int threadLevel, ErrorMapper mapper) {
    this.mapper = mapper;
    this.threadLevel = threadLevel;
    workers = new Workers(btl, threadLevel == THREAD_MULTIPLE);
    PeerTable peers = workers.peers();
    ErrorPolicy policy = new ErrorPolicy(this, ErrorPolicy.Handler.FATAL);
    world = predefined(ContextIds.WORLD, peers.members(), "MPI_COMM_WORLD", policy);
    self =
        predefined(
            ContextIds.SELF, ProcessGroup.range(peers.self(), 1), "MPI_COMM_SELF", policy.copy());
    finalizing =
        Context.predefined(workers.first(), ContextIds.FINALIZE, peers.members(), "the whole job");
    requests = new Requests(world.requestScope);
    dynamic = new DynamicProcesses(this);
  }

  /**
   * Joins the job that this process's launcher started, and waits for all its ranks.
   *
   * @throws MpiError if that fails
   */
  public static Engine start(int threadLevel, ErrorMapper mapper) {
    if (threadLevel < 0 || threadLevel > THREAD_MULTIPLE) {
      throw ErrorClass.ARG.error("there is no thread level " + threadLevel);
    }
    try {
      Parameters parameters = Parameters.load();
      Engine engine = new Engine(Btl.open(Bootstraps.detect(), parameters), threadLevel, mapper);
      engine.dynamic.joinParent();
      return engine;
    } catch (BtlException | ParameterException | UncheckedIOException e) {
      throw ErrorClass.OTHER.error("cannot start: " + e.getMessage());
    }
  }

  public static String hostName() {
    return Identity.hostName();
  }

  public Communicator world() {
    return world;
  }

  public Communicator self() {
    return self;
  }

  public Requests requests() {
    return requests;
  }

  public DynamicProcesses dynamic() {
    return dynamic;
  }

  public AttributeKeys attributeKeys() {
    return attributeKeys;
  }

  /** Returns the first worker's transports, for reading their counters and limits. */
  public Btl btl() {
    return workers.btl();
  }

  /** Returns this process's id in a {@link ProcessGroup}. */
  public long process() {
    return workers.peers().self();
  }

  public int threadLevel() {
    return threadLevel;
  }

  public boolean isMainThread() {
    return Thread.currentThread().equals(mainThread);
  }

  public boolean isFinalized() {
    return finalized;
  }

  /** Returns the policy for calls that have no object of their own, which is the world's. */
  public ErrorPolicy local() {
    return world.policy();
  }

  /** Describes the launch, for the thread that started this engine with {@code args}. */
  public Map<String, String> describeLaunch(String @Nullable [] args) {
    return LaunchInfo.describe(btl().job(), args, threadLevel);
  }

  /** Lends {@code buffer} to buffered sends. */
  public void attachBuffer(byte @Nullable [] buffer) {
    local().run(() -> workers.sendBuffer().attach(MpiError.present(buffer, "buffer")));
  }

  /** Waits until the attached buffer's messages have left and returns it; null if there is none. */
  public byte @Nullable [] detachBuffer() {
    return world.requestScope.<byte @Nullable []>ask(
        () -> workers.sendBuffer().detach(workers.first()));
  }

  /**
   * Leaves the job, once every rank and every connected job has called it, and waits for spawned
   * children. The engine is closed even if that fails.
   */
  public void finish() {
    dynamic.close();
    List<Disconnection> connections = List.copyOf(workers.disconnections());
    workers.beginFinalizing();
    try {
      for (Disconnection connection : connections) {
        connection.force();
      }
      meet();
      for (Disconnection connection : connections) {
        connection.await();
      }
    } catch (RuntimeException e) {
      throw local().raise(e);
    } finally {
      finalized = true;
      close();
    }
    int status = dynamic.awaitChildren();
    if (status != 0 && local().handler() != ErrorPolicy.Handler.RETURN && !workers.hasRecovered()) {
      throw local().raise(ErrorClass.SPAWN.error("a spawned job has failed with status " + status));
    }
  }

  /** Waits for all surviving ranks. A loss is an error, unless some rank has dealt with one. */
  private void meet() {
    Team team = finalizing.team();
    team.beginCall(CollectiveKind.FINALIZE);
    try {
      InternalCollectives.barrier(team);
    } catch (MpiError loss) {
      Worker worker = finalizing.worker();
      worker.enter();
      try {
        Agreement agreement = finalizing.recovery().start(workers.hasRecovered() ? 0 : -1);
        worker.await(agreement);
        if (agreement.decision().flags() == -1) {
          throw loss;
        }
      } finally {
        worker.leave();
      }
    } finally {
      team.endCall();
    }
  }

  /** Ends every rank of the job. */
  public void abort(int status, String reason) {
    System.out.flush();
    System.err.flush();
    btl().bootstrap().abort(status, reason);
    Runtime.getRuntime().halt(status);
  }

  /** Cuts a name to fit {@link #MAX_OBJECT_NAME}. */
  static String fitName(@Nullable String name) {
    String given = MpiError.present(name, "name");
    return given.substring(0, Math.min(given.length(), MAX_OBJECT_NAME - 1));
  }

  private void close() {
    try {
      workers.close();
    } catch (RuntimeException e) {
      throw local().raise(e);
    }
  }

  private Communicator predefined(long id, ProcessGroup group, String name, ErrorPolicy policy) {
    return new Communicator(this, Context.predefined(workers.first(), id, group, name), policy);
  }
}
