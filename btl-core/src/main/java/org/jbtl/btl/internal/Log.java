package org.jbtl.btl.internal;

import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** The library's log. Log4j starts with the first line, so a quiet run never pays for it. */
public final class Log {
  private static final boolean DEBUG = Boolean.getBoolean("jbtl.debug");

  private static final class Lazy {
    static final Logger LOGGER = LogManager.getLogger("org.jbtl");
  }

  private Log() {}

  /** Logs something that a user should act on, when there is no caller to throw to. */
  public static void warn(String message) {
    Lazy.LOGGER.warn(message);
  }

  /** Logs detail, if {@code -Djbtl.debug=true} asks for it. */
  public static void debug(String message) {
    if (DEBUG) {
      Lazy.LOGGER.debug(message);
    }
  }

  /** Prints a report that the user asked for with a parameter, whatever Log4j's levels are. */
  public static void report(String text) {
    System.err.println(text);
  }
}
