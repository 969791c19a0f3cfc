package org.jbtl.cli.info;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes records, lists, strings, numbers and booleans as indented JSON, in ASCII. */
final class Json {
  private Json() {}

  static String of(@Nullable Object value) {
    return switch (value) {
      case null -> "null";
      case Number _, Boolean _ -> value.toString();
      case List<?> list -> enclose('[', list.stream().map(Json::of).toList(), ']');
      case Record record ->
          enclose(
              '{',
              Arrays.stream(record.getClass().getRecordComponents())
                  .map(field -> quote(field.getName()) + ": " + of(read(record, field)))
                  .toList(),
              '}');
      default -> quote(value.toString());
    };
  }

  private static String enclose(char open, List<String> members, char close) {
    return open + (members.isEmpty() ? "" : "\n" + String.join(",\n", members).indent(2)) + close;
  }

  private static String quote(String text) {
    return text.chars().mapToObj(Json::escape).collect(joining("", "\"", "\""));
  }

  private static String escape(int unit) {
    if (unit < ' ' || unit > '~') {
      return "\\u%04x".formatted(unit);
    }
    return (unit == '"' || unit == '\\' ? "\\" : "") + (char) unit;
  }

  private static @Nullable Object read(Record record, RecordComponent field) {
    try {
      return field.getAccessor().invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot read " + field, e);
    }
  }
}
