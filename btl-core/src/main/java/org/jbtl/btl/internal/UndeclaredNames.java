package org.jbtl.btl.internal;

import java.util.Set;
import org.jbtl.mca.ParameterException;
import org.jspecify.annotations.Nullable;

/**
 * Tells a misspelt parameter of ours from one that is meant for Open MPI, or for a transport that
 * is not installed. Job scripts and parameter files are shared with both.
 */
final class UndeclaredNames {
  /** The first words of Open MPI's parameters, in versions 4 and 5. */
  private static final Set<String> FRAMEWORKS =
      words(
          "accelerator allocator backtrace bml coll common compress crcp crs dl dss errmgr ess"
              + " event fbtl fcoll filem fs grpcomm hook hwloc if initial installdirs io iof mca"
              + " memchecker memcpy memory mpi mpool mtl num odls ompi oob op opal orte osc oshmem"
              + " part patcher plm pmix pml prte pstat ras rcache reachable regx rmaps rml routed"
              + " rtc rte schizo sharedfp shmem smsc snapc sstore state threads timer topo"
              + " vprotocol");

  /** What follows {@code btl_NAME_} in Open MPI's parameters for the names that we share. */
  private static final Set<String> BTL_ENDINGS =
      words(
          "accelerator_eager_limit accelerator_max_send_size accelerator_rdma_limit atomic_flags"
              + " cuda_eager_limit cuda_max_send_size cuda_rdma_limit disable_family endpoint_cache"
              + " exclude flags get_alignment get_limit include links major_version"
              + " min_rdma_pipeline_size minor_version port_min_v4 port_min_v6 port_range_v4"
              + " port_range_v6 progress_thread put_alignment put_limit rcvbuf"
              + " rdma_pipeline_frag_size rdma_pipeline_send_length release_version sndbuf"
              + " use_nagle warn_all_unfound_interfaces warn_component_unused warn_peer_error");

  /** No name of ours is near this long, and comparing costs the product of the lengths. */
  private static final int MAX_COMPARED = 128;

  private static final int SHORT_NAME = 8;

  private final Set<String> declared;
  private final Set<String> components;

  UndeclaredNames(Set<String> declared, Set<String> components) {
    this.declared = declared;
    this.components = components;
  }

  /** Throws unless the name, which nothing here declares, is someone else's. */
  void check(String name, String source) {
    boolean fromMpirun = source.startsWith("OMPI_MCA_");
    String[] words = name.split("_", 3);
    if (FRAMEWORKS.contains(words[0]) && !isFirstWordOfOurs(words[0])) {
      return; // Such as the dozens that mpirun sets for itself.
    }
    boolean ofTransport = words[0].equals("btl") && words.length > 1;
    if (ofTransport ? isOtherTransports(name, words) : FRAMEWORKS.contains(name)) {
      return;
    }
    String compared = name.substring(0, Math.min(name.length(), MAX_COMPARED));
    String nearest = Spelling.nearest(compared, declared);
    boolean near = Spelling.distance(compared, nearest) <= (name.length() > SHORT_NAME ? 2 : 1);
    if (near || !(fromMpirun || FRAMEWORKS.contains(words[0]))) {
      String completed = completion(name);
      throw new ParameterException(
          "there is no parameter "
              + name
              + " (from "
              + source
              + "); did you mean "
              + (near || completed == null ? nearest : completed)
              + "?");
    }
  }

  private boolean isFirstWordOfOurs(String word) {
    String prefix = word + "_";
    for (String name : declared) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private boolean isOtherTransports(String name, String[] words) {
    String nearest = Spelling.nearest(words[1], components);
    int distance =
        Math.min(Spelling.distance(words[1], nearest), Spelling.distance(words[1], "base"));
    if (distance == 0) {
      return words.length == 3 && BTL_ENDINGS.contains(words[2]);
    }
    return distance > 1 && words.length == 3 && completion(name) == null;
  }

  /** Completes a name that lacks its component or its end, such as {@code btl_if_include}. */
  private @Nullable String completion(String name) {
    String ending = name.startsWith("btl_") ? name.substring("btl".length()) : "_" + name;
    for (String candidate : declared) {
      if (candidate.startsWith(name)
          || (candidate.endsWith(ending) && candidate.startsWith("btl_"))) {
        return candidate;
      }
    }
    return null;
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" ", -1));
  }
}
