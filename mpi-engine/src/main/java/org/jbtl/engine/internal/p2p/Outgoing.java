package org.jbtl.engine.internal.p2p;

/** Something that has messages for a peer, and waits in its lane while the transport is full. */
interface Outgoing {
  /** Sends what it can, and returns whether it has nothing more to send for now. */
  boolean push();
}
