package io.weft.cli.doctor;

import io.weft.cli.doctor.TimeLimit.StepException;
import io.weft.client.ClientException;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.rdma.Checkup;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.link.LinkFacts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Examines the path to a node: connects, runs the {@link PathChecks} and perftest, and prints the
 * figures. If RDMA does not connect it goes on over TCP, which tells a fault of the fabric from one
 * of the node or the login.
 */
public final class PathDoctor {
  private final HostInventory host = HostInventory.THIS;
  private final ConnectionUrl url;
  private final DoctorReport report;
  private final Times times;
  private final String searchPath;
  private final boolean wantsPerftest;

  /** Perftest's programs are looked for in the folders of {@code searchPath}. */
  public PathDoctor(
      ConnectionUrl url,
      DoctorReport report,
      Times times,
      String searchPath,
      boolean wantsPerftest) {
    this.url = url;
    this.report = report;
    this.times = times;
    this.searchPath = searchPath;
    this.wantsPerftest = wantsPerftest;
  }

  /** The URL's nodes and options, without the value of any secret. */
  public static List<String> describe(ConnectionUrl url) {
    List<String> lines = new ArrayList<>();
    url.endpoints().forEach(each -> lines.add(each.toString()));
    for (Setting<?> each : ClientSettings.ALL) {
      if (url.settings().isGiven(each)) {
        String value =
            each.isSecret() ? "(not shown)" : Printable.quote("" + url.settings().get(each));
        lines.add(each.name() + " = " + value);
      }
    }
    return lines;
  }

  /** Reports every fault of the path as a finding, and throws only if it cannot report. */
  public void run() throws IOException, InterruptedException {
    try {
      report.addAll(TimeLimit.run(times.limitMillis(), Checkup::inspect));
    } catch (StepException e) {
      report.add(Finding.failed("this host", e.reason(), "See whether ibv_devinfo works."));
    }
    ProbeConnection node = connect();
    if (node == null) {
      return;
    }
    LinkFacts link;
    List<Measurement> measurements;
    try {
      link = TimeLimit.run(times.limitMillis(), node::linkFacts).orElse(null);
      measurements = link == null ? check(node, null) : checkOverRdma(node, link);
    } catch (StepException e) {
      report.add(Finding.failed("link", e.reason(), PathFindings.TRANSFER_REMEDY));
      return;
    } finally {
      close(node);
    }
    if (!measurements.isEmpty()) {
      printFigures(measurements, link);
    }
  }

  private @Nullable ProbeConnection connect() throws IOException {
    StepException overRdma;
    try {
      return connect("rdma");
    } catch (StepException e) {
      overRdma = e;
    }
    // A second wrong login would only count against the user.
    if (overRdma.getCause() instanceof ClientException refusal
        && refusal.code() == ErrorCode.FORBIDDEN) {
      report.add(Finding.failed("node", overRdma.reason(), PathFindings.NO_NODE_REMEDY));
      return null;
    }
    report.add(Finding.failed("RDMA to the node", overRdma.reason(), PathFindings.NO_RDMA_REMEDY));
    try {
      return connect("tcp");
    } catch (StepException e) {
      report.add(Finding.failed("node", e.reason(), PathFindings.NO_NODE_REMEDY));
      return null;
    }
  }

  private ProbeConnection connect(String scheme) throws IOException, StepException {
    // connectTimeout bounds the hello and then the transport, at each node. It gives better errors.
    long ownLimit = 2 * url.settings().get(ClientSettings.CONNECT_TIMEOUT) * url.endpoints().size();
    ProbeConnection node =
        TimeLimit.run(ownLimit + times.limitMillis(), () -> ProbeConnection.open(url, scheme));
    report.add(Finding.ok("node", "connected to " + node));
    return node;
  }

  private List<Measurement> checkOverRdma(ProbeConnection node, LinkFacts link)
      throws IOException, StepException {
    report.add(PathFindings.link(link));
    if (link.trafficClass() < 0) {
      report.skip("traffic class", "the device does not tell");
    } else {
      report.add(PathFindings.trafficClass(link.trafficClass()));
    }
    Map<String, Long> before = counters(link);
    List<Measurement> measurements = check(node, link);
    Map<String, Long> changes = counters(link);
    changes.replaceAll((name, value) -> value - before.getOrDefault(name, 0L));
    changes.values().removeIf(change -> change == 0);
    report.appendCounters("How the port's counters changed, by all its users' traffic", changes);
    return measurements;
  }

  /** A driver may ask the card's firmware for these, which can hang. */
  private Map<String, Long> counters(LinkFacts link) throws StepException {
    return TimeLimit.run(times.limitMillis(), () -> host.counters(link.device(), link.port()));
  }

  private List<Measurement> check(ProbeConnection node, @Nullable LinkFacts link)
      throws IOException {
    return new PathChecks(node, link, report, times).run();
  }

  private void close(ProbeConnection node) throws IOException {
    try {
      TimeLimit.perform(times.limitMillis(), node::close);
    } catch (StepException e) {
      if (!report.hasFailure()) {
        report.add(Finding.failed("closing", e.reason(), PathFindings.TRANSFER_REMEDY));
      }
    }
  }

  private void printFigures(List<Measurement> measurements, @Nullable LinkFacts link)
      throws IOException, InterruptedException {
    if (link == null) {
      report.sayParagraph(List.of("These figures are of TCP, and not of RDMA."));
      report.sayParagraph(FigureTable.of(measurements, List.of()));
      return;
    }
    Perftest perftest = new Perftest(host, link, searchPath, times.limitMillis());
    List<Perftest.Result> results = new ArrayList<>();
    boolean hasCompared = compare(perftest, results);
    report.sayParagraph(FigureTable.of(measurements, results));
    if (host.isSoftware(link.device())) {
      report.say(
          link.device() + " is a device in software, so these figures say nothing of cards.");
    }
    if (!hasCompared) {
      report.sayParagraph(
          List.of(
              "For perftest's figures, run these lines on the node's host, and then this command with --perftest.",
              "They listen on port 18515. If that host has several RDMA addresses, choose %s with -d DEVICE and -x GID_INDEX."
                  .formatted(link.peer().getHostAddress())));
      report.sayParagraph(perftest.serverCommands());
    }
  }

  /** Returns whether it has got all of perftest's results. */
  private boolean compare(Perftest perftest, List<Perftest.Result> results)
      throws IOException, InterruptedException {
    if (!perftest.isInstalled()) {
      report.skip("perftest", "it is not installed here (on Debian: apt-get install perftest)");
      return false;
    }
    if (!wantsPerftest) {
      report.skip("perftest", "it needs servers on the node's host; see below");
      return false;
    }
    try {
      perftest.run(results::add);
    } catch (IOException e) {
      report.add(
          Finding.warning(
              "perftest",
              Printable.reason(e),
              "Stop its servers, and start them again as below. Both hosts need the same version, and port 18515 must be open."));
      return false;
    }
    report.add(Finding.ok("perftest", "it has measured the same path"));
    return true;
  }
}
