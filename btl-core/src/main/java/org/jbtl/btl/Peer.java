package org.jbtl.btl;

/**
 * One process of a job.
 *
 * @param rank its rank, from 0
 * @param host the name of its host
 * @param pid its process id on that host
 * @param local whether it is on this process's host
 * @param visible whether {@code /proc/PID} here is that process: same host, user and pid namespace
 */
public record Peer(int rank, String host, long pid, boolean local, boolean visible) {
  @Override
  public String toString() {
    return "rank " + rank + " on " + host;
  }
}
