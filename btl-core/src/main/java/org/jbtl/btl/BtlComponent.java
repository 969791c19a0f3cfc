package org.jbtl.btl;

import java.util.List;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/**
 * A kind of transport, found through {@link java.util.ServiceLoader}. Every rank constructs every
 * component at start-up, so a constructor only declares parameters: it loads no library and touches
 * no device. Implementations are stateless or thread-safe.
 */
public interface BtlComponent {
  /** Returns the parameters that every component has; they also give this one its name. */
  CommonParameters common();

  /** Returns the name that selects this component in the {@code btl} parameter. */
  default String name() {
    return common().component();
  }

  /** Returns other names that select it. */
  default List<String> aliases() {
    return List.of();
  }

  /** Returns one line on what it is for. */
  String description();

  /** Returns the parameters that it has beyond the common ones. */
  default List<Parameter<?>> parameters() {
    return List.of();
  }

  /**
   * Tries for real whether the component can run on this host, outside any job, and leaves nothing
   * open. Only {@code jbtl info} and tests call this, so it may be thorough.
   *
   * @return lines for a user on the devices and mechanisms that were found
   * @throws UnavailableException with the reason and the remedy
   */
  List<String> probe(Parameters parameters) throws UnavailableException;

  /**
   * Opens one module for each device, best first. A rank's n-th module connects to its peers' n-th.
   * This must not wait for other ranks, and leaves nothing open if it throws.
   *
   * @throws UnavailableException with the reason and the remedy, quickly if there is no device
   */
  List<BtlModule> open(Job job) throws UnavailableException;

  /**
   * Returns whether {@link #open} may be called again in a job, for modules that other threads
   * drive side by side with the first. By default all threads share those.
   */
  default boolean isReopenable() {
    return false;
  }
}
