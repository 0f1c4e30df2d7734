package io.weft.cli;

import io.weft.cli.demo.DestinationKind;
import io.weft.cli.demo.NumberedMessages;
import io.weft.cli.demo.Trial;
import io.weft.cli.process.ChildJvm;
import io.weft.core.settings.Printable;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Starts a node, runs the demo's trials against it and prints how they went. */
@Command(
    name = "demo",
    description = "Runs a queue and a topic between processes, and checks every message.")
final class DemoCommand implements Callable<Integer> {
  private static final List<String> SCHEMES = List.of("weft", "shm", "tcp", "rdma");
  private static final int SUBSCRIBERS = 3;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--url",
      paramLabel = "SCHEME",
      description = "weft (the default) takes the fastest transport; shm, tcp and rdma force one.")
  private String url = "weft";

  @Option(
      names = "--messages",
      paramLabel = "N",
      description = "How many messages each stream has. Default: ${DEFAULT-VALUE}.")
  private int messages = 2_000_000;

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description =
          "How long the queue and the topic each run unmeasured. Default: ${DEFAULT-VALUE}.")
  private int warmUpSeconds = 4;

  @Override
  public Integer call() throws IOException, JMSException {
    String scheme = url.replaceFirst("://$", "");
    if (!SCHEMES.contains(scheme)) {
      throw new ParameterException(
          spec.commandLine(), "--url must be one of " + SCHEMES + ", not " + Printable.quote(url));
    }
    if (messages < 1) {
      throw new ParameterException(spec.commandLine(), "--messages must be at least 1");
    }
    if (warmUpSeconds < 0) {
      throw new ParameterException(spec.commandLine(), "--warmup cannot be negative");
    }
    Duration warmUp = Duration.ofSeconds(warmUpSeconds);
    try (ChildJvm node = NodeProcess.start(List.of())) {
      String nodeUrl = NodeProcess.awaitUrl(node, scheme);
      System.out.printf("A node runs at %s. Each client is a process of its own.%n", nodeUrl);
      System.out.println(
          "A queue and a topic each warm up for " + warmUpSeconds + " s, and are then measured.");
      print(
          "Queue to 1 consumer",
          new Trial(nodeUrl, DestinationKind.QUEUE, 1, messages, warmUp).run());
      print(
          "Topic to " + SUBSCRIBERS + " subscribers",
          new Trial(nodeUrl, DestinationKind.TOPIC, SUBSCRIBERS, messages, warmUp).run());
    }
    System.out.printf("%nEvery message arrived once, in order and intact.%n");
    System.out.println("For steadier figures, ./weft bench warms up and measures for longer.");
    return 0;
  }

  private void print(String title, Trial.Result result) {
    System.out.printf("%n%s, over %s%n", title, result.transport());
    System.out.printf(
        Locale.ROOT,
        "  stream      %,.0f messages a second (%,d of %d bytes)%n"
            + "  round trip  p50 %,.1f us, p90 %,.1f us, p99 %,.1f us%n",
        result.rate(),
        messages,
        NumberedMessages.SIZE,
        result.roundTripMicros(50),
        result.roundTripMicros(90),
        result.roundTripMicros(99));
  }
}
