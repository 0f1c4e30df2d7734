package io.weft.bench;

import io.weft.bench.measure.Schedule;
import io.weft.bench.provider.MeasuredProvider;
import io.weft.bench.provider.WeftSettings;
import io.weft.bench.report.Label.Role;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code weft bench}, and their defaults. */
final class Options {
  private static final int LONGEST_SECONDS = 86_400;
  private static final int MOST_ROUNDS = 100;
  private static final int HIGHEST_RATE = 10_000_000;

  @Option(
      names = "--providers",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  private Set<MeasuredProvider> providers = EnumSet.noneOf(MeasuredProvider.class);

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description =
          "Any of ${COMPLETION-CANDIDATES}. Default: all but scale, replicated, failover and those of partitions.")
  private Set<Choice> workloads = EnumSet.noneOf(Choice.class);

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Measures the Weft node that is running there, instead of the providers.")
  private @Nullable String url;

  @Option(
      names = "--url-options",
      paramLabel = "OPTIONS",
      description = "Options for the URL of Weft's clients, as in 'name=value&name=value'.")
  private String urlOptions = "";

  @Option(
      names = "--node-flag",
      paramLabel = "FLAG",
      description = "A flag for Weft's node, as in --node-flag=--name=value. It can be repeated.")
  private List<String> nodeFlags = new ArrayList<>();

  @Option(
      names = "--frozen",
      description = "Measures instead what a frozen subscriber costs the other three of a topic.")
  private boolean frozen;

  @Option(
      names = "--no-floors",
      description =
          "Leaves out the bare ring, Aeron, bare TCP, the disk, perftest, and the single node"
              + " beside replicas.")
  private boolean noFloors;

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description =
          "How long a workload runs unmeasured. Default: 10 for Weft, 25 for a peer, 60 for"
              + " replicas and a pair, 3 for a floor, in failover and with --frozen.")
  private @Nullable Integer warmUp;

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      description =
          "How long it is then measured. Default: 10, 7 in failover, or 1 for each phase with"
              + " --frozen.")
  private @Nullable Integer duration;

  @Option(
      names = "--rounds",
      paramLabel = "COUNT",
      description =
          "How many rounds that time is cut into; in failover a leader dies after each. Default:"
              + " 5, 7 in failover, or 4 with --frozen.")
  private @Nullable Integer rounds;

  @Option(
      names = "--rate",
      paramLabel = "COUNT",
      description = "Messages a second in the latency workload. Default: ${DEFAULT-VALUE}.")
  private int rate = 5_000;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "A folder on the disk to measure. Default: the temporary one, if it is on a disk.")
  private @Nullable Path data;

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "Where results.json and latency.svg go. Default: ${DEFAULT-VALUE}.")
  private Path output = Path.of("weft-bench");

  /** Throws {@link IllegalArgumentException} if they make no sense. */
  void check() {
    Schedule schedule = schedule(Role.WEFT);
    within("--duration", schedule.measured().toSeconds(), 1, LONGEST_SECONDS);
    within("--warmup", schedule.warmUp().toSeconds(), 0, LONGEST_SECONDS);
    within("--rounds", schedule.rounds(), 1, MOST_ROUNDS);
    within("--rate", rate, 1, HIGHEST_RATE);
    require(data == null || Files.isDirectory(data), "--data must be a folder that exists");
    require(
        !frozen
            || (workloads.isEmpty()
                && url == null
                && providers.stream().noneMatch(MeasuredProvider::isPeer)),
        "--frozen takes no --workloads or --url, and only Weft's --providers");
    if (node() != null) {
      require(providers.isEmpty(), "--url takes no --providers");
      require(
          workloads.stream().allMatch(Choice::worksWithUrl),
          "--url cannot run embedded, vm, idle, replicated, failover or those of partitions, which start their own node");
    }
    if (!weftSettings().areDefaults()) {
      require(
          url == null && !frozen && workloads.stream().allMatch(Choice::takesWeftSettings),
          "--url-options and --node-flag are not for --url, --frozen, embedded, vm, replicated,"
              + " failover or those of partitions");
      ConnectionUrl.parse(weftSettings().addTo("weft://localhost"));
    }
  }

  private static void within(String name, long value, int least, int most) {
    require(value >= least && value <= most, name + " must be from " + least + " to " + most);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }

  List<MeasuredProvider> providers() {
    return Stream.of(MeasuredProvider.values())
        .filter(each -> providers.isEmpty() || providers.contains(each))
        .toList();
  }

  List<MeasuredProvider> weftProviders() {
    return providers().stream().filter(each -> !each.isPeer()).toList();
  }

  List<Choice> workloads() {
    Predicate<Choice> usual =
        each ->
            each.isUsual()
                && (url == null || each.worksWithUrl())
                && (weftSettings().areDefaults() || each.takesWeftSettings());
    return Stream.of(Choice.values())
        .filter(workloads.isEmpty() ? usual : workloads::contains)
        .toList();
  }

  /** A peer has much more code for the JIT compiler to get through. */
  Schedule schedule(Role role) {
    int usualWarmUp = frozen || role == Role.FLOOR ? 3 : role == Role.PEER ? 25 : 10;
    return frozen ? schedule(usualWarmUp, 1, 4) : schedule(usualWarmUp, 10, 5);
  }

  /** Several servers share the cores, and their JIT compilers take that much longer. */
  Schedule groupSchedule() {
    return schedule(60, 10, 5);
  }

  /**
   * The compilers go on in bursts after the warm-up. In a short time, one replica's burst would
   * pass for an uneven load.
   */
  Schedule groupBalanceSchedule() {
    return schedule(60, 30, 5);
  }

  /** One transaction at a time runs each method less often, so the compilers take longer still. */
  Schedule groupCommitSchedule() {
    return schedule(120, 30, 5);
  }

  Schedule failoverSchedule() {
    return schedule(3, 7, 7);
  }

  private Schedule schedule(int usualWarmUp, int usualDuration, int usualRounds) {
    return new Schedule(
        Duration.ofSeconds(Objects.requireNonNullElse(warmUp, usualWarmUp)),
        Duration.ofSeconds(Objects.requireNonNullElse(duration, usualDuration)),
        Objects.requireNonNullElse(rounds, usualRounds));
  }

  /** A temporary folder that is kept in memory would make every sync free. */
  Path data() throws IOException {
    if (data != null) {
      return data;
    }
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    return Files.getFileStore(temporary).type().equals("tmpfs") ? output : temporary;
  }

  /** Where a running node keeps its journal, only the user can say. */
  boolean knowsTheDisk() {
    return url == null || data != null;
  }

  @Nullable String url() {
    return url;
  }

  /** The first node of the URL. */
  @Nullable Endpoint node() {
    return url == null ? null : ConnectionUrl.parse(url).endpoints().get(0);
  }

  WeftSettings weftSettings() {
    return new WeftSettings(urlOptions, List.copyOf(nodeFlags));
  }

  boolean frozen() {
    return frozen;
  }

  boolean floors() {
    return !noFloors;
  }

  int rate() {
    return rate;
  }

  Path output() {
    return output;
  }
}
