package io.weft.bench.provider;

import io.weft.bench.measure.CpuMeter;
import io.weft.bench.measure.CpuMeter.Party;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.workload.Coordination;
import io.weft.bench.workload.Run;
import io.weft.bench.workload.Stage;
import io.weft.bench.workload.Workload;
import io.weft.cli.process.ChildJvm;
import jakarta.jms.ConnectionFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/**
 * A process that runs one side of a workload, or both: how it is started, and what it then does.
 */
public final class ClientProcess {
  /**
   * In place of a URL: Artemis is to run in the clients' process, with its files in this folder.
   */
  static final String IN_VM = "in-vm:";

  /** Which of a workload's clients a process holds. */
  enum Side {
    SENDERS,
    RECEIVERS,
    /** All of them. */
    CLIENTS
  }

  private final Server server;
  private final Workload workload;
  private final int argument;
  private final String prefix;
  private final Path sharedFile;

  /** The names of the workload's destinations start with the prefix. */
  ClientProcess(Server server, Workload workload, int argument, String prefix, Path sharedFile) {
    this.server = server;
    this.workload = workload;
    this.argument = argument;
    this.prefix = prefix;
    this.sharedFile = sharedFile;
  }

  Workload workload() {
    return workload;
  }

  /** The senders are told the receivers' process, to read its CPU time. */
  ChildJvm start(Probe probe, Side side, long receiversPid) throws IOException {
    return probe.start(
        side.name().toLowerCase(Locale.ROOT) + "' process",
        server.url(),
        ClientProcess.class,
        server.provider().name(),
        Long.toString(server.pid()),
        workload.name(),
        Integer.toString(argument),
        prefix,
        sharedFile.toString(),
        side.name(),
        Long.toString(receiversPid));
  }

  /** Takes what {@link #start} gives. */
  public static void main(String[] arguments) throws IOException {
    Probe.answer(
        (address, schedule) ->
            new ClientProcess(
                    new Server(
                        MeasuredProvider.valueOf(arguments[0]),
                        address,
                        Long.parseLong(arguments[1])),
                    Workload.valueOf(arguments[2]),
                    Integer.parseInt(arguments[3]),
                    arguments[4],
                    Path.of(arguments[5]))
                .run(schedule, Side.valueOf(arguments[6]), Long.parseLong(arguments[7])));
  }

  private Figures run(Schedule schedule, Side side, long receiversPid) throws Exception {
    ConnectionFactory factory = server.provider().factory(url());
    Stage senders = new Stage(factory, prefix);
    Stage receivers = new Stage(factory, prefix);
    Run run = new Run(schedule, argument, new Coordination(sharedFile), meter(side, receiversPid));
    Figures figures =
        switch (side) {
          case SENDERS -> workload.drive(senders, run);
          case RECEIVERS -> workload.receive(receivers, run);
          case CLIENTS -> workload.runBothSides(senders, receivers, run);
        };
    // Not after a failure, when closing could hang and hide the cause.
    senders.close();
    receivers.close();
    return figures;
  }

  private String url() throws Exception {
    String address = server.url();
    return address.startsWith(IN_VM)
        ? ArtemisServer.startInVm(workload, Path.of(address.substring(IN_VM.length())))
        : address;
  }

  private CpuMeter meter(Side side, long receiversPid) {
    Map<Party, Long> pids = new EnumMap<>(Party.class);
    if (server.pid() != Server.NO_PROCESS) {
      pids.put(Party.SERVER, server.pid());
    }
    if (side == Side.SENDERS) {
      pids.put(Party.SENDERS, ProcessHandle.current().pid());
      pids.put(Party.RECEIVERS, receiversPid);
    }
    return new CpuMeter(pids);
  }
}
