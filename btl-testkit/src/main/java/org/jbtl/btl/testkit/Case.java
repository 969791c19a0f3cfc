package org.jbtl.btl.testkit;

import java.util.ArrayList;
import java.util.List;

/** One check of the contract, which every rank of a job runs. */
record Case(String name, Needs needs, Body body) {
  /** What a case asks of its job. */
  enum Needs {
    /** Each rank does the same to its peer, which may be itself; the next case reuses the job. */
    ANY_JOB,
    /** As {@link #ANY_JOB}, for a case that strains the queues, and so is run in every setting. */
    ANY_JOB_EVERYWHERE,
    /** The case closes the job. */
    LAST_USE,
    /** The two ranks have different parts, and close the job. */
    PAIR,
    /** As many ranks as the transport takes, up to three. */
    CROWD,
    /** A JVM for each rank. */
    PROCESSES,
    /** Rank 1 is a process that is stopped for a while. */
    PAUSE,
    /** Rank 1 is a process that ends. */
    DEATH,
    /** The subject has a way to cut the link. */
    CUT
  }

  interface Body {
    void run(Rank rank) throws Exception;
  }

  static List<Case> all() {
    List<Case> cases = new ArrayList<>(MessageCases.all());
    cases.addAll(RmaCases.all());
    cases.addAll(RmaRefusalCases.all());
    cases.addAll(WakeUpCases.all());
    cases.addAll(LifecycleCases.all());
    cases.addAll(FailureCases.all());
    return cases;
  }

  boolean appliesTo(Subject subject, boolean inProcesses, boolean tiny) {
    return switch (needs) {
      case ANY_JOB_EVERYWHERE, LAST_USE -> true;
      case ANY_JOB -> !(tiny && inProcesses && subject.inThreads);
      case PAIR -> subject.mostRanks >= 2;
      // A third JVM is started only where threads cannot do.
      case CROWD -> subject.mostRanks > 2 && !(inProcesses && subject.inThreads);
      case PROCESSES -> inProcesses && !tiny;
      case CUT -> inProcesses && !tiny && !subject.cutScript.isEmpty();
      case PAUSE, DEATH -> inProcesses && !tiny && subject.withFailures && subject.mostRanks >= 2;
    };
  }

  boolean keepsJob() {
    return needs == Needs.ANY_JOB || needs == Needs.ANY_JOB_EVERYWHERE;
  }

  int ranks(Subject subject) {
    return needs == Needs.CROWD ? subject.mostRanks : Math.min(2, subject.mostRanks);
  }
}
