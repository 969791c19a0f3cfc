package org.jbtl.btl;

/**
 * What a module does natively. Every module offers every operation: where a capability is missing,
 * the core carries the operation in messages, and the target must be calling {@code progress}.
 */
public enum Capability {
  /** Writes to a peer's registered memory. */
  PUT,
  /** Reads from a peer's registered memory. */
  GET,
  /** Atomic operations on a peer's registered memory. */
  ATOMICS,
  /** {@link Endpoint#send} transmits a fragment's native body without copying it first. */
  SEND_IN_PLACE,
  /** Asks a {@link PlacingHandler} where a long body goes, and reads it there without a copy. */
  RECEIVE_IN_PLACE,
  /** {@link Endpoint#peek} sees a message as soon as it arrives; without this, it sees none. */
  PEEK,
  /**
   * Takes peers of other hosts on first use: it calls {@link BtlModule#admit} when a stranger turns
   * up.
   */
  LATE_PEERS,
  /**
   * Has a link of its own, so long data may be striped over it and its component's other modules.
   */
  RAIL
}
