package org.jbtl.examples.csv;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jbtl.examples.csv.Sheet.Row;
import org.jspecify.annotations.Nullable;

/**
 * The numbers in a CSV file as people and spreadsheets save it. Whatever is left out is noted, and
 * whatever could be misread is refused.
 */
public final class Table {
  private static final Pattern MISSING = Pattern.compile("(?i)|#?n/?a|nan|null|none|\\\\N|[-–—?.]");
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

  private final Sheet sheet;
  private final List<String> notes = new ArrayList<>();
  private final List<Row> body;
  private final @Nullable Row header;
  private final int width;
  private final int[] chosen;
  private final double[] values;

  private Table(Sheet sheet, List<String> wanted, @Nullable NumberStyle style) throws IOException {
    this.sheet = sheet;
    List<Row> rows = sheet.rows();
    int widest = rows.stream().mapToInt(Row::width).max().orElse(0);
    int[] numeric = IntStream.range(0, widest).filter(this::isNumeric).toArray();
    if (numeric.length == 0) {
      throw new IOException(
          "no column holds numbers; separate the columns with commas, semicolons or tabs");
    }
    // Titles and the header come before the first row of numbers, and footnotes after the last.
    int first =
        IntStream.range(0, rows.size()).filter(i -> isData(rows.get(i), numeric)).min().orElse(0);
    int last =
        IntStream.range(0, rows.size())
            .filter(i -> numbersIn(rows.get(i), numeric) > 0)
            .max()
            .orElse(0);
    header = headerAbove(rows, first, numeric);
    body = rows.subList(first, last + 1);
    width = header == null ? rows.get(first).cells().size() : header.cells().size();
    note(rows.size() - body.size() - (header == null ? 0 : 1), "lines above and below the table");
    chosen = wanted.isEmpty() ? numeric : find(wanted);
    for (int column = 0; wanted.isEmpty() && column < Math.min(width, widest); column++) {
      if (Arrays.binarySearch(numeric, column) < 0) {
        notes.add("left out the column '" + name(column) + "', which does not hold numbers");
      }
    }
    values = convert(style != null ? style : guessStyle());
  }

