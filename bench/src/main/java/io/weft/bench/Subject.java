package io.weft.bench;

import io.weft.bench.provider.Clients;
import io.weft.bench.provider.MeasuredProvider;
import io.weft.bench.provider.WeftSettings;
import io.weft.bench.report.Label.Role;
import io.weft.bench.workload.Workload;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;

/** A server that the workloads can run against. */
sealed interface Subject {
  String name();

  Role role();

  String settings(Workload workload);

  Cell.Task task(Workload workload, int argument);

  /** One that is started afresh for each workload. */
  record Started(MeasuredProvider provider, WeftSettings weft) implements Subject {
    @Override
    public String name() {
      return provider.toString();
    }

    @Override
    public Role role() {
      return provider.isPeer() ? Role.PEER : Role.WEFT;
    }

    @Override
    public String settings(Workload workload) {
      return provider.settings(workload, weft);
    }

    @Override
    public Cell.Task task(Workload workload, int argument) {
      return (undo, time, folder) -> provider.measure(undo, time, folder, workload, argument, weft);
    }
  }

  /** The user's node. The options of its URL are never shown, since they may hold a password. */
  final class Running implements Subject {
    private final String url;
    private final Endpoint node;

    Running(String url) {
      this.url = url;
      node = ConnectionUrl.parse(url).endpoints().get(0);
    }

    @Override
    public String name() {
      return node.scheme().equals("weft") ? "weft" : "weft-" + node.scheme();
    }

    @Override
    public Role role() {
      return Role.WEFT;
    }

    @Override
    public String settings(Workload workload) {
      return "those of the node at " + node;
    }

    @Override
    public Cell.Task task(Workload workload, int argument) {
      return (undo, time, folder) -> Clients.measureAt(undo, time, url, workload, argument);
    }
  }
}
