package org.jbtl.btl.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.Endpoint;
import org.jbtl.btl.Idler;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;
import org.jbtl.mpool.Span;

/** The tcp modules of a job on loopback, all driven by the test's thread. */
final class Ranks implements AutoCloseable {
  static final int TAG = 1;

  private final List<BtlModule> modules = new ArrayList<>();
  private final List<List<Long>> heard = new ArrayList<>();

  /** Takes settings as "name=value", without the component's prefix. */
  Ranks(int size, String... settings) throws UnavailableException {
    Parameters values = Parameters.defaults();
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      values =
          values.with("btl_tcp_" + setting.substring(0, equals), setting.substring(equals + 1));
    }
    try {
      for (Job job : join(size, values)) {
        List<Long> words = new ArrayList<>();
        heard.add(words);
        modules.add(new TcpComponent().open(job).getFirst());
        modules.getLast().onMessage(TAG, (from, message) -> words.add(message.getLong(0)));
      }
    } catch (UnavailableException e) {
      modules.forEach(BtlModule::close);
      throw e;
    }
  }

  BtlModule module(int rank) {
    return modules.get(rank);
  }

  List<Route> routes(int rank) throws UnavailableException {
    return TcpAddress.decode(module(rank).address()).routes();
  }

  /** Returns the first word of each message that a rank has received. */
  List<Long> heard(int rank) {
    return heard.get(rank);
  }

  Endpoint add(int rank, int peer) throws UnavailableException {
    return add(rank, peer, routes(peer));
  }

  /** Adds a peer as if it listened on {@code routes}. */
  Endpoint add(int rank, int peer, List<Route> routes) throws UnavailableException {
    byte[] address = TcpAddress.ofThisProcess(routes).encode();
    return module(rank).addPeer(module(rank).job().peers().get(peer), address);
  }

  static void send(Endpoint to, long word) {
    assertThat(to.sendInline(TAG, Span.of(new long[] {word}))).isTrue();
  }

  /** Drives the given ranks, and no others, until {@code done}. */
  void await(BooleanSupplier done, int... driven) {
    Idler idler = new Idler(true);
    long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
    while (!done.getAsBoolean()) {
      int work = 0;
      for (int rank : driven) {
        work += module(rank).progress();
      }
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("still waiting, with " + modules);
      }
      idler.idle(work);
    }
  }

  @Override
  public void close() {
    modules.forEach(BtlModule::close);
  }

  private static Job[] join(int size, Parameters values) {
    Job[] jobs = new Job[size];
    InProcessJob.run(
        size,
        Duration.ofSeconds(60),
        bootstrap -> jobs[bootstrap.rank()] = Job.join(bootstrap, values));
    return jobs;
  }
}
