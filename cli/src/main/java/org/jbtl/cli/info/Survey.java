package org.jbtl.cli.info;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.Limits;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Identity;
import org.jbtl.btl.internal.Registry;
import org.jbtl.btl.internal.Spelling;
import org.jbtl.cli.Jbtl;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** What {@code jbtl info} finds. The names of these records' components are its JSON keys. */
record Survey(
    String version,
    String java,
    String host,
    int processors,
    List<Component> components,
    List<Setting> parameters) {

  record Component(
      String name,
      List<String> aliases,
      String description,
      boolean selected,
      boolean available,
      @Nullable String reason,
      List<String> devices,
      Limits limits) {}

  record Setting(
      String name,
      String group,
      String value,
      String source,
      String defaultValue,
      String allowed,
      String help) {}

  /** Probes the named parts, or all if none is named. */
  static Survey take(Registry registry, Parameters values, List<String> named) {
    List<String> parts = named.stream().map(part -> part.toLowerCase(Locale.ROOT)).toList();
    registry.validate(values);
    Map<String, List<Parameter<?>>> declarations = registry.declarations();
    for (String part : parts) {
      if (!declarations.containsKey(part)) {
        throw new IllegalArgumentException(
            "there is no part '%s'; did you mean '%s'? The parts are %s"
                .formatted(
                    part,
                    Spelling.nearest(part, declarations.keySet()),
                    String.join(", ", declarations.keySet())));
      }
    }
    List<BtlComponent> selected = registry.select(values);
    List<Component> components =
        registry.components().stream()
            .filter(component -> parts.isEmpty() || parts.contains(component.name()))
            .map(component -> probe(component, values, selected.contains(component)))
            .toList();
    List<Setting> settings = new ArrayList<>();
    declarations.forEach(
        (group, parameters) -> {
          if (parts.isEmpty() || parts.contains(group)) {
            parameters.forEach(parameter -> settings.add(describe(group, parameter, values)));
          }
        });
    return new Survey(
        Jbtl.Version.release(),
        Runtime.version().toString(),
        Identity.hostName(),
        Runtime.getRuntime().availableProcessors(),
        components,
        settings);
  }

  private static Component probe(BtlComponent component, Parameters values, boolean selected) {
    List<String> devices = List.of();
    String reason = null;
    try {
      devices = component.probe(values);
    } catch (UnavailableException e) {
      reason = String.valueOf(e.getMessage());
    } catch (RuntimeException | LinkageError e) {
      reason = "its probe failed: " + e; // One broken component must not hide the others.
    }
    return new Component(
        component.name(),
        component.aliases(),
        component.description(),
        selected,
        reason == null,
        reason,
        devices,
        component.common().limits(values));
  }

  private static <T> Setting describe(String group, Parameter<T> parameter, Parameters values) {
    return new Setting(
        parameter.name(),
        group,
        parameter.format(values.get(parameter)),
        values.source(parameter.name()),
        parameter.format(parameter.defaultValue()),
        parameter.allowed(),
        parameter.help());
  }
}
