package org.jbtl.examples.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The cells of a CSV file, whose separator is worked out from its rows.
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

    /** Bytes of another encoding do no harm in a name, but would hide a number. */
    boolean isGarbled() {
      return cells.stream()
          .anyMatch(
              cell ->
                  cell.contains("\0")
                      || (cell.contains("\ufffd")
                          && NumberStyle.isNumber(cell.replace("\ufffd", ""))));
    }
  }

  static Sheet read(Path file) throws IOException {
    try {
      char separator = separatorOf(file);
      return new Sheet(separator, rows(file, separator, Long.MAX_VALUE));
    } catch (CsvParseException e) {
      throw new IOException(e.getMessage() + "; check the quotes there", e);
    }
  }

  /** Commas also stand inside numbers and words, so any other that splits most rows wins. */
  private static char separatorOf(Path file) throws IOException {
    for (char candidate : new char[] {'\t', ';', '|'}) {
      if (splits(file, candidate)) {
        return candidate;
      }
    }
    return ',';
  }

  private static boolean splits(Path file, char separator) throws IOException {
    try {
      List<Row> sample = rows(file, separator, SAMPLE_ROWS);
      return 2 * sample.stream().filter(row -> row.cells().size() > 1).count() > sample.size()
          && sample.stream().anyMatch(Row::hasNumber);
    } catch (CsvParseException e) {
      return false; // the quotes only make sense with another separator
    }
  }

  private static List<Row> rows(Path file, char separator, long most) throws IOException {
    try (CsvReader<CsvRecord> reader =
        CsvReader.builder()
            .detectBomHeader(true)
            .fieldSeparator(separator)
            .allowExtraFields(true)
            .allowMissingFields(true)
            .trimWhitespacesAroundQuotes(true)
            .ofCsvRecord(file)) {
      List<Row> rows =
          reader.stream()
              .map(
                  r ->
                      new Row(
                          r.getStartingLineNumber(),
                          r.getFields().stream().map(Sheet::trim).toList()))
              .filter(row -> row.width() > 0 && !row.isComment())
              .limit(most)
              .toList();
      for (Row row : rows) {
        if (row.isGarbled()) {
          throw new IOException(
              "line " + row.line() + " is not text in UTF-8; save the sheet as CSV in UTF-8");
        }
      }
      return rows;
    }
  }

  private static String trim(String cell) {
    return PADDING.matcher(cell).replaceAll("");
  }
}
