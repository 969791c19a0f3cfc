package org.jbtl.btl;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/**
 * Shows counters to the flight recorder: periodically, and once more as each set of them ends.
 * Until something else has started the recorder, this only reads its flag, off the data path.
 */
final class CounterEvents {
  private static final boolean INSTALLED = ModuleLayer.boot().findModule("jdk.jfr").isPresent();
  private static final int NO_PEER = -1;

  @Name("org.jbtl.Counter")
  @Label("BTL Counter")
  @Category("jbtl")
  @Description("One count of a transport, for a peer or for the module, since it was opened")
  @Period("1 s")
  @StackTrace(false)
  static final class Reading extends Event {
    @Label("Transport")
    String transport = "";

    @Label("Rank")
    int rank;

    @Label("Peer")
    @Description("The peer's rank, or -1 for a count of the module")
    int peer;

    @Label("Counter")
    String counter = "";

    @Label("Value")
    long value;
  }

  /** Runs on the recorder's thread, which is why it has its own copy of each endpoint list. */
  private static final class Sampler implements Runnable {
    static final Map<BtlModule, List<Endpoint>> WATCHED = new ConcurrentHashMap<>();

    static {
      FlightRecorder.addPeriodicEvent(Reading.class, new Sampler());
    }

    static void watch(BtlModule module) {
      List<Endpoint> known = WATCHED.get(module);
      if (known == null || !module.hasExactly(known)) {
        WATCHED.put(module, module.endpoints());
      }
    }

    static void emit(BtlModule module, int peer, Counters counters) {
      for (Map.Entry<String, Long> count : counters.snapshot().entrySet()) {
        Reading reading = new Reading();
        reading.transport = module.name();
        reading.rank = module.job().self().rank();
        reading.peer = peer;
        reading.counter = count.getKey();
        reading.value = count.getValue();
        reading.commit();
      }
    }

    @Override
    public void run() {
      for (Map.Entry<BtlModule, List<Endpoint>> entry : WATCHED.entrySet()) {
        emit(entry.getKey(), NO_PEER, entry.getKey().counters());
        for (Endpoint endpoint : entry.getValue()) {
          emit(entry.getKey(), endpoint.peer().rank(), endpoint.counters());
        }
      }
    }
  }

  private CounterEvents() {}

  static void onTick(BtlModule module) {
    if (recorderExists()) {
      Sampler.watch(module);
    }
  }

  static void onEnd(Endpoint endpoint) {
    if (recorderExists()) {
      Sampler.emit(endpoint.module(), endpoint.peer().rank(), endpoint.counters());
    }
  }

  static void onEnd(BtlModule module) {
    if (recorderExists()) {
      Sampler.WATCHED.remove(module);
      Sampler.emit(module, NO_PEER, module.counters());
    }
  }

  private static boolean recorderExists() {
    return INSTALLED && FlightRecorder.isInitialized();
  }
}
