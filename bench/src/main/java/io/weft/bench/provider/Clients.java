package io.weft.bench.provider;

import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.workload.Stage;
import io.weft.bench.workload.Workload;
import io.weft.jms.WeftConnectionFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/** The process that runs a workload, and the ways to start it against a server that it finds. */
public final class Clients {
  static final String PREFIX = "bench";

  /**
   * In place of a URL: Artemis is to run in the clients' process, with its files in this folder.
   */
  private static final String IN_VM = "in-vm:";

  private Clients() {}

  static Outcome measure(
      Probe probe, MeasuredProvider provider, String url, Workload workload, int argument)
      throws IOException, InterruptedException {
    return probe.run(url, Clients.class, provider.name(), workload.name(), "" + argument, PREFIX);
  }

  /** With the server in the clients' process. */
  public static Outcome measureInVm(
      Probe probe, MeasuredProvider provider, Path folder, Workload workload)
      throws IOException, InterruptedException {
    String url = provider == MeasuredProvider.ARTEMIS ? IN_VM + folder : "vm://bench";
    return measure(probe, provider, url, workload, 0);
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
    String[] arguments = {MeasuredProvider.WEFT_TCP.name(), workload.name(), "" + argument, prefix};
    Outcome outcome = new Probe(undo, schedule).run(url, Clients.class, arguments);
    drained.set(outcome.status() == Outcome.Status.MEASURED);
    return outcome;
  }

  /** Takes a provider, a workload, its argument and the prefix of its destinations. */
  public static void main(String[] arguments) throws IOException {
    MeasuredProvider provider = MeasuredProvider.valueOf(arguments[0]);
    Workload workload = Workload.valueOf(arguments[1]);
    Probe.answer(
        (address, schedule) -> {
          String url =
              address.startsWith(IN_VM)
                  ? ArtemisServer.startInVm(workload, Path.of(address.substring(IN_VM.length())))
                  : address;
          Stage stage = new Stage(provider.factory(url), arguments[3]);
          Figures figures = workload.run(stage, schedule, Integer.parseInt(arguments[2]));
          // Not after a failure, when closing could hang and hide the cause.
          stage.close();
          return figures;
        });
  }
}
