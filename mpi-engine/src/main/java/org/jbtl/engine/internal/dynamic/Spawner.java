package org.jbtl.engine.internal.dynamic;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jbtl.bootstrap.Application;
import org.jbtl.btl.Btl;
import org.jbtl.btl.internal.Identity;
import org.jbtl.engine.ErrorClass;
import org.jbtl.engine.MpiError;
import org.jbtl.engine.internal.MpiParameters;
import org.jbtl.engine.internal.comm.LeaderLink;
import org.jbtl.launch.Bootstraps;
import org.jbtl.launch.LocalJob;
import org.jbtl.launch.LocalLauncher;
import org.jbtl.launch.RankCommand;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.internal.Uninterruptible;

/**
 * Starts jobs that connect back to this process: through its launcher, or else as its own children.
 * Thread-safe.
 */
public final class Spawner {
  private final Btl btl;
  private final Class<?> api;
  private final Set<Thread> watchers = ConcurrentHashMap.newKeySet();
  private final AtomicInteger firstFailure = new AtomicInteger();

  /** Takes a class of the API that this process uses. */
  public Spawner(Btl btl, Class<?> api) {
    this.btl = btl;
    this.api = api;
  }

  /**
   * Returns the way to the new job's rank 0, once all its ranks have called Init.
   *
   * @param keepGoing whether its ranks outlive each other, if they are children of this process
   */
  public LeaderLink start(List<Application> applications, boolean keepGoing) {
    Parameters parameters = btl.job().parameters();
    try (Port port = new Port(parameters.get(MpiParameters.PORT_INTERFACES))) {
      List<Application> resolved = new ArrayList<>();
      for (Application wanted : applications) {
        List<String> words = environment(port.name());
        words.addAll(ChildCommand.resolve(wanted.command(), Path.of(wanted.directory()), api));
        resolved.add(new Application(words, wanted.ranks(), wanted.directory(), wanted.host()));
      }
      Duration patience = parameters.get(MpiParameters.SPAWN_TIMEOUT);
      long started = System.nanoTime();
      Runnable checkDeadline =
          () -> {
            if (!patience.isZero() && System.nanoTime() - started > patience.toNanos()) {
              throw ErrorClass.SPAWN.error(
                  "the new processes have not called Init within mpi_spawn_timeout");
            }
          };
      return btl.bootstrap().spawn(resolved)
          ? port.accept(checkDeadline)
          : startHere(resolved, keepGoing, port, checkDeadline);
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      throw new MpiError(ErrorClass.SPAWN, "cannot start the processes: " + e.getMessage(), e);
    }
  }

  /**
   * Waits for this process's children, which would end with it, and returns the status of the first
   * job that failed, or 0.
   */
  public int awaitChildren() {
    watchers.forEach(Uninterruptible::awaitEnd);
    return firstFailure.get();
  }

  /** Not every launcher passes variables on, so the command sets them. */
  private List<String> environment(String port) {
    List<String> words =
        new ArrayList<>(List.of("/usr/bin/env", Bootstraps.PARENT_PORT + "=" + port));
    btl.job()
        .parameters()
        .ownSettings()
        .forEach((name, value) -> words.add("JBTL_MCA_" + name + "=" + value));
    words.add("JBTL_MCA_launch_bootstrap=auto");
    return words;
  }

  private LeaderLink startHere(
      List<Application> applications, boolean keepGoing, Port port, Runnable checkDeadline)
      throws IOException {
    List<RankCommand> ranks = new ArrayList<>();
    for (int number = 0; number < applications.size(); number++) {
      Application each = applications.get(number);
      if (!List.of("", "localhost", Identity.hostName()).contains(each.host())) {
        throw new IOException("only mpirun or mpiexec can start processes on host " + each.host());
      }
      ranks.addAll(
          Collections.nCopies(
              LocalLauncher.checkSize(each.ranks()),
              new RankCommand(each.command(), number, Path.of(each.directory()), Map.of())));
    }
    LocalLauncher launcher = LocalLauncher.of(ranks).forward(System.out, System.err);
    LocalJob job = (keepGoing ? launcher.keepGoing() : launcher).start();
    try {
      LeaderLink link =
          port.accept(
              () -> {
                checkDeadline.run();
                for (int rank = 0; rank < ranks.size(); rank++) {
                  OptionalInt status = job.status(rank);
                  if (status.isPresent()) {
                    throw ErrorClass.SPAWN.error(
                        "new process "
                            + rank
                            + " ended with status "
                            + status.getAsInt()
                            + " before it had joined; see its output");
                  }
                }
              });
      watchers.removeIf(watcher -> !watcher.isAlive());
      watchers.add(Uninterruptible.start("jbtl-children", () -> watch(job)));
      return link;
    } catch (RuntimeException e) {
      job.close();
      throw e;
    }
  }

  private void watch(LocalJob job) {
    try {
      firstFailure.compareAndSet(0, job.await());
    } catch (InterruptedException e) {
      job.close();
    }
  }
}
