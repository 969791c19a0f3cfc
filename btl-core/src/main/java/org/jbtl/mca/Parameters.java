package org.jbtl.mca;

import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;

/**
 * The values of all parameters, each with its source. Immutable and thread-safe.
 *
 * <p>Sources, highest first: {@link #with} or {@code --mca}; {@code -Djbtl.mca.NAME}; {@code
 * JBTL_MCA_NAME}; {@code OMPI_MCA_NAME}; the files in {@link #FILES}, or else {@code
 * ~/.jbtl/mca-params.conf}; the default.
 */
public final class Parameters {
  /** Names the parameter files. */
  public static final Parameter<List<String>> FILES =
      Parameter.list(
          "mca_base_param_files",
          "Files of NAME = VALUE lines to read in place of ~/.jbtl/mca-params.conf; the first has"
              + " the last word.");

  /** The prefix of the system properties through which launchers pass on {@code --mca}. */
  public static final String COMMAND_LINE_PREFIX = "jbtl.cli.mca.";

  record Setting(String text, String source) {}

  private final Map<String, Setting> settings;

  private Parameters(Map<String, Setting> settings) {
    this.settings = settings;
  }

  /** Returns parameters that all have their defaults, whatever the environment says. */
  public static Parameters defaults() {
    return new Parameters(Map.of());
  }

  /**
   * Reads this process's system properties, environment and parameter files.
   *
   * @throws ParameterException if a file is unreadable or malformed
   */
  public static Parameters load() {
    return load(System.getProperties(), System.getenv());
  }

  /** As {@link #load()}, from the given properties and environment. */
  public static Parameters load(Properties properties, Map<String, String> environment) {
    Map<String, String> system = new HashMap<>();
    for (String name : properties.stringPropertyNames()) {
      system.put(name, properties.getProperty(name));
    }
    Map<String, Setting> settings = new HashMap<>();
    addMissing(settings, system, COMMAND_LINE_PREFIX, "--mca ");
    addMissing(settings, system, "jbtl.mca.", "-Djbtl.mca.");
    addMissing(settings, environment, "JBTL_MCA_", "JBTL_MCA_");
    addMissing(settings, environment, "OMPI_MCA_", "OMPI_MCA_");
    Parameters above = new Parameters(settings);
    List<String> files = above.get(FILES);
    // Open MPI lists files that need not exist.
    boolean optional = files.isEmpty() || above.source(FILES.name()).startsWith("OMPI_MCA_");
    String home = environment.getOrDefault("HOME", properties.getProperty("user.home", "/"));
    for (String name : files.isEmpty() ? List.of("~/.jbtl/mca-params.conf") : files) {
      File file = name.startsWith("~/") ? new File(home, name.substring(2)) : new File(name);
      if (!optional || file.exists()) {
        ParameterFile.read(file.toPath()).forEach(settings::putIfAbsent);
      }
    }
    return new Parameters(settings);
  }

  /** Returns a copy in which {@code name} has {@code value}, above every other source. */
  public Parameters with(String name, String value) {
    Map<String, Setting> changed = new HashMap<>(settings);
    changed.put(keyOf(name), new Setting(value, "the API"));
    return new Parameters(changed);
  }

  /**
   * Returns a parameter's value. It is parsed on each call, so keep it out of data paths.
   *
   * @throws ParameterException if the value that was set is not allowed
   */
  public <T> T get(Parameter<T> parameter) {
    Setting setting = settings.get(keyOf(parameter.name()));
    if (setting == null) {
      return parameter.defaultValue();
    }
    T value;
    try {
      value = parameter.parse(setting.text.strip());
    } catch (IllegalArgumentException | ArithmeticException e) {
      value = null;
    }
    if (value == null) {
      throw refuse(parameter, "expected " + parameter.allowed());
    }
    return value;
  }

  /** Returns whether any source gives the parameter a value. */
  public boolean isSet(Parameter<?> parameter) {
    return settings.containsKey(keyOf(parameter.name()));
  }

  /** Returns the names that any source sets, declared or not, in lower case. */
  public Set<String> names() {
    return Set.copyOf(settings.keySet());
  }

  /**
   * Returns the text of each setting that was given to jbtl by name, and not in Open MPI's
   * variables.
   */
  public Map<String, String> ownSettings() {
    Map<String, String> texts = new TreeMap<>();
    settings.forEach(
        (name, setting) -> {
          if (!setting.source.startsWith("OMPI_MCA_")) {
            texts.put(name, setting.text);
          }
        });
    return texts;
  }

  /** Says where the value of {@code name} comes from, or returns {@code "default"}. */
  public String source(String name) {
    Setting setting = settings.get(keyOf(name));
    return setting == null ? "default" : setting.source;
  }

  /** Returns an exception that names the parameter, its value and its source before {@code why}. */
  public <T> ParameterException refuse(Parameter<T> parameter, String why) {
    Setting setting = settings.get(keyOf(parameter.name()));
    String text = setting == null ? parameter.format(parameter.defaultValue()) : setting.text;
    return new ParameterException(
        "bad value '"
            + text
            + "' for "
            + parameter
            + " (from "
            + source(parameter.name())
            + "): "
            + why);
  }

  private static void addMissing(
      Map<String, Setting> settings, Map<String, String> source, String prefix, String label) {
    for (Map.Entry<String, String> entry : source.entrySet()) {
      if (entry.getKey().regionMatches(true, 0, prefix, 0, prefix.length())) {
        String name = entry.getKey().substring(prefix.length());
        Setting rival =
            settings.putIfAbsent(keyOf(name), new Setting(entry.getValue(), label + name));
        if (rival != null
            && rival.source.equalsIgnoreCase(label + name)
            && !rival.text.equalsIgnoreCase(entry.getValue())) {
          throw new ParameterException(
              rival.source + " and " + label + name + " give one parameter two values; remove one");
        }
      }
    }
  }

  /** Names match in any letter case. */
  static String keyOf(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
