package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.UnavailableException;
import org.jbtl.btl.internal.Log;
import org.jbtl.btl.internal.Registry;
import org.jbtl.mca.Parameter;
import org.jbtl.mca.Parameters;

/** The transport over TCP sockets, which any cluster has. */
public final class TcpComponent implements BtlComponent {
  @Override
  public CommonParameters common() {
    return TcpParameters.COMMON;
  }

  @Override
  public String description() {
    return "TCP sockets, on any network";
  }

  @Override
  public boolean isReopenable() {
    return true;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return TcpParameters.ALL;
  }

  @Override
  public List<String> probe(Parameters parameters) throws UnavailableException {
    List<Nic> selected = new NicSelector(parameters).select(Nic.ofThisHost(), true, true);
    try (Listeners listeners = new Listeners(selected, parameters)) {
      List<String> lines = new ArrayList<>();
      for (Route route : listeners.routes()) {
        lines.add(route.nic().toString());
      }
      return lines;
    }
  }

  @Override
  public List<BtlModule> open(Job job) throws UnavailableException {
    int neighbours = job.neighbours().size();
    boolean remote = neighbours < job.peers().size();
    NicSelector selector = new NicSelector(job.parameters());
    List<Nic> selected = selector.select(Nic.ofThisHost(), neighbours > 1, remote);
    List<BtlModule> modules = new ArrayList<>(List.of(open(job, selected, false)));
    for (List<Nic> rail : remote ? selector.furtherRails(selected) : List.<List<Nic>>of()) {
      try {
        if (modules.size() < job.parameters().get(Registry.MAX_RAILS)
            && Listeners.haveRoomFor(2 * neighbours, job.parameters())) {
          modules.add(open(job, rail, true));
        }
      } catch (UnavailableException e) {
        Log.warn("tcp does not stripe over " + rail + ": " + e.getMessage());
      }
    }
    return modules;
  }

  private static BtlModule open(Job job, List<Nic> nics, boolean rail) throws UnavailableException {
    Listeners listeners = new Listeners(nics, job.parameters());
    boolean opened = false;
    try {
      BtlModule module = new TcpModule(job, listeners, rail);
      opened = true;
      return module;
    } catch (IOException e) {
      throw new UnavailableException("cannot watch sockets: " + e.getMessage());
    } finally {
      if (!opened) {
        listeners.close();
      }
    }
  }
}
