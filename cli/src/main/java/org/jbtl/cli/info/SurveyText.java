package org.jbtl.cli.info;

import org.jbtl.btl.Limits;
import org.jbtl.mca.Parameter;

/** Lays a survey out as {@code ompi_info} would: labels aligned on their colons. */
final class SurveyText {
  private static final int LABEL_WIDTH = 20;
  private static final int TEXT_WIDTH = 78;
  private static final Parameter<Long> SIZE = Parameter.size("size", 0, 0, Long.MAX_VALUE, "");

  private final StringBuilder text = new StringBuilder();

  private SurveyText() {}

  static String of(Survey survey) {
    SurveyText page = new SurveyText();
    page.line("jbtl", survey.version());
    page.line("Java", survey.java());
    page.line("Host", survey.host() + ", " + survey.processors() + " processors");
    survey.components().forEach(page::component);
    String group = "";
    for (Survey.Setting setting : survey.parameters()) {
      page.text.append(setting.group().equals(group) ? "" : "\n");
      group = setting.group();
      page.setting(setting);
    }
    return page.text.toString();
  }

  private void component(Survey.Component component) {
    text.append('\n');
    line(
        "BTL " + component.name(),
        (component.available() ? "available" : "unavailable: " + component.reason())
            + (component.selected() ? "" : " (left out by the btl parameter)"));
    paragraph("Purpose", component.description());
    if (!component.aliases().isEmpty()) {
      line("Also called", String.join(", ", component.aliases()));
    }
    component.devices().forEach(device -> line("Found", device));
    Limits limits = component.limits();
    paragraph(
        "Limits",
        "inline %s, eager %s, send %s, RMA from %s in pieces of up to %s"
            .formatted(
                size(limits.inline()),
                size(limits.eager()),
                size(limits.maxSend()),
                size(limits.rmaThreshold()),
                size(limits.maxRma())));
    line(
        "Ranking",
        "exclusivity %s, latency %s ns, bandwidth %s Mbit/s"
            .formatted(limits.exclusivity(), limits.latency(), limits.bandwidth()));
  }

  private void setting(Survey.Setting setting) {
    boolean isDefault = setting.source().equals("default");
    line(
        "MCA " + setting.group(),
        "%s = \"%s\" (%s)"
            .formatted(
                setting.name(),
                setting.value(),
                isDefault
                    ? "default"
                    : "from " + setting.source() + "; default \"" + setting.defaultValue() + '"'));
    paragraph("", setting.help() + " Takes " + setting.allowed() + ".");
  }

  private static String size(long bytes) {
    return SIZE.format(bytes);
  }

  /** Wraps prose. Facts go through {@link #line} whole, so that grep finds them. */
  private void paragraph(String label, String prose) {
    line(
        label,
        prose.replaceAll("\\G(?=.{%d})(.{1,%d}) ".formatted(TEXT_WIDTH + 1, TEXT_WIDTH), "$1\n"));
  }

  private void line(String label, String value) {
    String margin = " ".repeat(LABEL_WIDTH + 2);
    text.append(label.isEmpty() ? margin : ("%" + LABEL_WIDTH + "s: ").formatted(label));
    text.append(value.replace("\n", "\n" + margin)).append('\n');
  }
}
