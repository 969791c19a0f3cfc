package org.jbtl.cli.info;

import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jbtl.btl.internal.Registry;
import org.jbtl.cli.run.UserClassPath;
import org.jbtl.mca.Parameters;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code jbtl info}. */
@Command(
    name = "info",
    separator = " ",
    description =
        "Shows components, devices, limits, why something is unavailable, and each parameter's"
            + " value and source.",
    footer = "%nExample: jbtl info tcp --mca btl_tcp_if_include eth0")
public final class InfoCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it
  private CommandSpec spec;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  @Option(
      names = "--mca",
      arity = "2",
      paramLabel = "NAME VALUE",
      hideParamSyntax = true,
      description = "Sets a parameter, as for 'jbtl run'.")
  private List<String> settings = List.of();

  @Option(names = "-D", paramLabel = "NAME=VALUE", description = "As for the JVM.")
  private Map<String, String> systemProperties = new LinkedHashMap<>();

  @Option(
      names = {"-cp", "--class-path"},
      paramLabel = "PATH",
      description = "Where further transports are.")
  private String classPath = System.getenv().getOrDefault("CLASSPATH", "");

  @CommandLine.Parameters(
      paramLabel = "PART",
      description = "The components and groups of parameters to show. Default: all.")
  private List<String> parts = List.of();

  @Override
  public Integer call() throws IOException {
    Properties properties = (Properties) System.getProperties().clone();
    properties.putAll(systemProperties);
    for (int i = 0; i < settings.size(); i += 2) {
      properties.setProperty(Parameters.COMMAND_LINE_PREFIX + settings.get(i), settings.get(i + 1));
    }
    try (UserClassPath _ = new UserClassPath(classPath)) {
      Survey survey =
          Survey.take(Registry.discover(), Parameters.load(properties, System.getenv()), parts);
      PrintWriter out = spec.commandLine().getOut();
      out.print(
          json
              ? new GsonBuilder()
                      .setPrettyPrinting()
                      .serializeNulls()
                      .disableHtmlEscaping()
                      .create()
                      .toJson(survey)
                  + "\n"
              : SurveyText.of(survey));
      out.flush();
    }
    return 0;
  }
}
