package org.jbtl.examples.csv;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The two ways to write a number: 1,234.5 and 1.234,5. */
public enum NumberStyle {
  /** A decimal point; commas, spaces or apostrophes may group digits. */
  POINT('.', ','),
  /** A decimal comma; points, spaces or apostrophes may group digits. */
  COMMA(',', '.');

  /** Beyond this, sums of squares overflow. */
  private static final double LARGEST = 1e150;

  private static final Pattern CURRENCY = Pattern.compile("^'|\\h*\\p{Sc}\\h*");
  private static final Pattern IN_PARENTHESES = Pattern.compile("^\\((.*)\\)$|^(.*)-$");

  private final Pattern number;

  NumberStyle(char decimal, char grouping) {
    String between = "[" + grouping + "\\h'’]";
    number =
        Pattern.compile(
            "([-+]?)(?=[%2$s]?\\d)(\\d*|[1-9]\\d{0,2}(?:%1$s\\d{2,3})*%1$s\\d{3})(?:[%2$s](\\d*))?([eE][-+]?\\d+)?\\h*(%%?)"
                .formatted(between, decimal));
  }

  /** Returns a cell's value, or NaN. Currency signs are dropped, and 50% is 0.5. */
  double parse(String cell) {
    String bare = CURRENCY.matcher(cell.replace('−', '-')).replaceAll("");
    Matcher parts = number.matcher(IN_PARENTHESES.matcher(bare).replaceFirst("-$1$2"));
    if (!parts.matches()) {
      return Double.NaN;
    }
    StringBuilder plain = new StringBuilder(parts.group(1));
    parts.group(2).chars().filter(Character::isDigit).forEach(plain::appendCodePoint);
    plain.append('.').append(parts.group(3) == null ? "" : parts.group(3));
    plain.append(parts.group(4) == null ? "" : parts.group(4));
    double value = Double.parseDouble(plain.toString()) / (parts.group(5).isEmpty() ? 1 : 100);
    return Math.abs(value) <= LARGEST ? value : Double.NaN;
  }

  /** Returns whether a cell is a number in either style. */
  static boolean isNumber(String cell) {
    return !Double.isNaN(POINT.parse(cell)) || !Double.isNaN(COMMA.parse(cell));
  }
}
