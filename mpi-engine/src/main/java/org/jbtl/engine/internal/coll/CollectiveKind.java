package org.jbtl.engine.internal.coll;

/** The collective operations. */
public enum CollectiveKind {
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
  CONSTRUCT("creation of a communicator"),
  DISCONNECT("disconnect"),
  CONNECT("accept or connect"),
  SPAWN("spawn"),
  BCAST_OBJECT("bcast of an object"),
  GATHER_OBJECTS("gather of objects"),
  SCATTER_OBJECTS("scatter of objects"),
  ALL_GATHER_OBJECTS("allGather of objects"),
  ALL_TO_ALL_OBJECTS("allToAll of objects"),
  REDUCE_OBJECTS("reduce of objects"),
  ALL_REDUCE_OBJECTS("allReduce of objects"),
  FINALIZE("Finalize"),
  WINDOW_CREATE("creation of a window"),
  WINDOW_FENCE("fence"),
  WINDOW_FREE("free of a window"),
  FILE_OPEN("opening of a file"),
  FILE_CLOSE("close of a file"),
  FILE_RESIZE("change of a file's size"),
  FILE_VIEW("setView of a file"),
  FILE_SEEK("seekShared of a file"),
  FILE_ATOMICITY("setAtomicity of a file"),
  FILE_SYNC("sync of a file"),
  FILE_ACCESS("collective access to a file");

  private final String label;

  CollectiveKind(String label) {
    this.label = label;
  }

  /** Returns what a call's signature starts from. */
  @SuppressWarnings("EnumOrdinal") // all ranks run the same release
  int code() {
    return ordinal();
  }

  @Override
  public String toString() {
    return label;
  }
}
