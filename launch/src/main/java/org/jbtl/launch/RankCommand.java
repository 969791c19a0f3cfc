package org.jbtl.launch;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link LocalLauncher} starts one rank. Immutable.
 *
 * @param application which of the job's programs it runs, from 0
 * @param directory its working directory, or null for the launcher's
 * @param environment variables that only this rank has
 */
public record RankCommand(
    List<String> words,
    int application,
    @Nullable Path directory,
    Map<String, String> environment) {
  /** Copies the collections. */
  public RankCommand {
    words = List.copyOf(words);
    environment = Map.copyOf(environment);
  }
}
