package io.weft.bench.workload;

import io.weft.bench.measure.CpuMeter.Party;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Metric;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;

/** What a server's process uses while its connections, each with a consumer, do nothing. */
final class Idle {
  static final int CONNECTIONS = 100;

  private Idle() {}

  /** In one long round, since heartbeats are seconds apart. */
  static Figures run(Stage stage, Run run) throws Exception {
    for (int index = 0; index < CONNECTIONS; index++) {
      Session session = stage.connect();
      session.createConsumer(stage.queue(session, index));
    }
    Double percent = run.cpu().during(run.schedule()).get(Party.SERVER);
    if (percent == null) {
      throw new IOException("Cannot read the CPU time of the server's process");
    }
    return Figures.of(Metric.CPU, List.of(percent));
  }
}
