package io.weft.bench.provider;

import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.workload.Broadcast;
import io.weft.bench.workload.Stage;
import io.weft.bench.workload.Workload;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/** A publisher's process with the node inside it, which its subscriber reaches by shared memory. */
public final class EmbeddedNode {
  private EmbeddedNode() {}

  public static Outcome measure(Probe probe) throws IOException, InterruptedException {
    String url = probe.serve(EmbeddedNode.class).address();
    return Clients.measure(
        probe, new Server(MeasuredProvider.WEFT_SHM, url), Workload.SUBSCRIBER, 0);
  }

  /** Publishes, and then keeps the node up until the process is ended. */
  public static void main(String[] arguments)
      throws IOException, JMSException, InterruptedException {
    String address = Ports.LOOPBACK + ":" + Ports.free(1).get(0);
    Stage stage =
        new Stage(new WeftConnectionFactory("vm://bench?listen=" + address), Clients.PREFIX);
    Broadcast.publish(stage, () -> System.out.println(Probe.READY + "shm://" + address));
    new CountDownLatch(1).await();
  }
}
