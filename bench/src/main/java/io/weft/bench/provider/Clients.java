package io.weft.bench.provider;

import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.provider.ClientProcess.Side;
import io.weft.bench.workload.Stage;
import io.weft.bench.workload.Workload;
import io.weft.cli.process.ChildJvm;
import io.weft.core.settings.ConnectionUrl;
import io.weft.jms.WeftConnectionFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs a workload against a server, with its senders in one process and its receivers in another.
 */
public final class Clients {
  static final String PREFIX = "bench";

  private Clients() {}

  static Outcome measure(Probe probe, Server server, Workload workload, int argument)
      throws IOException, InterruptedException {
    return inTwoProcesses(
        probe, new ClientProcess(server, workload, argument, PREFIX, probe.newSharedFile()));
  }

  /** With the server, the senders and the receivers in one process. */
  public static Outcome measureInVm(
      Probe probe, MeasuredProvider provider, Path folder, Workload workload)
      throws IOException, InterruptedException {
    String url = provider == MeasuredProvider.ARTEMIS ? ClientProcess.IN_VM + folder : "vm://bench";
    Server server = new Server(provider, url);
    return inOneProcess(
        probe, new ClientProcess(server, workload, 0, PREFIX, probe.newSharedFile()));
  }

  /** Against someone's node: under names of its own, which are emptied if the run is cut short. */
  public static Outcome measureAt(
      Undo undo, Schedule schedule, String url, Workload workload, int argument)
      throws IOException, InterruptedException {
    String prefix = PREFIX + "." + UUID.randomUUID();
    AtomicBoolean drained = new AtomicBoolean();
    undo.add(
        () -> {
          if (!drained.get()) {
            try (Stage stage = new Stage(new WeftConnectionFactory(url), prefix)) {
              stage.sweep(workload.queues(argument));
            }
          }
        });
    Probe probe = new Probe(undo, schedule);
    Server server = new Server(MeasuredProvider.WEFT_TCP, url);
    ClientProcess clients =
        new ClientProcess(server, workload, argument, prefix, probe.newSharedFile());
    boolean embedded = ConnectionUrl.parse(url).endpoints().get(0).isEmbedded();
    Outcome outcome = embedded ? inOneProcess(probe, clients) : inTwoProcesses(probe, clients);
    drained.set(outcome.status() == Outcome.Status.MEASURED);
    return outcome;
  }

  private static Outcome inOneProcess(Probe probe, ClientProcess clients)
      throws IOException, InterruptedException {
    return probe.outcomeOf(clients.start(probe, Side.CLIENTS, Server.NO_PROCESS));
  }

  private static Outcome inTwoProcesses(Probe probe, ClientProcess clients)
      throws IOException, InterruptedException {
    if (!clients.workload().hasTwoSides()) {
      return inOneProcess(probe, clients);
    }
    ChildJvm receivers = clients.start(probe, Side.RECEIVERS, Server.NO_PROCESS);
    return probe.outcomeOf(receivers, clients.start(probe, Side.SENDERS, receivers.pid()));
  }
}
