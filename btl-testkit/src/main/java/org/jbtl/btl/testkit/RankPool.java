package org.jbtl.btl.testkit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jbtl.btl.testkit.ControlMessage.Verb;

/**
 * The test's side of the ranks: it starts them when first needed, hands out cases and serves as
 * their launcher. Unlike a real launcher, it lets the others live on when one dies.
 */
final class RankPool {
  private static final int CASE_SECONDS = 150;

  private record Report(Worker from, ControlMessage line) {}

  final boolean inProcesses;
  private final Subject subject;
  private final List<Worker> workers = new ArrayList<>();
  private final BlockingQueue<Report> reports = new LinkedBlockingQueue<>();

  RankPool(Subject subject, boolean inProcesses) {
    this.subject = subject;
    this.inProcesses = inProcesses;
  }

  /** Runs a case. After a failure the ranks are in no known state, so the next gets new ones. */
  void run(Case what, boolean tiny) throws InterruptedException {
    int size = what.ranks(subject);
    boolean passed = false;
    try {
      while (workers.size() < size) {
        workers.add(hire(workers.size()));
      }
      for (int rank = 0; rank < size; rank++) {
        workers.get(rank).tell(CaseSetup.of(subject, what, rank, tiny).toLine());
      }
      supervise(what, size, CASE_SECONDS + CaseSetup.of(subject, what, 0, tiny).stopSeconds());
      passed = true;
    } finally {
      dismissFrom(!passed ? 0 : what.needs() == Case.Needs.DEATH ? 1 : workers.size());
    }
  }

  void dismiss() {
    dismissFrom(0);
  }

  private void dismissFrom(int rank) {
    List<Worker> leaving = workers.subList(rank, workers.size());
    leaving.forEach(worker -> worker.tell(new ControlMessage(Verb.ENDED)));
    leaving.forEach(Worker::stop);
    leaving.clear();
  }

  private Worker hire(int rank) {
    Worker.Listener listener = (from, line) -> reports.add(new Report(from, line));
    return inProcesses
        ? new ProcessWorker(subject, rank, listener)
        : new ThreadWorker(rank, listener);
  }

  private void supervise(Case what, int size, int seconds) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    String[] gathered = new String[size];
    int arrivals = 0;
    for (int running = size; running > 0; ) {
      Report report = reports.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (report == null) {
        throw failure(what, "did not finish within " + seconds + " s");
      }
      int rank = workers.indexOf(report.from);
      Verb verb = report.line.verb();
      if (rank < 0) {
        continue; // from a rank that has been dismissed
      }
      if (verb == Verb.GATHER) {
        gathered[rank] = report.line.words().getFirst();
        if (++arrivals % size == 0) {
          ControlMessage answer =
              new ControlMessage(Verb.GATHERED, List.copyOf(Arrays.asList(gathered)));
          workers.subList(0, size).forEach(worker -> worker.tell(answer));
        }
      } else if (verb == Verb.PASSED
          || (verb == Verb.ENDED && rank == 1 && what.needs() == Case.Needs.DEATH)) {
        running--;
      } else {
        String why = verb == Verb.ENDED ? "it ended" : report.line.words().getFirst();
        throw failure(what, "failed on rank " + rank + ": " + why);
      }
    }
  }

  private AssertionError failure(Case what, String how) {
    StringBuilder text = new StringBuilder("'" + what.name() + "' " + how);
    for (int rank = 0; rank < workers.size(); rank++) {
      String evidence = workers.get(rank).evidence();
      if (!evidence.isBlank()) {
        text.append("\nrank ").append(rank).append(":\n").append(evidence);
      }
    }
    return new AssertionError(text.toString());
  }
}
