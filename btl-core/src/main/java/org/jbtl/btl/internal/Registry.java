package org.jbtl.btl.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import org.jbtl.btl.BtlComponent;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.ParameterException;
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

  /** Open MPI's transports that have no counterpart here; job scripts may still name them. */
  private static final Set<String> FOREIGN =
      Set.of("openib", "uct", "smcuda", "usnic", "ugni", "portals4", "scif", "udapl");

  private static final int NEAR_MISS = 2;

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
    List<ParameterGroup> groups = new ArrayList<>();
    for (ParameterGroup group : ServiceLoader.load(ParameterGroup.class)) {
      groups.add(group);
    }
    return new Registry(ServiceLoader.load(BtlComponent.class), groups);
  }

  /** Returns every component, by name. */
  public List<BtlComponent> components() {
    return List.copyOf(components.values());
  }

  /** Returns every declaration, under the name of the part that makes it. */
  public Map<String, List<Parameter<?>>> declarations() {
    Map<String, List<Parameter<?>>> all = new LinkedHashMap<>();
    all.put("base", List.of(SELECTION, VERBOSE, Parameters.FILES));
    for (ParameterGroup group : groups) {
      all.put(group.name(), group.parameters());
    }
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
    Map<String, BtlComponent> byAnyName = new TreeMap<>(components);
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
      } else if (!FOREIGN.contains(name)) {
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

  /**
   * Refuses bad values and misspelt names. A name that is far from all of ours is taken to be meant
   * for Open MPI, unless it could only be ours.
   */
  public void validate(Parameters values) {
    Map<String, Parameter<?>> declared = new TreeMap<>();
    for (List<Parameter<?>> group : declarations().values()) {
      for (Parameter<?> parameter : group) {
        declared.put(parameter.name(), parameter);
      }
    }
    for (String name : values.names()) {
      Parameter<?> parameter = declared.get(name);
      if (parameter != null) {
        values.get(parameter);
      } else if (mayBeOurs(name, values.source(name))) {
        String nearest = Spelling.nearest(name, declared.keySet());
        int allowance = name.length() > 8 ? NEAR_MISS : 0;
        if (Spelling.distance(name, nearest) <= allowance
            || isSurelyOurs(name, values.source(name))) {
          throw new ParameterException(
              "there is no parameter "
                  + name
                  + " (from "
                  + values.source(name)
                  + "); did you mean "
                  + nearest
                  + "?");
        }
      }
    }
    select(values);
  }

  /** Spares start-up the spelling check on the dozens of variables that mpirun sets for itself. */
  private static boolean mayBeOurs(String name, String source) {
    return !source.startsWith("OMPI_MCA_") || name.startsWith("btl") || name.startsWith("mp");
  }

  private boolean isSurelyOurs(String name, String source) {
    for (String component : components.keySet()) {
      boolean alsoInOpenMpi = component.equals("self") || component.equals("tcp");
      if (!alsoInOpenMpi && name.startsWith("btl_" + component + "_")) {
        return true;
      }
    }
    boolean btlMisspelt =
        name.length() <= 4
            && !name.endsWith("ml")
            && !name.equals("mtl")
            && Spelling.distance(name, "btl") <= 1;
    return btlMisspelt || source.startsWith("JBTL_MCA_") || source.startsWith("-D");
  }
}
