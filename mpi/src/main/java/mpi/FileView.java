package mpi;

/** The part of a file that one rank sees; see {@link File#setView}. Immutable. */
public final class FileView {
  private final long disp;
  private final Datatype etype;
  private final Datatype filetype;
  private final String datarep;

  /** Describes a view, without setting it on any file. */
  public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
    this.disp = disp;
    this.etype = etype;
    this.filetype = filetype;
    this.datarep = datarep;
  }

  /** Returns where the view starts, in bytes from the start of the file. */
  public long getDisp() {
    return disp;
  }

  /** Returns the elementary type, which offsets count. */
  public Datatype getEType() {
    return etype;
  }

  /** Returns the type whose copies tile the file. */
  public Datatype getFileType() {
    return filetype;
  }

  /** Returns the name of the data representation. */
  public String getDataRep() {
    return datarep;
  }
}
