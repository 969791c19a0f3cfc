package org.jbtl.cli;

import java.io.File;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The help and completion of the commands that the script carries out itself. */
final class ScriptCommands {
  private static final String PROGRAM = "MainClass|File.java|-jar FILE|-m MODULE/CLASS [args]";

  private ScriptCommands() {}

  abstract static class InScript implements Runnable {
    @Override
    public void run() {
      throw new IllegalArgumentException("this command needs the jbtl script, not only its jar");
    }
  }

  abstract static class RankOptions extends InScript {
    @Option(
        names = "--mca",
        arity = "2",
        paramLabel = "NAME VALUE",
        hideParamSyntax = true,
        description = "Sets a parameter; 'jbtl info' lists them.")
    List<String> parameters = List.of();

    @Option(
        names = {"-cp", "--class-path"},
        paramLabel = "PATH",
        description = "The program's class path, which follows jbtl's. Default: $CLASSPATH or '.'.")
    @Nullable File classPath;

    @Option(names = "-jar", paramLabel = "FILE", description = "Runs a jar's Main-Class.")
    @Nullable File jar;

    @Option(
        names = {"--dialect"},
        paramLabel = "ompi|mpj|mpijava",
        description = "The program's API. By default its code tells.")
    @Nullable String dialect;

    @Option(
        names = {"--trace"},
        paramLabel = "FILE",
        description = "Writes a timeline of calls and messages, for Perfetto.")
    @Nullable File trace;

    @Parameters(
        paramLabel = "PROGRAM",
        description = "A class or a source file, then its arguments. JVM options go before it.")
    List<File> program = List.of();
  }

  @Command(
      name = "run",
      separator = " ",
      customSynopsis = {
        "jbtl run -np N [options] [JVM options] [-cp PATH]",
        "         " + PROGRAM + " [: -np N ...]"
      },
      description = {
        "Runs a job of N ranks on this host.",
        "Output comes by whole lines, rank 0 gets the input, and the status is that of the first"
            + " rank to fail."
      },
      footer = "%nExample: jbtl run -np 4 --mca btl tcp -Xmx2g -cp classes Main input.dat")
  static final class Run extends RankOptions {
    @Option(
        names = {"-np", "-n"},
        paramLabel = "N",
        description = "The number of ranks.")
    int ranks;

    @Option(names = "--keep-going", description = "Leaves the other ranks running when one fails.")
    boolean keepGoing;

    @Option(
        names = {"-x"},
        paramLabel = "NAME[=VALUE]",
        description = "Gives the ranks a variable.")
    @Nullable String variable;

    @Option(
        names = {"--wdir"},
        paramLabel = "DIR",
        description = "The ranks' working directory.")
    @Nullable File directory;

    @Option(
        names = {"--bind-to"},
        paramLabel = "OBJECT",
        description = "none (the default), hwthread, core, l3cache, numa or socket.")
    @Nullable String binding;

    @Option(
        names = {"--map-by"},
        paramLabel = "OBJECT[:PE=N]",
        description = "Deals ranks out to these objects; or ppr:N:OBJECT.")
    @Nullable String mapping;

    @Option(
        names = {"--timeout"},
        paramLabel = "SECONDS",
        description = "Ends the job then, with status 110.")
    @Nullable String timeout;

    @Option(
        names = {"--tag-output"},
        description = "Starts each line with its rank.")
    boolean tagged;

    @Option(
        names = {"--output-filename"},
        paramLabel = "DIR",
        description = "Keeps a copy of the output in DIR/1/rank.N.")
    @Nullable File output;

    @Option(
        names = {"--debug"},
        paramLabel = "RANK[:PORT]",
        description = "Has that rank wait for a debugger on loopback, at port 5005 by default.")
    @Nullable String debug;

    @Option(
        names = {"-H", "--host"},
        paramLabel = "HOST[:SLOTS],...",
        description = "With other hosts, mpirun, mpiexec or srun runs the job.")
    @Nullable String hosts;

    @Option(
        names = {"--hostfile", "--machinefile"},
        paramLabel = "FILE",
        description = "The same, from a file.")
    @Nullable File hostFile;

    @Option(
        names = {"--oversubscribe", "--allow-run-as-root"},
        description = "Both are always allowed.")
    boolean allowed;
  }

  @Command(
      name = "java",
      separator = " ",
      customSynopsis = {
        "jbtl java [--mca NAME VALUE]... [JVM options] [-cp PATH]",
        "                 " + PROGRAM
      },
      description = "Runs one rank, alone or under another launcher.",
      footer = "%nExample: mpirun -np 2 jbtl java -cp classes Main")
  static final class Java extends RankOptions {}

  @Command(
      name = "classpath",
      description = "Prints the runtime class path.",
      footer = "%nExample: javac -cp \"$(jbtl classpath)\" Main.java")
  static final class ClassPath extends InScript {
    @Option(
        names = {"--dialect"},
        paramLabel = "ompi|mpj",
        description = "The API; ompi by default.")
    @Nullable String dialect;
  }

  @Command(
      name = "cache",
      description = {
        "Makes the cache that shortens the start of every job.",
        "Run it after unpacking the archive and after changing the JDK. Building a checkout runs"
            + " it."
      })
  static final class Cache extends InScript {}
}
