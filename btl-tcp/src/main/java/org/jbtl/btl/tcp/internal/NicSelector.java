package org.jbtl.btl.tcp.internal;

import static org.jbtl.btl.tcp.internal.TcpParameters.DISABLE_FAMILY;
import static org.jbtl.btl.tcp.internal.TcpParameters.IF_EXCLUDE;
import static org.jbtl.btl.tcp.internal.TcpParameters.IF_INCLUDE;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jbtl.btl.UnavailableException;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;
import org.jspecify.annotations.Nullable;

/** Decides which of the host's addresses a rank listens on. */
final class NicSelector {
  private record Rule(String text, @Nullable Subnet range) {
    boolean matches(Nic nic) {
      return range == null ? nic.name().equals(text) : range.contains(nic.address());
    }

    @Override
    public String toString() {
      return text;
    }
  }

  private final List<Rule> include;
  private final List<Rule> exclude;
  private final int disabledFamily;

  NicSelector(Parameters values) {
    include = rules(values, IF_INCLUDE);
    exclude = rules(values, IF_EXCLUDE);
    disabledFamily = values.get(DISABLE_FAMILY);
    if (!include.isEmpty() && !exclude.isEmpty()) {
      throw values.refuse(IF_EXCLUDE, IF_INCLUDE + " is set too; set only one of them");
    }
    if (disabledFamily != 0 && disabledFamily != 4 && disabledFamily != 6) {
      throw values.refuse(DISABLE_FAMILY, "expected 0, 4 or 6");
    }
  }

  /**
   * Returns the addresses to listen on.
   *
   * @param neighbours whether another rank is on this host
   * @param remote whether any rank is on another host
   */
  List<Nic> select(List<Nic> present, boolean neighbours, boolean remote)
      throws UnavailableException {
    List<Nic> allowed = new ArrayList<>();
    for (Nic nic : present) {
      if (disabledFamily != (nic.subnet().isIpv4() ? 4 : 6) && !isExcluded(nic)) {
        allowed.add(nic);
      }
    }
    List<Nic> selected =
        include.isEmpty() ? thoseNeeded(allowed, neighbours, remote) : thoseIncluded(allowed);
    if (selected.isEmpty()) {
      throw new UnavailableException(
          "no interface is left by "
              + (include.isEmpty() ? IF_EXCLUDE + "=" + exclude : IF_INCLUDE + "=" + include)
              + (disabledFamily == 0 ? "" : " and " + DISABLE_FAMILY + "=" + disabledFamily)
              + "; this host has "
              + present);
    }
    return selected;
  }

  /**
   * Returns the addresses of each interface that the user has named after the first. Others may be
   * slow, or closed.
   */
  List<List<Nic>> furtherRails(List<Nic> selected) {
    Map<String, List<Nic>> byInterface = new LinkedHashMap<>();
    for (Nic nic : selected) {
      if (!include.isEmpty() && !nic.isLoopback() && !nic.bridge()) {
        byInterface.computeIfAbsent(nic.name(), _ -> new ArrayList<>()).add(nic);
      }
    }
    return byInterface.values().stream().skip(1).toList();
  }

  private boolean isExcluded(Nic nic) {
    for (Rule rule : exclude) {
      if (rule.matches(nic)) {
        return true;
      }
    }
    return false;
  }

  private List<Nic> thoseIncluded(List<Nic> allowed) {
    List<Nic> selected = new ArrayList<>();
    for (Rule rule : include) {
      for (int i = 0; i < allowed.size(); ) {
        if (rule.matches(allowed.get(i))) {
          selected.add(allowed.remove(i));
        } else {
          i++;
        }
      }
    }
    return selected;
  }

  private static List<Nic> thoseNeeded(List<Nic> allowed, boolean neighbours, boolean remote) {
    List<Nic> loopback = new ArrayList<>();
    List<Nic> outward = new ArrayList<>();
    for (Nic nic : allowed) {
      (nic.isLoopback() ? loopback : outward).add(nic);
    }
    if (outward.isEmpty() || (!remote && !loopback.isEmpty())) {
      return loopback;
    }
    if (neighbours) {
      outward.addAll(loopback);
    }
    return outward;
  }

  private static List<Rule> rules(Parameters values, Parameter<List<String>> parameter) {
    List<Rule> rules = new ArrayList<>();
    for (String word : values.get(parameter)) {
      try {
        rules.add(new Rule(word, Subnet.parse(word)));
      } catch (IllegalArgumentException e) {
        if (word.indexOf('/') >= 0) {
          throw values.refuse(
              parameter, "'" + word + "' is not a range such as 10.1.0.0/16 or fd00::/64");
        }
        rules.add(new Rule(word, null));
      }
    }
    return rules;
  }
}
