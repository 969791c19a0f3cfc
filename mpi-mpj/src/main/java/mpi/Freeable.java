package mpi;

/** An object that can be released before it is collected. */
public interface Freeable {
  /** Releases it. */
  void free();
}
