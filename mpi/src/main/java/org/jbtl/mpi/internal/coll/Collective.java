package org.jbtl.mpi.internal.coll;

/** The collective operations. Blocking calls use the ordinal as their tag. */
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

  @Override
  public String toString() {
    return label;
  }
}
