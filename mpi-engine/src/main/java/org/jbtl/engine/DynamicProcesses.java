package org.jbtl.engine;

import static org.jbtl.engine.MpiError.present;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jbtl.bootstrap.Application;
import org.jbtl.engine.internal.coll.CollectiveKind;
import org.jbtl.engine.internal.comm.IntercommCreation;
import org.jbtl.engine.internal.comm.LeaderLink;
import org.jbtl.engine.internal.dynamic.NameService;
import org.jbtl.engine.internal.dynamic.Ports;
import org.jbtl.engine.internal.dynamic.Spawner;
import org.jspecify.annotations.Nullable;

/**
 * Ports, published names and spawning. Calls on a communicator are collective; their other
 * arguments matter only at the root. Thread-safe.
 */
public final class DynamicProcesses {
  private final Engine engine;
  private final NameService names;
  private final Ports ports;
  private final Spawner spawner;
  private volatile @Nullable Communicator parent;

  DynamicProcesses(Engine engine) {
    this.engine = engine;
    names = new NameService(engine.workers.first());
    ports = new Ports(engine.btl().job().parameters());
    spawner = new Spawner(engine.btl(), engine.mapper.getClass());
  }

  public String openPort() {
    return engine.local().ask(ports::open);
  }

  public void closePort(@Nullable String name) {
    engine.local().run(() -> ports.close(name));
  }

  public void publish(@Nullable String service, @Nullable String port) {
    engine.local().run(() -> names.publish(present(service, "service"), present(port, "port")));
  }

  public void unpublish(@Nullable String service, @Nullable String port) {
    engine.local().run(() -> names.withdraw(present(service, "service"), present(port, "port")));
  }

  public String lookUp(@Nullable String service) {
    return engine.local().ask(() -> names.find(present(service, "service")));
  }

  public Communicator accept(Communicator on, @Nullable String port, int root) {
    return join(on, CollectiveKind.CONNECT, root, () -> ports.accept(port));
  }

  public Communicator connect(Communicator on, @Nullable String port, int root) {
    return join(on, CollectiveKind.CONNECT, root, () -> Ports.call(port));
  }

  /**
   * Starts a job of some commands, and returns the intercommunicator with it. The hints {@code
   * wdir} and {@code host} say where.
   *
   * @param codes gets an error class for each process, as far as it has room
   */
  public Communicator spawn(
      Communicator on,
      @Nullable String @Nullable [] commands,
      @Nullable String @Nullable [] @Nullable [] arguments,
      int @Nullable [] counts,
      @Nullable Hints @Nullable [] hints,
      int root,
      int @Nullable [] codes) {
    int[] outcomes = codes == null ? new int[0] : codes;
    Arrays.fill(outcomes, ErrorClass.SPAWN.code());
    boolean keepGoing = on.policy().handler() == ErrorPolicy.Handler.RETURN;
    Communicator children =
        join(
            on,
            CollectiveKind.SPAWN,
            root,
            () ->
                spawner.start(
                    describe(
                        present(commands, "commands"),
                        arguments,
                        present(counts, "maxprocs"),
                        hints),
                    keepGoing));
    Arrays.fill(outcomes, ErrorClass.SUCCESS.code());
    return children;
  }

  /**
   * Returns the intercommunicator with the processes that spawned this job, or null if there is
   * none or it has been freed.
   */
  public @Nullable Communicator parent() {
    Communicator known = parent;
    return known == null || known.context.isFreed() ? null : known;
  }

  void joinParent() {
    String port = engine.btl().bootstrap().parentPort();
    if (port != null) {
      Communicator joined = connect(engine.world(), port, 0);
      joined.setName("MPI_COMM_PARENT");
      parent = joined;
    }
  }

  /** Closes ports and withdraws names, so that nobody waits on for this process. */
  void close() {
    names.close();
    ports.close();
  }

  int awaitChildren() {
    return spawner.awaitChildren();
  }

  private Communicator join(
      Communicator on, CollectiveKind kind, int root, Supplier<LeaderLink> meeting) {
    return on.collectively(
        kind,
        () -> {
          var _ = on.context.team().isRoot(root);
          return new Communicator(
              engine, IntercommCreation.connect(on.context, root, meeting), on.policy().copy());
        });
  }

  private static List<Application> describe(
      @Nullable String[] commands,
      @Nullable String @Nullable [] @Nullable [] arguments,
      int[] counts,
      @Nullable Hints @Nullable [] hints) {
    List<Application> applications = new ArrayList<>();
    for (int i = 0; i < commands.length; i++) {
      if (i >= counts.length || counts[i] < 0) {
        throw ErrorClass.ARG.error("maxprocs needs a count that is not negative for each command");
      }
      List<String> words = new ArrayList<>(List.of(present(commands[i], "command")));
      @Nullable String[] own = arguments == null || i >= arguments.length ? null : arguments[i];
      for (int k = 0; own != null && k < own.length; k++) {
        words.add(present(own[k], "argv[" + k + "]"));
      }
      Hints given = Hints.copyOf(hints == null || i >= hints.length ? null : hints[i]);
      Path directory = Path.of(Objects.requireNonNullElse(given.get("wdir"), "")).toAbsolutePath();
      if (!Files.isDirectory(directory)) {
        throw ErrorClass.SPAWN.error("the hint wdir names no directory: " + directory);
      }
      if (counts[i] > 0) {
        applications.add(
            new Application(
                words,
                counts[i],
                directory.toString(),
                Objects.requireNonNullElse(given.get("host"), "")));
      }
    }
    if (applications.isEmpty()) {
      throw ErrorClass.ARG.error("a spawn needs at least one process");
    }
    return applications;
  }
}
