package io.weft.bench.provider;

import io.weft.bench.measure.JvmFlags;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.workload.Workload;
import io.weft.cli.Main;
import io.weft.cli.NodeProcess;
import io.weft.cli.process.ChildJvm;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What is compared. */
public enum MeasuredProvider {
  WEFT_SHM,
  WEFT_TCP,
  ARTEMIS,
  CLASSIC;

  public boolean isPeer() {
    return this == ARTEMIS || this == CLASSIC;
  }

  public String scheme() {
    return this == WEFT_SHM ? "shm" : "tcp";
  }

  /** How it is set up for a workload, in words. */
  public String settings(Workload workload, WeftSettings weft) {
    return switch (this) {
      case WEFT_SHM, WEFT_TCP -> weft.toString();
      case ARTEMIS -> ArtemisServer.tuning(workload).toString();
      case CLASSIC -> ClassicServer.tuning(workload).toString();
    };
  }

  /** Starts a server with its files in a folder, and runs a workload against it. */
  public Outcome measure(
      Undo undo, Schedule schedule, Path folder, Workload workload, int argument, WeftSettings weft)
      throws IOException, InterruptedException {
    Probe probe = new Probe(undo, schedule);
    if (isPeer()) {
      Class<?> server = this == ARTEMIS ? ArtemisServer.class : ClassicServer.class;
      Probe.Served broker = probe.serve(server, workload.name(), folder.toString());
      return Clients.measure(
          probe, new Server(this, broker.address(), broker.pid()), workload, argument);
    }
    List<String> command = new ArrayList<>(List.of("node", "--port=0"));
    if (workload == Workload.PERSISTENT || workload == Workload.REPLICATED) {
      command.add("--data=" + folder);
    } else {
      command.add("--in-memory");
    }
    command.addAll(weft.nodeFlags());
    ChildJvm node =
        undo.add(
            ChildJvm.start(
                "node", JvmFlags.of(schedule), Main.class, command.toArray(String[]::new)));
    String url = weft.addTo(NodeProcess.awaitUrl(node, scheme()));
    return Clients.measure(probe, new Server(this, url, node.pid()), workload, argument);
  }

  ConnectionFactory factory(String url) {
    return switch (this) {
      case WEFT_SHM, WEFT_TCP -> new WeftConnectionFactory(url);
      case ARTEMIS -> ArtemisServer.factory(url);
      case CLASSIC -> ClassicServer.factory(url);
    };
  }

  /** As it is written on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
