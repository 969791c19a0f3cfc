package org.jbtl.btl;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.bootstrap.BootstrapProvider;
import org.jbtl.btl.internal.Providers;
import org.jbtl.btl.internal.Registry;
import org.jbtl.btl.internal.wiring.Wiring;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/**
 * A rank's open transports, with the best endpoint for each rank of the job.
 *
 * {@snippet :
 * try (Btl btl = Btl.open()) {
 *   long[] heard = {0};
 *   btl.onMessage(7, (from, message) -> heard[0] = message.getLong(0));
 *   Endpoint next = btl.endpoint((btl.rank() + 1) % btl.size());
 *   btl.await(() -> next.sendInline(7, Span.of(new long[] {42})));
 *   btl.await(() -> heard[0] == 42);
 * }
 * }
 *
 * <p>One thread drives it at a time. It owns its modules and its bootstrap.
 */
public final class Btl implements AutoCloseable {
  private final Bootstrap bootstrap;
  private final Job job;
  private final List<BtlComponent> components;
  private final Wiring wiring;
  private final BtlModule[] modules;
  private final Idler idler;
  private volatile @Nullable Executor driver;
  private boolean closed;

  private Btl(Bootstrap bootstrap, Job job, List<BtlComponent> selected, List<BtlComponent> known) {
    this.bootstrap = bootstrap;
    this.job = job;
    components = selected;
    wiring = new Wiring(bootstrap, job);
    modules = wiring.connect(selected, known).toArray(new BtlModule[0]);
    idler = new Idler(job.isOversubscribed());
    for (BtlModule module : modules) {
      module.wiring = job.isLazy() ? wiring : null;
    }
  }

  /** Joins the job that this process's launcher started, with {@link Parameters#load()}. */
  public static Btl open() {
    return open(Parameters.load());
  }

  /** Joins the job that this process's launcher started. */
  public static Btl open(Parameters parameters) {
    for (BootstrapProvider provider : Providers.of(BootstrapProvider.class)) {
      return open(provider.connect(), parameters);
    }
    throw new IllegalStateException(
        "no launcher can be found: add org.jbtl:launch to the class path");
  }

  /**
   * Joins a job; every rank calls it, and it waits for them all.
   *
   * @throws org.jbtl.mca.ParameterException if a parameter is misspelt or has a bad value
   * @throws BtlException on every rank if any two cannot reach each other, with each transport's
   *     reason
   */
  public static Btl open(Bootstrap bootstrap, Parameters parameters) {
    Registry registry = Registry.discover();
    registry.validate(parameters);
    return open(bootstrap, parameters, registry.select(parameters), registry.components());
  }

  /** Joins a job with exactly these components, in place of those that are found and selected. */
  public static Btl open(
      Bootstrap bootstrap, Parameters parameters, List<BtlComponent> components) {
    return open(bootstrap, parameters, components, components);
  }

  private static Btl open(
      Bootstrap bootstrap,
      Parameters parameters,
      List<BtlComponent> selected,
      List<BtlComponent> known) {
    return new Btl(bootstrap, Job.join(bootstrap, parameters), selected, known);
  }

  /** Returns this process's rank. */
  public int rank() {
    return job.self().rank();
  }

  /** Returns the number of ranks. */
  public int size() {
    return job.peers().size();
  }

  /** Returns who takes part. */
  public Job job() {
    return job;
  }

  /** Returns the connection to the launcher, which {@link #close} closes. */
  public Bootstrap bootstrap() {
    return bootstrap;
  }

  /**
   * Returns the endpoint for a rank, which may be this one.
   *
   * @throws BtlException if the job is {@linkplain Job#isLazy lazy}, and no transport reaches that
   *     rank
   */
  public Endpoint endpoint(int rank) {
    return rails(rank).getFirst().endpoint();
  }

  /**
   * Returns the paths over which transfers to a rank may be striped. The first has its {@link
   * #endpoint}.
   */
  public List<Rail> rails(int rank) {
    if (rank < 0 || rank >= size()) {
      throw new IllegalArgumentException("there is no rank " + rank + " in a job of " + size());
    }
    List<Rail> known = wiring.railsTo(rank);
    if (known != null) {
      return known;
    }
    Objects.requireNonNullElse(driver, Runnable::run).execute(() -> wiring.lookUp(rank));
    return Objects.requireNonNull(wiring.railsTo(rank));
  }

