package io.weft.bench;

import io.weft.bench.frozen.Policy;
import io.weft.bench.frozen.Summary;
import io.weft.bench.frozen.Trial;
import io.weft.bench.workload.Workload;
import io.weft.cli.demo.Numbered;
import io.weft.cli.process.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** The {@code weft bench} command. */
@Command(
    name = "weft bench",
    description = "Runs the same Jakarta Messaging code against Weft and its peers.")
public final class Bench implements Callable<Integer> {
  private static final int ROUNDS = 4;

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
      names = "--frozen",
      description = "Measures instead what a frozen subscriber costs the other three of a topic.")
  private boolean frozen;

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description =
          "How long a workload runs unmeasured. Default: 10 for Weft, 30 for a peer, 3 with --frozen.")
  private @Nullable Integer warmUpSeconds;

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      description = "How long it is then measured. Default: 10, or 1 for each phase with --frozen.")
  private @Nullable Integer measuredSeconds;

  private Bench() {}

  public static void main(String[] arguments) {
    Program.run(new Bench(), arguments);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    int seconds = Objects.requireNonNullElse(measuredSeconds, frozen ? 1 : 10);
    if (seconds < 1 || (warmUpSeconds != null && warmUpSeconds < 0)) {
      throw new ParameterException(
          spec.commandLine(), "--duration must be at least 1, and --warmup at least 0");
    }
    if (frozen) {
      freezeSubscribers(seconds);
    } else {
      compareProviders(seconds);
    }
    return 0;
  }

  private void freezeSubscribers(int seconds) throws IOException, InterruptedException {
    ParseResult given = spec.commandLine().getParseResult();
    if (given.hasMatchedOption("--workloads")
        || (given.hasMatchedOption("--providers") && providers.contains(Provider.ARTEMIS))) {
      throw new ParameterException(
          spec.commandLine(), "--frozen takes no --workloads, and only Weft's --providers");
    }
    Duration warmUp = Duration.ofSeconds(Objects.requireNonNullElse(warmUpSeconds, 3));
    printSetting();
    System.out.printf(
        "Rates are for each of three subscribers: the median and range of %d rounds.%n", ROUNDS);
    for (Provider provider : providers.stream().filter(each -> !each.isPeer()).toList()) {
      for (Policy policy : Policy.values()) {
        System.out.printf("%n%s, %s%n", provider, policy);
        Summary.lines(
                Trial.run(provider.scheme(), policy, warmUp, Duration.ofSeconds(seconds), ROUNDS))
            .forEach(System.out::println);
      }
    }
  }

  private void compareProviders(int seconds) throws IOException {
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
    printSetting();
    table.lines().forEach(System.out::println);
  }

  private static void printSetting() {
    System.out.printf(
        "%d-byte non-persistent messages; Java %s on %s, %d processors%n%n",
        Numbered.SIZE,
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        Runtime.getRuntime().availableProcessors());
  }
}
