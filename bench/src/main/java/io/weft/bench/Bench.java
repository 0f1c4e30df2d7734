package io.weft.bench;

import io.weft.bench.frozen.Policy;
import io.weft.bench.frozen.Summary;
import io.weft.bench.frozen.Trial;
import io.weft.bench.measure.JvmFlags;
import io.weft.bench.measure.Schedule;
import io.weft.bench.provider.MeasuredProvider;
import io.weft.bench.report.JsonReport;
import io.weft.bench.report.Label;
import io.weft.bench.report.Machine;
import io.weft.bench.report.Plot;
import io.weft.bench.report.Results;
import io.weft.bench.report.Table;
import io.weft.cli.demo.NumberedMessages;
import io.weft.cli.process.CommandRunner;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code weft bench} command. */
@Command(
    name = "weft bench",
    description = "Runs the same Jakarta Messaging code against Weft and its peers.",
    footer = "%nReplicas are measured by --workloads replicated,failover, in about five minutes.")
public final class Bench implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private Options options = new Options();

  Bench() {}

  public static void main(String[] arguments) {
    CommandRunner.run(new Bench(), arguments);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    try {
      options.check();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), Printable.reason(e), e);
    }
    PrintWriter out = spec.commandLine().getOut();
    return options.frozen() ? freezeSubscribers(out) : compare(out);
  }

  private int compare(PrintWriter out) throws IOException, InterruptedException {
    List<Cell> cells = Plan.of(options);
    if (cells.isEmpty()) {
      throw new ParameterException(
          spec.commandLine(), "Those workloads are not for those providers");
    }
    Path json = emptyOutput().resolve("results.json");
    Path data = options.data();
    Map<String, String> machine =
        Machine.describe(data, JvmFlags.of(options.schedule(Label.Role.WEFT)));
    Results results = new Results();
    try (Progress progress = Progress.onStandardError(cells)) {
      for (Cell cell : cells) {
        progress.next();
        results.add(cell.label(), cell.measure(data));
        // After each, so that a run that is cut short leaves what it has.
        Files.writeString(json, JsonReport.of(results, machine));
      }
    }
    printSetting(out);
    Table.lines(results).forEach(out::println);
    out.println("Wrote " + json);
    Path svg = json.resolveSibling("latency.svg");
    Optional<String> plot = Plot.of(results);
    if (plot.isPresent()) {
      out.println("Wrote " + Files.writeString(svg, plot.get()));
    }
    return results.anyFailed() ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  /** An earlier run's plot must not pass for this one's. */
  private Path emptyOutput() throws IOException {
    try {
      Path folder = Files.createDirectories(options.output());
      Files.deleteIfExists(folder.resolve("latency.svg"));
      return folder;
    } catch (IOException e) {
      throw new IOException("Cannot write to " + options.output() + "; choose another --output", e);
    }
  }

  private int freezeSubscribers(PrintWriter out) throws IOException, InterruptedException {
    Schedule time = options.schedule(Label.Role.WEFT);
    printSetting(out);
    out.printf(
        "Rates are for each of three subscribers: the median and range of %d rounds.%n",
        time.rounds());
    for (MeasuredProvider provider : options.weftProviders()) {
      for (Policy policy : Policy.values()) {
        out.printf("%n%s, %s%n", provider, policy);
        Summary.lines(
                Trial.run(provider.scheme(), policy, time.warmUp(), time.measured(), time.rounds()))
            .forEach(out::println);
      }
    }
    return ExitCode.OK;
  }

  private static void printSetting(PrintWriter out) {
    out.printf(
        "%d-byte non-persistent messages unless said; Java %s on %s, %d processors%n%n",
        NumberedMessages.SIZE,
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        Runtime.getRuntime().availableProcessors());
  }
}