  /**
   * Reads a file.
   *
   * @param columns the names or positions (from 1) of the columns, or none for all that are numeric
   * @param style how numbers are written, or null to find out
   * @throws IOException with a message for the user, which names the file and the line
   */
  public static Table read(Path file, List<String> columns, @Nullable NumberStyle style)
      throws IOException {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      throw new IOException(file + ": no such readable file");
    }
    try {
      return new Table(Sheet.read(file), columns, style);
    } catch (IOException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  /** Returns the names of the columns that were read. */
  public List<String> columns() {
    return Arrays.stream(chosen).mapToObj(this::name).toList();
  }

  /** Returns the number of complete rows. */
  public int rows() {
    return values.length / chosen.length;
  }

  /** Returns the numbers, row after row. */
  public double[] values() {
    return values.clone();
  }

  /** Returns sentences that say what was left out. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  private boolean isNumeric(int column) {
    List<String> cells =
        sheet.rows().stream()
            .map(row -> row.cell(column))
            .dropWhile(cell -> !NumberStyle.isNumber(cell))
            .filter(cell -> !isMissing(cell))
            .toList();
    long numbers = cells.stream().filter(NumberStyle::isNumber).count();
    long filled = sheet.rows().stream().filter(row -> !isMissing(row.cell(column))).count();
    return 2 * numbers > cells.size()
        && 4 * numbers >= filled
        && 10 * numbers >= sheet.rows().size();
  }

  private static boolean isData(Row row, int[] numeric) {
    long missing = Arrays.stream(numeric).filter(column -> isMissing(row.cell(column))).count();
    long numbers = numbersIn(row, numeric);
    return numbers > 0 && 2 * numbers >= numeric.length - missing;
  }

  /** Of several equally wide rows, the top one has the names and the others units. */
  private static @Nullable Row headerAbove(List<Row> rows, int first, int[] numeric) {
    if (first == 0 || !isHeader(rows.get(first - 1), numeric)) {
      return null;
    }
    int top = first - 1;
    int width = rows.get(top).width();
    while (top > 0 && width > 1 && rows.get(top - 1).width() == width) {
      top--;
    }
    return rows.get(top);
  }

  /** A single cell above a wider table is its title. */
  private static boolean isHeader(Row row, int[] numeric) {
    return row.width() > numeric[numeric.length - 1] || (row.width() > 1 && !row.hasNumber());
  }

  private static long numbersIn(Row row, int[] columns) {
    return Arrays.stream(columns).filter(column -> NumberStyle.isNumber(row.cell(column))).count();
  }

  private static boolean isMissing(String cell) {
    return MISSING.matcher(cell).matches();
  }

  private String name(int column) {
    return header == null || header.cell(column).isEmpty()
        ? "column " + (column + 1)
        : header.cell(column);
  }

  private int[] find(List<String> wanted) throws IOException {
    int[] found = new int[wanted.size()];
    for (int i = 0; i < found.length; i++) {
      String name = wanted.get(i).strip();
      found[i] =
          IntStream.range(0, width)
              .filter(
                  column ->
                      name(column).equalsIgnoreCase(name)
                          || name.equals(Integer.toString(column + 1)))
              .findFirst()
              .orElseThrow(
                  () ->
                      new IOException(
                          "no column '"
                              + name
                              + "' among "
                              + IntStream.range(0, width).mapToObj(this::name).toList()));
    }
    return found;
  }

  /** The first cell that only one style can read decides; otherwise no cell may differ by style. */
  private NumberStyle guessStyle() throws IOException {
    String doubt = null;
    for (Row row : body) {
      for (int column : chosen) {
        String cell = row.cell(column);
        double point = NumberStyle.POINT.parse(cell);
        double comma = NumberStyle.COMMA.parse(cell);
        if (Double.isNaN(point) != Double.isNaN(comma)) {
          return Double.isNaN(point) ? NumberStyle.COMMA : NumberStyle.POINT;
        }
        // Where commas separate the cells, 1.234 is no thousand.
        boolean plain = sheet.separator() == ',' && !cell.contains(",");
        if (doubt == null && !plain && Double.compare(point, comma) != 0) {
          doubt = "line " + row.line() + ": '" + cell + "' is " + point + " or " + comma;
        }
      }
    }
    if (doubt != null) {
      throw new IOException(doubt + "; say which with --decimal point or --decimal comma");
    }
    return NumberStyle.POINT;
  }

  private double[] convert(NumberStyle style) throws IOException {
    double[] numbers = new double[body.size() * chosen.length];
    int filled = 0;
    int incomplete = 0;
    for (Row row : body) {
      if (header != null && row.cells().equals(header.cells())) {
        continue;
      }
      if (row.width() > width) {
        throw new IOException(
            "line "
                + row.line()
                + " has "
                + row.width()
                + " cells, not "
                + width
                + "; quote any cell that holds the separator");
      }
      if (TOTAL.matcher(row.cell(0)).matches()) {
        notes.add("left out the totals on line " + row.line());
      } else if (Arrays.stream(chosen).anyMatch(column -> isMissing(row.cell(column)))) {
        incomplete++;
      } else {
        for (int column : chosen) {
          numbers[filled++] = number(row, column, style);
        }
      }
    }
    note(incomplete, "rows with a missing value");
    return Arrays.copyOf(numbers, filled);
  }

  private double number(Row row, int column, NumberStyle style) throws IOException {
    double value = style.parse(row.cell(column));
    if (Double.isNaN(value)) {
      throw new IOException(
          "line %d: '%s' under '%s' is not a number with a decimal %s; correct it, or choose others with --columns"
              .formatted(
                  row.line(),
                  row.cell(column),
                  name(column),
                  style == NumberStyle.POINT ? "point" : "comma"));
    }
    return value;
  }

  private void note(int count, String what) {
    if (count > 0) {
      notes.add("left out " + what + ": " + count);
    }
  }
}
