package org.jbtl.btl.testkit;

import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;

/**
 * The cases that every transport passes. A JUnit 5 test extends this and names its transport:
 *
 * {@snippet :
 * class FooContractTest extends BtlContract {
 *   protected Subject subject() {
 *     return Subject.named("foo").tinyParameter("btl_foo_ring_size", "4k");
 *   }
 * }
 * }
 *
 * <p>The cases run with the usual limits and with tiny ones, with ranks as threads and as
 * processes. What the transport does not do natively is tested as the core carries it. System
 * properties: {@code jbtl.testkit.seed} varies the random sizes, {@code jbtl.testkit.stopSeconds}
 * is how long a peer is stopped, and {@code jbtl.testkit.only} keeps the cases whose names contain
 * it.
 */
public abstract class BtlContract {
  /** Creates the test. */
  protected BtlContract() {}

  /** Describes the transport. It is called once, and may use {@link Prerequisites}. */
  protected abstract Subject subject();

  /** Returns the cases, for JUnit to run one after the other. Each has its own deadline. */
  @TestFactory
  @Timeout(3600)
  public final Stream<DynamicNode> contract() {
    Subject subject = subject();
    RankPool threads = new RankPool(subject, false);
    RankPool processes = new RankPool(subject, true);
    List<DynamicNode> groups = new ArrayList<>();
    if (subject.inThreads) {
      groups.add(group("threads", subject, threads, processes, false));
      groups.add(group("threads, tiny limits", subject, threads, processes, true));
    }
    if (subject.inProcesses) {
      groups.add(group("processes, tiny limits", subject, processes, threads, true));
      groups.add(group("processes", subject, processes, threads, false));
    }
    return groups.stream().onClose(threads::dismiss).onClose(processes::dismiss);
  }

  private static DynamicNode group(
      String name, Subject subject, RankPool ranks, RankPool other, boolean tiny) {
    String only = System.getProperty("jbtl.testkit.only", "");
    return dynamicContainer(
        name,
        Case.all().stream()
            .filter(each -> each.name().contains(only))
            .filter(each -> each.appliesTo(subject, ranks.inProcesses, tiny))
            .map(
                each ->
                    dynamicTest(
                        each.name(),
                        () -> {
                          other.dismiss(); // it may hold a device that only one job can open
                          ranks.run(each, tiny);
                        })));
  }
}
