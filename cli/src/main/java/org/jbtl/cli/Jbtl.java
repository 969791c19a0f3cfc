package org.jbtl.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.jbtl.cli.bench.BenchCommand;
import org.jbtl.cli.check.CheckCommand;
import org.jbtl.cli.info.InfoCommand;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The {@code jbtl} command, less what its script does without starting a JVM. */
@Command(
    name = "jbtl",
    description = "Runs and inspects Java MPI programs.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Jbtl.Version.class,
    usageHelpWidth = 100,
    subcommands = {
      ScriptCommands.Run.class,
      ScriptCommands.Java.class,
      ScriptCommands.ClassPath.class,
      InfoCommand.class,
      CheckCommand.class,
      BenchCommand.class,
      ScriptCommands.Cache.class,
      HelpCommand.class
    })
public final class Jbtl {
  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it
  private CommandSpec spec;

  private Jbtl() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  /** Returns the parser of every command. */
  public static CommandLine commandLine() {
    return new CommandLine(new Jbtl())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(Jbtl::explain);
  }

  @Command(description = "Prints the version.")
  void version() {
    spec.commandLine().printVersionHelp(spec.commandLine().getOut());
  }

  @Command(
      description = {
        "Prints the completion script for bash and zsh.",
        "Load it with: source <(jbtl completion)"
      })
  void completion() {
    spec.commandLine().getOut().println(AutoComplete.bash(spec.name(), spec.commandLine()));
  }

  /** Shows a user's mistake as one line; anything else is a defect, and keeps its stack trace. */
  private static int explain(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    boolean mistake = failure instanceof IllegalArgumentException;
    if (!(mistake || failure instanceof IOException || failure instanceof UncheckedIOException)) {
      throw failure;
    }
    command.getErr().println("jbtl: " + failure.getMessage());
    return mistake ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  /** The release, from the jar's manifest. */
  public static final class Version implements IVersionProvider {
    public static String release() {
      String release = Jbtl.class.getPackage().getImplementationVersion();
      return release == null ? "unpackaged" : release;
    }

    @Override
    public String[] getVersion() {
      return new String[] {
        "jbtl " + release(), "Java " + Runtime.version() + " in " + System.getProperty("java.home")
      };
    }
  }
}
