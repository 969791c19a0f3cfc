package org.jbtl.engine;

import java.time.Duration;
import org.jbtl.btl.Btl;
import org.jbtl.launch.InProcessJob;
import org.jbtl.mca.Parameters;

/** Runs ranks as threads, each with an engine of its own, whose errors are thrown as they are. */
public final class Engines {
  /** What each rank does. */
  public interface Rank {
    void run(Engine engine) throws Exception;
  }

  private Engines() {}

  public static void run(int ranks, int threadLevel, Parameters parameters, Rank rank) {
    InProcessJob.run(
        ranks,
        Duration.ofMinutes(2),
        bootstrap -> {
          Engine engine = new Engine(Btl.open(bootstrap, parameters), threadLevel, error -> error);
          engine.world().policy().set(ErrorPolicy.Handler.RETURN);
          rank.run(engine);
          engine.finish();
        });
  }

  public static Parameters over(String transport) {
    return Parameters.defaults().with("btl", "self," + transport).with("btl_tcp_if_include", "lo");
  }
}
