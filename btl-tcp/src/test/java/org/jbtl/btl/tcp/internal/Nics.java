package org.jbtl.btl.tcp.internal;

import java.util.ArrayList;
import java.util.List;

/** Made-up interfaces, for the rules that never open a socket. */
final class Nics {
  private Nics() {}

  /** Reads "name address/prefix" texts; names that start with "docker" are bridges. */
  static List<Nic> of(String... texts) {
    List<Nic> nics = new ArrayList<>();
    for (String text : texts) {
      String name = text.substring(0, text.indexOf(' '));
      nics.add(
          new Nic(
              name, Subnet.parse(text.substring(name.length() + 1)), name.startsWith("docker")));
    }
    return nics;
  }
}
