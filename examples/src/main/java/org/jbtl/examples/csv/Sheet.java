package org.jbtl.examples.csv;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The cells of a CSV file, whose encoding and separator are worked out from its bytes.
 *
 * @param rows the rows that are neither blank nor comments
 */
record Sheet(char separator, List<Row> rows) {
  private static final int SAMPLE_ROWS = 200;
  private static final Pattern PADDING =
      Pattern.compile("^[\\h\\v\\p{Cf}\\x1A]+|[\\h\\v\\p{Cf}\\x1A]+$");

  /** A row's trimmed cells, and the line that it starts on. */
  record Row(long line, List<String> cells) {
    String cell(int column) {
      return column < cells.size() ? cells.get(column) : "";
    }

    /** Returns the number of cells up to the last that is not empty. */
    int width() {
      int width = cells.size();
      while (width > 0 && cells.get(width - 1).isEmpty()) {
        width--;
      }
      return width;
    }

    boolean hasNumber() {
      return cells.stream().anyMatch(NumberStyle::isNumber);
    }

    boolean isComment() {
      return cell(0).startsWith("#") && !cell(0).equals("#") && !hasNumber();
    }
  }

  static Sheet parse(byte[] bytes) throws IOException {
    String text = decode(bytes);
    if (text.indexOf(0) >= 0) {
      throw new IOException("this is not text; save the sheet as CSV");
    }
    try {
      char separator = separatorOf(text);
      return new Sheet(separator, rows(text, separator).toList());
    } catch (CsvParseException e) {
      throw new IOException(e.getMessage() + "; check the quotes there", e);
    }
  }

  private static String decode(byte[] bytes) {
    if (bytes.length >= 2 && (bytes[0] & 0xFE) == 0xFE && (bytes[1] & 0xFE) == 0xFE) {
      return new String(bytes, UTF_16);
    }
    if (bytes.length >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
      return new String(bytes, bytes[0] == 0 ? UTF_16BE : UTF_16LE);
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      return new String(bytes, Charset.forName("windows-1252"));
    }
  }

  /** Commas also stand inside numbers and words, so any other that splits most rows wins. */
  private static char separatorOf(String text) {
    for (char candidate : new char[] {'\t', ';', '|'}) {
      if (splits(text, candidate)) {
        return candidate;
      }
    }
    return ',';
  }

  private static boolean splits(String text, char separator) {
    try {
      List<Row> sample = rows(text, separator).limit(SAMPLE_ROWS).toList();
      return 2 * sample.stream().filter(row -> row.cells().size() > 1).count() > sample.size()
          && sample.stream().anyMatch(Row::hasNumber);
    } catch (CsvParseException e) {
      return false; // the quotes only make sense with another separator
    }
  }

  private static Stream<Row> rows(String text, char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .allowExtraFields(true)
        .allowMissingFields(true)
        .trimWhitespacesAroundQuotes(true)
        .ofCsvRecord(text)
        .stream()
        .map(
            r ->
                new Row(
                    r.getStartingLineNumber(), r.getFields().stream().map(Sheet::trim).toList()))
        .filter(row -> row.width() > 0 && !row.isComment());
  }

  private static String trim(String cell) {
    return PADDING.matcher(cell).replaceAll("");
  }
}
