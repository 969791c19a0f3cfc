package org.jbtl.cli;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jbtl.btl.internal.Spelling;
import picocli.CommandLine.ExitCode;

/**
 * Refuses an option that the script does not know, with the nearest that it does. Its arguments are
 * the command and the option.
 */
public final class UnknownOption {
  private static final List<String> OF_JVM =
      List.of(
          "--add-modules",
          "--add-opens",
          "--add-exports",
          "--module-path",
          "--module",
          "--enable-preview",
          "-classpath",
          "-ea");

  private UnknownOption() {}

  public static void main(String[] args) {
    Set<String> known = new TreeSet<>(OF_JVM);
    known.addAll(
        Objects.requireNonNull(Jbtl.commandLine().getSubcommands().get(args[0]))
            .getCommandSpec()
            .optionsMap()
            .keySet());
    System.err.println(
        "jbtl: there is no option "
            + args[1]
            + "; did you mean "
            + Spelling.nearest(args[1], known)
            + "?\nSee 'jbtl help "
            + args[0]
            + "'.");
    System.exit(ExitCode.USAGE);
  }
}
