package org.jbtl.bootstrap;

import java.util.List;

/**
 * Some ranks of a job that is to be started, which all run one command. Immutable.
 *
 * @param directory their working directory
 * @param host where they are to run, or empty for wherever the launcher has room
 */
public record Application(List<String> command, int ranks, String directory, String host) {
  /** Copies the command. */
  public Application {
    command = List.copyOf(command);
  }
}
