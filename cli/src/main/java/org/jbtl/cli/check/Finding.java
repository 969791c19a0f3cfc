package org.jbtl.cli.check;

/**
 * What one rank found out about one transport to its partner.
 *
 * @param micros for one hop of a short message
 * @param megabytes a second, in long puts
 * @param cause why it failed or is unavailable; otherwise empty
 */
record Finding(
    String transport,
    int rank,
    int partner,
    Outcome outcome,
    String device,
    String mechanism,
    double micros,
    double megabytes,
    String cause) {
  enum Outcome {
    PASSED,
    FAILED,
    UNAVAILABLE
  }

  static Finding without(String transport, int rank, int partner, Outcome outcome, String cause) {
    return new Finding(transport, rank, partner, outcome, "", "", 0, 0, cause);
  }
}
