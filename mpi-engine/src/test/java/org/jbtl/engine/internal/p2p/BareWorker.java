package org.jbtl.engine.internal.p2p;

import org.jbtl.bootstrap.Bootstrap;
import org.jbtl.btl.Btl;
import org.jbtl.engine.SendMode;
import org.jbtl.engine.internal.Operation;
import org.jbtl.engine.internal.Worker;
import org.jbtl.engine.internal.Workers;
import org.jbtl.engine.internal.datatype.TypeMap;
import org.jbtl.mca.Parameters;

/** A rank's first worker, entered, with a channel to all ranks. */
final class BareWorker implements AutoCloseable {
  final Btl btl;
  final Worker worker;
  final Channel channel;
  private final Workers workers;

  BareWorker(Bootstrap bootstrap, Parameters parameters) {
    btl = Btl.open(bootstrap, parameters);
    workers = new Workers(btl, false);
    worker = workers.first();
    worker.enter();
    channel = new Channel(worker, 0, btl.rank(), workers.peers().members());
  }

  Operation send(int length, int destination) {
    return PointToPoint.send(
        channel, SendMode.STANDARD, new byte[length], 0, length, TypeMap.BYTES, destination, 0);
  }

  void receive(int length, int source) {
    worker.await(
        PointToPoint.receive(channel, new byte[length], 0, length, TypeMap.BYTES, source, 0));
  }

  @Override
  public void close() {
    worker.leave();
    workers.close();
  }
}
