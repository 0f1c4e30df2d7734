package io.weft.cli;

import io.weft.cli.process.Console;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Request;
import io.weft.node.metric.Json;
import io.weft.node.metric.MetricTables;
import jakarta.jms.JMSException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Shows a node's rates and lags again and again. */
@Command(
    name = "top",
    description = {
      "Shows a node's rates and lags as they change, worst first.",
      "The exit status is 1 if the node is lost."
    })
final class TopCommand implements Callable<Integer> {
  private static final String CSI = "\u001b[";
  private static final int USUAL_HEIGHT = 24;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Mixin private NodeOptions node = new NodeOptions();

  @Option(
      names = "--interval",
      paramLabel = "SECONDS",
      description = "The time between refreshes, from 0.1 to 3600. Default: 1.")
  private double interval = 1;

  @Option(names = "--count", paramLabel = "N", description = "Ends after this many refreshes.")
  private long count = Long.MAX_VALUE;

  @Option(names = "--json", description = "Prints a line of JSON for each refresh.")
  private boolean json;

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    checkArguments();
    Console console = Main.console(spec);
    try (AdminConnection admin = node.connectForStats()) {
      NodeSnapshot before = SnapshotQuery.take(admin, Request.GetSnapshot.MOST_ROWS);
      for (long done = 0; done < count; done++) {
        // Rates need two snapshots, but nobody should wait long for the first screen.
        Thread.sleep(Math.round(1000 * (done == 0 ? Math.min(interval, 1) : interval)));
        NodeSnapshot now = SnapshotQuery.take(admin, Request.GetSnapshot.MOST_ROWS);
        show(now, new Rates(before, now), console);
        before = now;
      }
    }
    return 0;
  }

  private void checkArguments() {
    if (Double.isNaN(interval) || interval < 0.1 || interval > 3600) {
      throw new ParameterException(
          spec.commandLine(), "--interval must be from 0.1 to 3600 seconds, not " + interval);
    }
    if (count < 1) {
      throw new ParameterException(spec.commandLine(), "--count must be 1 or more, not " + count);
    }
  }

  private void show(NodeSnapshot snapshot, Rates rates, Console console) throws IOException {
    TopScreen screen = new TopScreen(snapshot, rates);
    if (json) {
      console.println(Json.line(tree(snapshot, rates)));
    } else if (console.isTerminal() && !console.variable("TERM").orElse("").equals("dumb")) {
      console.write(redraw(screen.lines(height(console) - 1)).getBytes(StandardCharsets.UTF_8));
    } else {
      String newline = System.lineSeparator();
      console.println(String.join(newline, screen.lines(Integer.MAX_VALUE)) + newline);
    }
  }

  private static Map<String, Object> tree(NodeSnapshot snapshot, Rates rates) {
    List<Object> rows = new ArrayList<>();
    for (NodeSnapshot.Backlog row : snapshot.destinations()) {
      Map<String, @Nullable Object> cells = Json.object();
      cells.putAll(MetricTables.cellsOf(row, snapshot));
      cells.put("inPerSecond", rates.of(row, NodeSnapshot.Flow::in));
      cells.put("outPerSecond", rates.of(row, NodeSnapshot.Flow::out));
      rows.add(cells);
    }
    Map<String, Object> tree = MetricTables.tree(snapshot);
    tree.put(MetricTables.DESTINATIONS.name(), rows);
    return tree;
  }

  /**
   * Returns the escape sequences that redraw the screen. Line wrapping is off only during the
   * redraw, so that there is nothing to restore after Ctrl-C.
   */
  private static String redraw(List<String> lines) {
    return lines.stream()
        .map(line -> CSI + "2K" + line + "\n")
        .collect(Collectors.joining("", CSI + "H" + CSI + "?7l", CSI + "J" + CSI + "?7h"));
  }

  private static int height(Console console) {
    String size = console.variable("LINES").orElseGet(TopCommand::askTerminal);
    Matcher rows = Pattern.compile("[1-9]\\d{0,3}\\b").matcher(size);
    return rows.lookingAt() ? Integer.parseInt(rows.group()) : USUAL_HEIGHT;
  }

  /** Runs {@code stty} for the terminal's size, which Java has no API for. */
  private static String askTerminal() {
    ProcessBuilder stty =
        new ProcessBuilder("stty", "size")
            .redirectInput(new File("/dev/tty"))
            .redirectErrorStream(true);
    try (InputStream answer = stty.start().getInputStream()) {
      return new String(answer.readAllBytes(), StandardCharsets.US_ASCII);
    } catch (IOException e) {
      return "";
    }
  }
}
