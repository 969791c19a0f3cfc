package org.jbtl.cli.bench;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Draws curves over message size as SVG, on logarithmic axes, one panel under another. */
public final class Plot {
  private static final int WIDTH = 720;
  private static final int PANEL_HEIGHT = 340;
  private static final int LEFT = 64;
  private static final int RIGHT = WIDTH - 130;
  private static final int TOP = 44;
  private static final int BOTTOM = PANEL_HEIGHT - 48;
  private static final int MOST_SIZE_LABELS = 8;
  private static final List<String> COLOURS = List.of("#0072b2", "#d55e00", "#009e73", "#555555");

  private final List<Panel> panels = new ArrayList<>();

  /** The logarithms of a size, to base 2, and of its value, to base 10. */
  private record Point(double x, double y) {}

  /** One pair of axes and its curves. */
  public static final class Panel {
    private final String title;
    private final Map<String, List<Point>> curves = new LinkedHashMap<>();

    private Panel(String title) {
      this.title = title;
    }

    /** Extends a curve by a positive value. */
    public void add(String curve, long bytes, double value) {
      Point point =
          new Point(Math.log((double) Math.max(1, bytes)) / Math.log(2), Math.log10(value));
      curves.computeIfAbsent(curve, _ -> new ArrayList<>()).add(point);
    }

    private DoubleSummaryStatistics range(ToDoubleFunction<Point> axis) {
      return curves.values().stream().flatMap(List::stream).mapToDouble(axis).summaryStatistics();
    }
  }

  private record Axis(int low, int high, int from, int to) {
    static Axis around(DoubleSummaryStatistics range, int from, int to) {
      int low = (int) Math.floor(range.getMin() + 1e-9);
      return new Axis(low, Math.max(low + 1, (int) Math.ceil(range.getMax() - 1e-9)), from, to);
    }

    double at(double value) {
      return from + (value - low) / (high - low) * (to - from);
    }
  }

  /** Adds a panel. */
  public Panel panel(String title, String unit) {
    panels.add(new Panel(title + " (" + unit + ")"));
    return panels.getLast();
  }

  /** Returns the document. */
  public String svg() {
    StringBuilder svg = new StringBuilder();
    line(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%1$d'"
            + " font-family='sans-serif' font-size='12'>",
        WIDTH,
        PANEL_HEIGHT * panels.size());
    line(svg, "<rect width='100%%' height='100%%' fill='white'/>");
    for (int i = 0; i < panels.size(); i++) {
      line(svg, "<g transform='translate(0 %d)'>", i * PANEL_HEIGHT);
      draw(svg, panels.get(i));
      line(svg, "</g>");
    }
    return svg.append("</svg>\n").toString();
  }

  private static void draw(StringBuilder svg, Panel panel) {
    Axis x = Axis.around(panel.range(Point::x), LEFT, RIGHT);
    Axis y = Axis.around(panel.range(Point::y), BOTTOM, TOP);
    line(svg, "<text x='%d' y='26' font-size='15'>%s</text>", LEFT, escape(panel.title));
    line(
        svg,
        "<text x='%d' y='%d' text-anchor='middle'>message size</text>",
        (LEFT + RIGHT) / 2,
        BOTTOM + 36);
    for (int power = y.low; power <= y.high; power++) {
      line(svg, "<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y.at(power), RIGHT);
      line(
          svg,
          "<text x='%d' y='%.1f' text-anchor='end'>%s</text>",
          LEFT - 6,
          y.at(power) + 4,
          BigDecimal.ONE.scaleByPowerOfTen(power).toPlainString());
    }
    for (int power = x.low;
        power <= x.high;
        power += Math.ceilDiv(x.high - x.low, MOST_SIZE_LABELS)) {
      String size = (1 << power % 10) + " " + List.of("B", "KiB", "MiB", "GiB").get(power / 10);
      line(svg, "<path d='M%.1f %dV%d' stroke='#ddd'/>", x.at(power), TOP, BOTTOM);
      line(
          svg,
          "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
          x.at(power),
          BOTTOM + 16,
          size);
    }
    int index = 0;
    for (Map.Entry<String, List<Point>> curve : panel.curves.entrySet()) {
      String colour = COLOURS.get(index % COLOURS.size());
      StringBuilder points = new StringBuilder();
      for (Point point : curve.getValue()) {
        points.append(String.format(Locale.ROOT, "%.1f,%.1f ", x.at(point.x), y.at(point.y)));
        line(
            svg,
            "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>",
            x.at(point.x),
            y.at(point.y),
            colour);
      }
      line(
          svg,
          "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>",
          points.toString().strip(),
          colour);
      line(
          svg,
          "<text x='%d' y='%d' fill='%s'>%s</text>",
          RIGHT + 12,
          TOP + 12 + 18 * index++,
          colour,
          escape(curve.getKey()));
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a run-time dependency
  private static void line(StringBuilder svg, String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }
}
