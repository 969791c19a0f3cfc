package org.jbtl.btl.xpmem.internal.copy;

/** How an access to a peer's memory ended. */
enum Outcome {
  DONE,
  /** No mechanism reaches the memory now; messages still can. */
  UNREACHABLE,
  /** The key does not allow the access. Nothing was touched. */
  REFUSED,
  /** The key was revoked after some bytes had moved. */
  REVOKED,
  /** The device that holds this rank's memory refused the copy. */
  DEVICE_REFUSED,
  /** A page on either side is not mapped. */
  FAULT,
  /** The peer's process has ended. */
  GONE
}
