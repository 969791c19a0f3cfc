package org.jbtl.mca;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jbtl.mca.Parameters.Setting;

/** Reads lines of {@code name = value}. A later line overrides an earlier one. */
final class ParameterFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_QUOTED = 200;
  private static final Pattern ASSIGNMENT = Pattern.compile("(\\w++)\\s*+=\\s*+(.*+)");
  private static final Pattern QUOTED = Pattern.compile("([\"'])(.*?)\\1\\s*+(#.*+)?");
  private static final Pattern COMMENT = Pattern.compile("(^|\\s)#");

  private ParameterFile() {}

  static Map<String, Setting> read(Path file) {
    Map<String, Setting> settings = new HashMap<>();
    List<String> lines = decode(file).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = asTyped(lines.get(i)).strip();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      String source = file + ", line " + (i + 1);
      if (line.contains("\0") || line.contains("\ufffd")) {
        throw new ParameterException(source + ": this is not UTF-8 text; save the file as UTF-8");
      }
      Matcher assignment = ASSIGNMENT.matcher(line);
      if (!assignment.matches()) {
        throw new ParameterException(
            source + ": expected NAME = VALUE, found '" + shorten(line) + "'");
      }
      settings.put(
          Parameters.keyOf(assignment.group(1)),
          new Setting(value(assignment.group(2), source), source));
    }
    return settings;
  }

  /** Undoes what word processors and web pages do to spaces and quotes. */
  private static String asTyped(String line) {
    return line.replaceAll("[\\h\\x1a]", " ").replaceAll("[“”]", "\"").replaceAll("[‘’]", "'");
  }

  private static String shorten(String text) {
    return text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
  }

  private static String value(String text, String source) {
    if (text.startsWith("\"") || text.startsWith("'")) {
      Matcher quoted = QUOTED.matcher(text);
      if (!quoted.matches()) {
        throw new ParameterException(
            source + ": the quotes do not enclose the value: " + shorten(text));
      }
      return quoted.group(2);
    }
    Matcher comment = COMMENT.matcher(text);
    return comment.find() ? text.substring(0, comment.start()) : text;
  }

  private static String decode(Path file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw new ParameterException("parameter file " + file + " does not exist");
    } catch (IOException e) {
      throw new ParameterException("cannot read parameter file " + file + ": " + e);
    }
    if (bytes.length > MAX_BYTES) {
      throw new ParameterException("parameter file " + file + " is larger than the limit of 1 MiB");
    }
    return new String(bytes, UTF_8).replace("\ufeff", "");
  }
}
