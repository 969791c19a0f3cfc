package org.jbtl.cli.run;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jbtl.launch.RankCommand;

/**
 * One program of a job, as the script describes it: {@code RANKS DIALECT DIRECTORY CLASS_PATH}, and
 * then its variables, its JVM options and its command, each as a count and that many words.
 *
 * @param directory empty for the launcher's
 * @param environment words of the form NAME=VALUE
 * @param target the main class or source file, and its arguments
 */
record Program(
    int ranks,
    String dialect,
    String directory,
    String classPath,
    List<String> environment,
    List<String> options,
    List<String> target) {
  static Program read(Iterator<String> words) {
    return new Program(
        Integer.parseInt(words.next()),
        words.next(),
        words.next(),
        words.next(),
        readList(words),
        readList(words),
        readList(words));
  }

  Program compiled(SourceProgram source) {
    List<String> command = new ArrayList<>(target);
    command.set(0, source.mainClass());
    return new Program(
        ranks,
        dialect,
        directory,
        source.extend(classPath),
        environment,
        SourceProgram.forJvm(options),
        command);
  }

  /** Takes the words that go before {@code java}, and more options for it. */
  RankCommand commandOf(
      int rank, int size, int application, List<String> prefix, List<String> moreOptions) {
    List<String> words = new ArrayList<>(prefix);
    words.add(System.getProperty("java.home") + "/bin/java");
    words.addAll(options);
    words.addAll(moreOptions);
    words.addAll(List.of("-cp", classPath));
    int firstArgument = words.size() + (target.getFirst().equals(JarMain.class.getName()) ? 2 : 1);
    words.addAll(target);
    if (dialect.equals("mpj")) { // what its launcher passes, and MPI.Init removes
      words.addAll(
          firstArgument, List.of(Integer.toString(rank), Integer.toString(size), "smpdev"));
    }
    Map<String, String> variables = new HashMap<>();
    for (String variable : environment) {
      variables.put(
          variable.substring(0, variable.indexOf('=')),
          variable.substring(variable.indexOf('=') + 1));
    }
    return new RankCommand(
        words, application, directory.isEmpty() ? null : Path.of(directory), variables);
  }

  private static List<String> readList(Iterator<String> words) {
    List<String> list = new ArrayList<>();
    for (int left = Integer.parseInt(words.next()); left > 0; left--) {
      list.add(words.next());
    }
    return list;
  }
}