  /**
   * Lets any thread ask for endpoints. The first use of a peer drives the modules, so {@code
   * exclusively} runs it: at once, under the caller's lock around them.
   */
  public void lookUpThrough(Executor exclusively) {
    driver = exclusively;
  }

  /**
   * Joins a second job as {@link #open} does, with these parameters and those of the selected
   * transports that can be opened twice. Any thread may call it.
   */
  public Btl openAnother(Bootstrap other) {
    return open(
        other, job.parameters(), components.stream().filter(BtlComponent::isReopenable).toList());
  }

  /** Returns the modules that reach at least one rank. */
  public List<BtlModule> modules() {
    return List.of(modules);
  }

  /**
   * Opens a second module of each transport in {@link #modules()}, for a thread that must not
   * contend with the one that drives these. The caller owns them, and {@linkplain BtlModule#addPeer
   * adds} their peers. Any thread may call it.
   *
   * @throws UnavailableException if some transport cannot be opened twice; nothing is left open
   */
  public List<BtlModule> reopen() throws UnavailableException {
    List<BtlModule> twins = new ArrayList<>();
    try {
      for (BtlComponent component : components) {
        if (isInUse(component)) {
          List<BtlModule> opened = component.isReopenable() ? component.open(job) : List.of();
          if (opened.isEmpty()) {
            throw new UnavailableException(component.name() + " cannot be opened for each thread");
          }
          twins.add(opened.getFirst());
          opened.subList(1, opened.size()).forEach(BtlModule::close);
        }
      }
      return twins;
    } catch (UnavailableException | RuntimeException e) {
      twins.forEach(BtlModule::close);
      throw e;
    }
  }

  /** Sets a tag's handler on every module. Set handlers before the first {@link #progress()}. */
  public void onMessage(int tag, MessageHandler handler) {
    for (BtlModule module : modules) {
      module.onMessage(tag, handler);
    }
  }

  /** Sets the handler for completion data on every module. */
  public void onRemoteData(RemoteDataHandler handler) {
    for (BtlModule module : modules) {
      module.onRemoteData(handler);
    }
  }

  /** Sets the error handler on every module. */
  public void onError(ErrorHandler handler) {
    for (BtlModule module : modules) {
      module.onError(handler);
    }
  }

  /** Runs {@link BtlModule#progress()} on every module and returns the sum. */
  public int progress() {
    int work = 0;
    for (BtlModule module : modules) {
      work += module.progress();
    }
    return work;
  }

  /**
   * Makes progress until {@code done} is true; it is not asked again after that.
   *
   * @throws BtlException if a peer that was in use is lost, or all others have left, and there is
   *     nothing left to do
   */
  public void await(BooleanSupplier done) {
    idler.reset();
    while (!done.getAsBoolean()) {
      int work = progress();
      if (work == 0 && hasDepartures()) {
        checkPeers();
      }
      idler.idle(work);
    }
  }

  /** Closes every module, as {@link BtlModule#close()} does, and then the bootstrap. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    List<RuntimeException> failures = new ArrayList<>();
    for (BtlModule module : modules) {
      try {
        module.close();
      } catch (RuntimeException e) {
        failures.add(e);
      }
    }
    bootstrap.close();
    if (!failures.isEmpty()) {
      RuntimeException first = failures.removeFirst();
      failures.forEach(first::addSuppressed);
      throw first;
    }
  }

  private boolean isInUse(BtlComponent component) {
    return modules().stream().anyMatch(module -> module.name().equals(component.name()));
  }

  private boolean hasDepartures() {
    int present = 0;
    for (BtlModule module : modules) {
      present += module.endpointCount();
    }
    return present < wiring.endpoints();
  }

  private void checkPeers() {
    int gone = 0;
    for (List<Rail> rails : wiring.all()) {
      Endpoint endpoint = rails.getFirst().endpoint();
      BtlException failure = endpoint.failure();
      if (failure == null) {
        continue;
      }
      // A stranger leaves without a goodbye, so its orderly end looks like a loss.
      boolean mayHaveClosed =
          failure.reason() == BtlException.Reason.CLOSED
              || (failure.reason() == BtlException.Reason.PEER_LOST && !endpoint.hasTalked());
      if (!mayHaveClosed || ++gone == size() - 1) {
        throw failure;
      }
    }
  }
}
