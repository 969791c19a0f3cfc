package org.jbtl.mpi.internal.coll;

/** The collective operations. */
public enum Collective {
  BARRIER("barrier"),
  BCAST("bcast"),
  GATHER("gather"),
  SCATTER("scatter"),
  ALL_GATHER("allGather"),
  ALL_TO_ALL("allToAll"),
  REDUCE("reduce"),
  ALL_REDUCE("allReduce"),
  REDUCE_SCATTER("reduceScatter"),
  SCAN("scan"),
  NEIGHBOR("neighbor exchange"),
  REDUCE_LOCAL("reduceLocal"),
  CONSTRUCT("creation of a communicator");

  private final String label;

  Collective(String label) {
    this.label = label;
  }

  /** Returns the tag of the blocking form's messages. */
  @SuppressWarnings("EnumOrdinal") // all ranks run the same release
  int tag() {
    return ordinal();
  }

  @Override
  public String toString() {
    return label;
  }
}
