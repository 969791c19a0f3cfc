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

    @Parameters(
        paramLabel = "PROGRAM",
        description = "A class or a source file, then its arguments. JVM options go before it.")
    List<File> program = List.of();
  }

  @Command(
      name = "run",
      separator = " ",
      customSynopsis = {
        "jbtl run -np N [--keep-going] [--mca NAME VALUE]... [JVM options] [-cp PATH]",
        "                " + PROGRAM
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
  static final class ClassPath extends InScript {}

  @Command(
      name = "cache",
      description = {
        "Makes the cache that shortens the start of every job.",
        "Run it after unpacking the archive and after changing the JDK. Building a checkout runs"
            + " it."
      })
  static final class Cache extends InScript {}
}
