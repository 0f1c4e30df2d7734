package io.weft.bench;

import io.weft.bench.floor.AeronIpc;
import io.weft.bench.floor.BareRing;
import io.weft.bench.floor.DiskSync;
import io.weft.bench.floor.Perftest;
import io.weft.bench.floor.TcpPingPong;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.provider.Clients;
import io.weft.bench.provider.EmbeddedNode;
import io.weft.bench.provider.MeasuredProvider;
import io.weft.bench.report.Label;
import io.weft.bench.report.Label.Role;
import io.weft.bench.workload.Workload;
import io.weft.core.settings.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Works out the cells of a run from its options, in the order in which they are measured. */
final class Plan {
  private static final String BARE_RING = "bare-ring";

  private final List<Cell> cells = new ArrayList<>();
  private final Options options;

  private Plan(Options options) {
    this.options = options;
  }

  static List<Cell> of(Options options) {
    Plan plan = new Plan(options);
    options.workloads().forEach(plan::add);
    return plan.cells;
  }

  private void add(Choice choice) {
    switch (choice) {
      case ROUND_TRIP -> roundTrip();
      case STREAM -> compareWithRing("queue stream", Workload.STREAM, BareRing.Mode.STREAM);
      case COMPETING ->
          compareWithRing(
              "queue stream to four consumers", Workload.COMPETING, BareRing.Mode.STREAM);
      case TOPIC ->
          compare("topic, messages published and received by all four", Workload.TOPIC, 0);
      case LARGE -> compareWithRing("1 MiB messages", Workload.LARGE, BareRing.Mode.LARGE);
      case PERSISTENT -> persistent();
      case LATENCY ->
          compare(
              String.format(Locale.ROOT, "one way at %,d messages/s", options.rate()),
              Workload.LATENCY,
              options.rate());
      case EMBEDDED -> embedded();
      case VM -> {
        inVm("in one JVM, queue round trip", Workload.ROUND_TRIP);
        inVm("in one JVM, queue stream", Workload.STREAM);
      }
      case IDLE ->
          options
              .weftProviders()
              .forEach(each -> serve("idle node, 100 connections", each, Workload.IDLE, 0));
      case SCALE -> {
        scale("connections", Workload.CONNECTIONS, 10, 100, 1_000);
        scale("destinations", Workload.DESTINATIONS, 1_000, 10_000);
        scale("selectors on a queue with a backlog", Workload.SELECTORS, 10, 100);
      }
      case REPLICATED -> cells.addAll(ReplicaPlan.rates(options));
      case FAILOVER -> cells.addAll(ReplicaPlan.failovers(options));
      case PARTITIONS -> cells.addAll(PartitionPlan.throttled(options, false));
      case REPLICATED_PARTITIONS -> cells.addAll(PartitionPlan.throttled(options, true));
      case PARTITION_COMMITS -> cells.addAll(PartitionPlan.unthrottledCommits(options, false));
      case REPLICATED_PARTITION_COMMITS ->
          cells.addAll(PartitionPlan.unthrottledCommits(options, true));
    }
  }

  private void roundTrip() {
    String row = "queue round trip";
    compareWithRing(row, Workload.ROUND_TRIP, BareRing.Mode.ROUND_TRIP);
    Endpoint node = options.node();
    if (node == null) {
      floor(row, "aeron-ipc", "spinning", (undo, time, folder) -> AeronIpc.roundTrip(undo, time));
      floor(
          row,
          "bare-tcp",
          "blocking",
          (undo, time, folder) -> TcpPingPong.measure(new Probe(undo, time)));
    } else if (node.scheme().equals("rdma")) {
      for (Perftest test : Perftest.values()) {
        String command = test.command(node.host()) + " " + node.host();
        floor(
            row,
            test.toString(),
            command,
            (undo, time, folder) -> {
              System.err.println(command);
              return test.measure(undo, folder, node.host());
            });
      }
    }
  }

