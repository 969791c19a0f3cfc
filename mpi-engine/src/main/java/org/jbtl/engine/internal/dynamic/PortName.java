package org.jbtl.engine.internal.dynamic;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jbtl.engine.ErrorClass;
import org.jspecify.annotations.Nullable;

/**
 * Where a port listens, and the secret that opens it. As text: {@code
 * jbtl1;HOST;ADDRESS+PORT,...;SECRET}.
 */
record PortName(String host, List<InetSocketAddress> addresses, String secret) {
  private static final String FORMAT = "jbtl1";
  private static final Pattern TEXT =
      Pattern.compile(FORMAT + ";([^;]*);((?:[0-9a-f.:]+\\+\\d{1,5},?)++);([0-9a-f]{32})");

  static PortName parse(@Nullable String name) {
    Matcher parts = TEXT.matcher(name == null ? "" : name.strip());
    try {
      if (parts.matches()) {
        List<InetSocketAddress> addresses = new ArrayList<>();
        for (String address : parts.group(2).split(",", -1)) {
          int plus = address.indexOf('+');
          addresses.add(
              new InetSocketAddress(
                  InetAddress.ofLiteral(address.substring(0, plus)),
                  Integer.parseInt(address.substring(plus + 1))));
        }
        return new PortName(parts.group(1), addresses, parts.group(3));
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      // Reported below.
    }
    throw ErrorClass.PORT.error(
        "'" + name + "' is not the name of a port, as openPort of this release returns it");
  }

  String text() {
    StringJoiner places = new StringJoiner(",");
    addresses.forEach(
        address -> places.add(address.getAddress().getHostAddress() + "+" + address.getPort()));
    return String.join(";", FORMAT, host, places.toString(), secret);
  }
}
