package org.jbtl.btl.tcp.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jbtl.btl.BtlComponent;
import org.jbtl.btl.BtlModule;
import org.jbtl.btl.CommonParameters;
import org.jbtl.btl.Job;
import org.jbtl.btl.Peer;
import org.jbtl.btl.UnavailableException;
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
    boolean neighbours = false;
    boolean remote = false;
    for (Peer peer : job.peers()) {
      neighbours |= peer.local() && peer.rank() != job.self().rank();
      remote |= !peer.local();
    }
    List<Nic> selected =
        new NicSelector(job.parameters()).select(Nic.ofThisHost(), neighbours, remote);
    Listeners listeners = new Listeners(selected, job.parameters());
    boolean opened = false;
    try {
      List<BtlModule> modules = List.of(new TcpModule(job, listeners));
      opened = true;
      return modules;
    } catch (IOException e) {
      throw new UnavailableException("cannot watch sockets: " + e.getMessage());
    } finally {
      if (!opened) {
        listeners.close();
      }
    }
  }
}
