package io.weft.bench;

import io.weft.bench.workload.Workload;
import io.weft.cli.demo.Numbered;
import io.weft.cli.process.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code weft bench} command. */
@Command(
    name = "weft bench",
    description = "Runs the same Jakarta Messaging code against Weft and its peers.")
public final class Bench implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--providers",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  private Set<Provider> providers = EnumSet.allOf(Provider.class);

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  private Set<Workload> workloads = EnumSet.allOf(Workload.class);

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description = "How long a workload runs unmeasured. Default: 10 for Weft, 30 for a peer.")
  private @Nullable Integer warmUpSeconds;

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      description = "How long it is then measured. Default: ${DEFAULT-VALUE}.")
  private int seconds = 10;

  private Bench() {}

  public static void main(String[] arguments) {
    Program.run(new Bench(), arguments);
  }

  @Override
  public Integer call() throws IOException {
    if (seconds < 1 || (warmUpSeconds != null && warmUpSeconds < 0)) {
      throw new ParameterException(
          spec.commandLine(), "--duration must be at least 1, and --warmup at least 0");
    }
    Table table = new Table();
    for (Workload workload : workloads) {
      for (Provider provider : providers) {
        Duration warmUp =
            warmUpSeconds == null ? provider.warmUp() : Duration.ofSeconds(warmUpSeconds);
        System.err.printf(
            "%s on %s: %d s of warm-up, %d s measured%n",
            workload, provider, warmUp.toSeconds(), seconds);
        Measurement.take(provider, workload, warmUp, Duration.ofSeconds(seconds))
            .forEach((metric, value) -> table.add(provider, metric, value));
      }
    }
    System.out.printf(
        "%d-byte non-persistent messages; Java %s on %s, %d processors%n%n",
        Numbered.SIZE,
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        Runtime.getRuntime().availableProcessors());
    table.lines().forEach(System.out::println);
    return 0;
  }
}