  private void persistent() {
    String row = "persistent 1 KiB, 16 producers";
    compare(row, Workload.PERSISTENT, 0);
    if (options.knowsTheDisk()) {
      floor(
          row,
          "disk syncs x 16",
          "16 KiB writes to a preallocated file, each with a data sync",
          (undo, time, folder) ->
              Outcome.measured(
                  DiskSync.measure(
                      folder, time, Workload.PERSISTENT_PRODUCERS, Workload.PERSISTENT_SIZE)));
    }
  }

  private void embedded() {
    String row = "embedded node, topic to another process";
    if (!options.weftProviders().isEmpty()) {
      cells.add(
          new Cell(
              label(row, "weft-shm", Role.WEFT, "defaults"),
              (undo, time, folder) -> EmbeddedNode.measure(new Probe(undo, time))));
      floor(row, "aeron-ipc", "spinning", (undo, time, folder) -> AeronIpc.stream(undo, time));
    }
  }

  private void inVm(String row, Workload workload) {
    if (!options.weftProviders().isEmpty()) {
      inVm(label(row, "weft-vm", Role.WEFT, "defaults"), MeasuredProvider.WEFT_SHM, workload);
    }
    if (options.providers().contains(MeasuredProvider.ARTEMIS)) {
      String settings =
          "the in-VM acceptor in place of "
              + MeasuredProvider.ARTEMIS.settings(workload, options.weftSettings());
      inVm(label(row, "artemis-vm", Role.PEER, settings), MeasuredProvider.ARTEMIS, workload);
    }
  }

  private void inVm(Label label, MeasuredProvider provider, Workload workload) {
    cells.add(
        new Cell(
            label,
            (undo, time, folder) ->
                Clients.measureInVm(new Probe(undo, time), provider, folder, workload)));
  }

  private void scale(String row, Workload workload, int... steps) {
    for (Subject subject : subjects(options.weftProviders())) {
      String previous = null;
      for (int step : steps) {
        String name = String.format(Locale.ROOT, "%s, %,d", subject.name(), step);
        Schedule schedule = options.schedule(Role.WEFT);
        Label label =
            new Label(row, name, Role.WEFT, previous, subject.settings(workload), schedule);
        cells.add(new Cell(label, subject.task(workload, step)));
        previous = name;
      }
    }
  }

  private void compare(String row, Workload workload, int argument) {
    subjects(options.providers()).forEach(subject -> add(row, subject, workload, argument, null));
  }

  /** The ring says nothing about a node that may be on another host. */
  private void compareWithRing(String row, Workload workload, BareRing.Mode mode) {
    subjects(options.providers()).forEach(subject -> add(row, subject, workload, 0, BARE_RING));
    if (options.url() == null) {
      floor(
          row,
          BARE_RING,
          mode.settings(),
          (undo, time, folder) -> BareRing.measure(new Probe(undo, time), mode));
    }
  }

  private void serve(String row, MeasuredProvider provider, Workload workload, int argument) {
    add(row, started(provider), workload, argument, null);
  }

  private void add(
      String row, Subject subject, Workload workload, int argument, @Nullable String baseline) {
    Role role = subject.role();
    Label label =
        new Label(
            row,
            subject.name(),
            role,
            baseline,
            subject.settings(workload),
            options.schedule(role));
    cells.add(new Cell(label, subject.task(workload, argument)));
  }

  private List<Subject> subjects(List<MeasuredProvider> providers) {
    String url = options.url();
    return url == null
        ? providers.stream().map(this::started).toList()
        : List.of(new Subject.Running(url));
  }

  private Subject started(MeasuredProvider provider) {
    return new Subject.Started(provider, options.weftSettings());
  }

  private void floor(String row, String name, String settings, Cell.Task task) {
    if (options.floors()) {
      cells.add(new Cell(label(row, name, Role.FLOOR, settings), task));
    }
  }

  private Label label(String row, String subject, Role role, String settings) {
    return new Label(row, subject, role, null, settings, options.schedule(role));
  }
}
