package io.weft.cli;

import io.weft.cli.doctor.DoctorReport;
import io.weft.cli.doctor.HostInventory;
import io.weft.cli.doctor.PathDoctor;
import io.weft.cli.doctor.Times;
import io.weft.cli.process.Console;
import io.weft.core.settings.ConnectionUrl;
import io.weft.fallback.shm.ShmCheckup;
import io.weft.rdma.Checkup;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.Checkup.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * Checks this host with a {@link ShmCheckup} and a {@link Checkup}, or the path to a node with a
 * {@link PathDoctor}.
 */
@Command(
    name = "doctor",
    description = {
      "Says whether RDMA and shared memory work here, and what to do if not.",
      "With --url, checks and measures RDMA between this host and a running node.",
      "The exit status is 1 if RDMA does not work."
    },
    modelTransformer = DoctorCommand.UrlOnRequest.class)
final class DoctorCommand implements Callable<Integer> {
  private static final String URL = "--url";
  private static final List<String> NEED_URL =
      List.of("--user", "--password-file", "--perftest", "--duration", "--timeout");

  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private NodeOptions node = new NodeOptions();

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Writes a report for a bug. Default with --url: weft-doctor-TIME.txt.")
  private @Nullable Path reportFile;

  @Option(
      names = "--perftest",
      description = "Also runs perftest's clients. A run without it says how to start the servers.")
  private boolean perftest;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = Converters.Millis.class,
      defaultValue = "1s",
      description = "How long each figure is measured for. Default: ${DEFAULT-VALUE}.")
  private long figureMillis;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Converters.Millis.class,
      defaultValue = "20s",
      description = "How long each step may take besides. Default: ${DEFAULT-VALUE}.")
  private long limitMillis;

  /** Unlike other commands, this one reaches a node only when asked to, even if WEFT_URL is set. */
  static final class UrlOnRequest implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      OptionSpec usual = command.findOption(URL);
      return command
          .remove(usual)
          .addOption(
              usual.toBuilder()
                  .arity("0..1")
                  .description("Checks the path to this node. Without a value: WEFT_URL.")
                  .build());
    }
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    ConnectionUrl url = target();
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Path file = reportFile;
    if (file == null && url != null) {
      file = Path.of("weft-doctor-" + now.toString().replaceAll("[-:]", "") + ".txt");
    }
    Console console = Main.console(spec);
    try (DoctorReport report = DoctorReport.open(console, file)) {
      report.recordSection(
          "weft doctor", List.of(new Main.Version().getVersion()[0], now.toString()));
      report.recordSection("This host", HostInventory.THIS.describeWithin(limitMillis));
      if (url == null) {
        checkHost(report);
      } else {
        checkPath(report, url, console);
      }
      report.recordSection("Loaded libraries of rdma-core", HostInventory.THIS.loadedLibraries());
      if (file != null) {
        console.println("The report is in " + file + ". It has addresses, but no password.");
      }
      return report.hasFailure() ? 1 : 0;
    }
  }

  /** The node to reach, or null if only this host is to be checked. */
  private @Nullable ConnectionUrl target() throws IOException {
    if (!isGiven(URL)) {
      NEED_URL.forEach(option -> require(!isGiven(option), option + " needs " + URL));
      return null;
    }
    require(limitMillis > 0, "--timeout cannot be 0");
    OptionSpec urlOption = spec.findOption(URL);
    if ("".equals(urlOption.getValue())) {
      // Picocli sets a missing value as an empty one.
      urlOption.setValue(null);
    }
    ConnectionUrl url = node.target();
    require(!url.endpoints().get(0).isEmbedded(), "A vm:// URL has no path to check");
    return url;
  }

  private boolean isGiven(String option) {
    return spec.commandLine().getParseResult().hasMatchedOption(option);
  }

  private void require(boolean holds, String problem) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), problem);
    }
  }

  private static void checkHost(DoctorReport report) throws IOException {
    report.recordSection("Findings", List.of());
    for (ShmCheckup.Result result : ShmCheckup.run()) {
      Status status = result.remedy() == null ? Status.OK : Status.WARNING;
      report.add(new Finding(status, result.subject(), result.detail(), result.remedy()));
    }
    report.addAll(Checkup.run());
    report.say("");
    report.say(
        report.hasFailure()
            ? "RDMA does not work here. Weft still does: weft:// takes shared memory or TCP."
            : "RDMA works here.");
  }

  private void checkPath(DoctorReport report, ConnectionUrl url, Console console)
      throws IOException, InterruptedException {
    report.recordSection("The URL", PathDoctor.describe(url));
    report.recordSection("Findings", List.of());
    Times times = new Times(limitMillis, figureMillis);
    new PathDoctor(url, report, times, console.variable("PATH").orElse(""), perftest).run();
    report.say("");
    report.say(
        report.hasFailure()
            ? "RDMA to the node does not work, or could not be checked."
            : "RDMA works between this host and the node.");
  }
}
