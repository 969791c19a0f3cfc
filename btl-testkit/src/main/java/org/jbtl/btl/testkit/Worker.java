package org.jbtl.btl.testkit;

/** The test's handle on a thread or a process that runs {@link RankMain}. */
interface Worker {
  /** Hears the workers, on any thread. */
  interface Listener {
    void hear(Worker from, ControlMessage line);
  }

  /** Passes a line on, or drops it if the worker has gone. */
  void tell(ControlMessage line);

  /** Returns what may explain a failure: what the worker printed, or where it stands. */
  String evidence();

  /** Waits briefly for a worker that has been told to end, and then ends it by force. */
  void stop();
}
