package org.jbtl.btl.testkit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A transport and the way to run it under {@link BtlContract}. The methods change this object and
 * return it. Jobs have ranks 0 and 1 and, in one case, 2. Not thread-safe.
 */
public final class Subject {
  private static final int EVERY_RANK = -1;

  private record Setting(int rank, String name, String value) {}

  final String component;
  final List<String> jvmOptions = new ArrayList<>();
  final List<String> expectedCounters = new ArrayList<>();
  final List<String> forbiddenCounters = new ArrayList<>();
  private final List<Setting> parameters = new ArrayList<>();
  private final List<Setting> tinyParameters = new ArrayList<>();
  private final List<Setting> environment = new ArrayList<>();
  private final Map<Integer, List<String>> prefixes = new LinkedHashMap<>();
  boolean inThreads = true;
  boolean inProcesses = true;
  boolean withFailures = true;
  int mostRanks = 3;
  String allocatingCounter = "";
  int bytesPerCount;
  String cutScript = "";

  private Subject(String component) {
    this.component = component;
  }

  /** Tests the component of this name, which {@link java.util.ServiceLoader} must find. */
  public static Subject named(String component) {
    return new Subject(component);
  }

  /** Sets a parameter. Ranks see no others: neither the environment's nor a file's. */
  public Subject parameter(String name, String value) {
    return parameter(EVERY_RANK, name, value);
  }

  /** Sets a parameter for one rank. */
  public Subject parameter(int rank, String name, String value) {
    parameters.add(new Setting(rank, name, value));
    return this;
  }

  /**
   * Sets a parameter for the run with tiny limits, such as the size of a ring. The suite itself
   * shrinks the common ones: messages to 1 KiB and free lists to four entries.
   */
  public Subject tinyParameter(String name, String value) {
    tinyParameters.add(new Setting(EVERY_RANK, name, value));
    return this;
  }

  /** Adds options for ranks that are processes; they override the suite's, which turn C2 off. */
  public Subject jvmOptions(String... options) {
    Collections.addAll(jvmOptions, options);
    return this;
  }

  /** Sets an environment variable, which implies {@link #processesOnly()}. */
  public Subject environment(String name, String value) {
    return environment(EVERY_RANK, name, value);
  }

  /** Sets an environment variable for one rank, which implies {@link #processesOnly()}. */
  public Subject environment(int rank, String name, String value) {
    environment.add(new Setting(rank, name, value));
    return processesOnly();
  }

  /**
   * Starts one rank's JVM through a command such as {@code ip netns exec NAME}, which must pass on
   * its standard streams. This implies {@link #processesOnly()}.
   */
  public Subject commandPrefix(int rank, String... words) {
    prefixes.put(rank, List.of(words));
    return processesOnly();
  }

  /** Runs every case with ranks as processes, and none in the test's own JVM. */
  public Subject processesOnly() {
    inThreads = false;
    inProcesses = true;
    return this;
  }

  /** Runs ranks only as threads of the test's JVM, leaving out the cases that need processes. */
  public Subject threadsOnly() {
    inThreads = true;
    inProcesses = false;
    return this;
  }

  /** Leaves out the killed and the stopped peer, for a second set-up of a transport. */
  public Subject withoutFailures() {
    withFailures = false;
    return this;
  }

  /**
   * Adds a last case, in which rank 1 runs a shell script that cuts the link for good, and rank 0
   * must notice within ten seconds: set the transport's deadline below that.
   */
  public Subject cutLinkWith(String script) {
    cutScript = script;
    return this;
  }

  /** Declares that the transport joins two ranks and no more. */
  public Subject pairsOnly() {
    mostRanks = 2;
    return this;
  }

  /** Declares that the transport reaches only the rank itself. */
  public Subject loopback() {
    mostRanks = 1;
    return this;
  }

  /**
   * Names counters, of the endpoint or the module, that must rise on each rank when it runs long
   * puts and gets and an atomic operation on each kind of native memory.
   */
  public Subject expectCounters(String... names) {
    Collections.addAll(expectedCounters, names);
    return this;
  }

  /** Names counters that must not rise where those of {@link #expectCounters} must. */
  public Subject forbidCounters(String... names) {
    Collections.addAll(forbiddenCounters, names);
    return this;
  }

  /**
   * Declares an allocation that the transport cannot avoid, as inside the JDK: in steady RMA, up to
   * {@code bytes} for each step of one counter. A ping-pong must still allocate nothing.
   */
  public Subject allocatesPer(String counter, int bytes) {
    allocatingCounter = counter;
    bytesPerCount = bytes;
    return this;
  }

  Map<String, String> parametersOf(int rank, boolean tiny) {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("btl", component);
    collect(parameters, rank, values);
    if (tiny) {
      String prefix = "btl_" + component + "_";
      values.put(prefix + "inline_limit", "256");
      values.put(prefix + "eager_limit", "256");
      values.put(prefix + "max_send_size", "1k");
      values.put(prefix + "pipeline_frag_size", "512");
      values.put(prefix + "max_rdma_size", "4k");
      values.put(prefix + "free_list_num", "1");
      values.put(prefix + "free_list_inc", "1");
      values.put(prefix + "free_list_max", "4");
      values.put(prefix + "rma_write_by_read_size", "4k");
      values.put(prefix + "rma_window", "2k");
      values.put(prefix + "rma_max_pending", "2");
      collect(tinyParameters, rank, values);
    }
    return values;
  }

  Map<String, String> environmentOf(int rank) {
    Map<String, String> values = new LinkedHashMap<>();
    collect(environment, rank, values);
    return values;
  }

  List<String> prefixOf(int rank) {
    return prefixes.getOrDefault(rank, List.of());
  }

  private static void collect(List<Setting> settings, int rank, Map<String, String> into) {
    for (Setting setting : settings) {
      if (setting.rank == rank || setting.rank == EVERY_RANK) {
        into.put(setting.name, setting.value);
      }
    }
  }
}
