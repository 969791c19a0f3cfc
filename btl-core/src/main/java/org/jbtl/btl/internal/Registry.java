package org.jbtl.btl.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jbtl.btl.BtlComponent;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.ParameterGroup;
import org.jbtl.mca.Parameters;

/** The components and parameters that are on the class or module path. */
public final class Registry {
  public static final Parameter<List<String>> SELECTION =
      Parameter.list(
          "btl",
          "Transports to use, such as xpmem,tcp; or with a leading ^, those not to use. By default"
              + " all. self is always added.");
  public static final Parameter<Integer> VERBOSE =
      Parameter.integer(
          "btl_base_verbose",
          0,
          0,
          100,
          "Above 0, prints which transport reaches which peer, and why.");

  public static final Parameter<Integer> EAGER_RANKS =
      Parameter.integer(
          "btl_base_eager_ranks",
          32,
          1,
          65536,
          "Most ranks that all exchange addresses at start-up. In a larger job, a peer on another host is looked up on first use. The same on every rank.");

  public static final Parameter<Integer> MAX_RAILS =
      Parameter.integer(
          "btl_base_max_rails",
          4,
          1,
          16,
          "Most adapters or interfaces over which long data to one peer is striped. The same on every rank.");

  /** Open MPI's transports that have no counterpart here; job scripts may still name them. */
  private static final Set<String> FOREIGN =
      Set.of("openib", "uct", "smcuda", "usnic", "ugni", "portals4", "scif", "udapl");

  /** Open MPI's other transports, which may be excluded even if no counterpart is installed. */
  private static final Set<String> ALIASED = Set.of("sm", "vader", "ofi", "tcp");

  private final Map<String, BtlComponent> components = new TreeMap<>();
  private final List<ParameterGroup> groups;

  public Registry(Iterable<? extends BtlComponent> found, List<ParameterGroup> groups) {
    for (BtlComponent component : found) {
      BtlComponent rival = components.put(component.name(), component);
      if (rival != null) {
        throw new IllegalStateException(
            "two components are named "
                + component.name()
                + ": "
                + rival.getClass().getName()
                + " and "
                + component.getClass().getName());
      }
    }
    this.groups = groups;
  }

  public static Registry discover() {
    return new Registry(Providers.of(BtlComponent.class), Providers.of(ParameterGroup.class));
  }

  /** Returns every component, by name. */
  public List<BtlComponent> components() {
    return List.copyOf(components.values());
  }

  /** Returns every declaration, under the name of the part that makes it. */
  public Map<String, List<Parameter<?>>> declarations() {
    Map<String, List<Parameter<?>>> all = new LinkedHashMap<>();
    all.put("base", List.of(SELECTION, VERBOSE, EAGER_RANKS, MAX_RAILS, Parameters.FILES));
    Map<String, List<Parameter<?>>> byName = new TreeMap<>(); // whatever the class path's order
    for (ParameterGroup group : groups) {
      byName.computeIfAbsent(group.name(), _ -> new ArrayList<>()).addAll(group.parameters());
    }
    all.putAll(byName);
    for (BtlComponent component : components.values()) {
      List<Parameter<?>> own = new ArrayList<>(component.parameters());
      own.addAll(component.common().all());
      all.put(component.name(), own);
    }
    return all;
  }

  /** Returns the components that the {@code btl} parameter leaves in. */
  public List<BtlComponent> select(Parameters values) {
    List<String> words = values.get(SELECTION);
    boolean excluding = words.isEmpty() || words.getFirst().startsWith("^");
    Map<String, BtlComponent> byAnyName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byAnyName.putAll(components);
    for (BtlComponent component : components.values()) {
      for (String alias : component.aliases()) {
        byAnyName.putIfAbsent(alias, component);
      }
    }
    List<BtlComponent> named = new ArrayList<>();
    for (String word : words) {
      if (word.startsWith("^") && !excluding) {
        throw values.refuse(SELECTION, "a ^ goes at the start, and excludes the whole list");
      }
      String name = word.startsWith("^") ? word.substring(1).strip() : word;

      BtlComponent component = byAnyName.get(name);
      if (component != null) {
        named.add(component);
      } else if (!FOREIGN.contains(name.toLowerCase(Locale.ROOT))
          && !(excluding && ALIASED.contains(name.toLowerCase(Locale.ROOT)))) {
        throw values.refuse(
            SELECTION,
            "there is no component '"
                + name
                + "'; did you mean '"
                + Spelling.nearest(name, byAnyName.keySet())
                + "'? The components are "
                + String.join(", ", components.keySet()));
      }
    }
    List<BtlComponent> selected = new ArrayList<>();
    for (BtlComponent component : components.values()) {
      if (named.contains(component) != excluding || component.name().equals("self")) {
        selected.add(component);
      }
    }
    return selected;
  }

  /** Refuses bad values and misspelt names. Settings that are meant for Open MPI pass. */
  public void validate(Parameters values) {
    Map<String, Parameter<?>> declared = new TreeMap<>();
    for (List<Parameter<?>> group : declarations().values()) {
      for (Parameter<?> parameter : group) {
        declared.put(parameter.name().toLowerCase(Locale.ROOT), parameter);
      }
    }
    UndeclaredNames undeclared = new UndeclaredNames(declared.keySet(), components.keySet());
    for (String name : new TreeSet<>(values.names())) {
      Parameter<?> parameter = declared.get(name);
      if (parameter != null) {
        values.get(parameter);
      } else {
        undeclared.check(name, values.source(name));
      }
    }
    select(values);
  }
}
