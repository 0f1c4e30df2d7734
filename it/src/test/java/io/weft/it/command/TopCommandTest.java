package io.weft.it.command;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.it.TestNode;
import jakarta.jms.JMSContext;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopCommandTest {
  private TestNode node;
  private JMSContext context;

  @BeforeEach
  void start() throws IOException {
    node = TestNode.start("tcp", "ringSize=4096", "partitions=1");
    context = node.factory("clientID=screen").createContext();
  }

  @AfterEach
  void stop() {
    context.close();
    node.close();
  }

  private Weft.Outcome top(Weft weft, String... flags) {
    return weft.run(
        Stream.concat(Stream.of("top", "--url", node.url(), "--interval", "0.1"), Stream.of(flags))
            .toArray(String[]::new));
  }

  /** Takes a step each time that the command has written a refresh. */
  private static Weft afterEachRefresh(Runnable step) {
    return new Weft()
        .writingThrough(
            out ->
                new FilterOutputStream(out) {
                  @Override
                  public void write(byte[] bytes, int offset, int length) throws IOException {
                    out.write(bytes, offset, length);
                    step.run();
                  }
                });
  }

  @Test
  void inAPipeItRepeatsPlainTextWithTheWorstLagFirst() {
    context.createConsumer(topic("calm"));
    context.createConsumer(topic("prices\u001b[2J"));
    context.createProducer().send(topic("prices\u001b[2J"), new byte[3000]);

    String out = top(new Weft(), "--count", "2").success();

    assertThat(out).doesNotContain("\u001b");
    assertThat(out.lines().filter(line -> line.contains(" for \"screen\" from 127.0.0.1:")))
        .hasSize(4)
        .first()
        .asString()
        .matches("BEHIND .* 1 +3\\.\\d KiB  tcp +\"prices\\\\u001b\\[2J\".*");
  }

  @Test
  void asJsonEachRefreshIsALineWithRates() {
    context.createConsumer(queue("orders"));
    Weft sending =
        afterEachRefresh(
            () ->
                context
                    .createProducer()
                    .send(queue("orders"), new byte[1])
                    .send(queue("orders"), new byte[1]));

    List<String> lines = top(sending, "--count", "2", "--json").success().lines().toList();

    assertThat(lines).hasSize(2);
    assertThat(lines.get(0))
        .contains(
            "\"messagesIn\":0,\"messagesOut\":0,\"directPaths\":0,\"messagesDirect\":0,\"inPerSecond\":0.0,");
    assertThat(lines.get(1))
        .contains(
            "\"messagesIn\":2,\"messagesOut\":0,\"directPaths\":0,\"messagesDirect\":0,\"inPerSecond\":"
                + Math.round(20_000.0 / (millis(lines.get(1)) - millis(lines.get(0)))) / 10.0);
  }

  private static long millis(String line) {
    return Long.parseLong(line.replaceFirst(".*?\"millis\":(\\d+).*", "$1"));
  }

  @Test
  void onATerminalItRedrawsWhatFitsAndSaysWhatDoesNot() {
    IntStream.range(0, 30).forEach(i -> context.createConsumer(queue("q" + i)));

    String out = top(new Weft().onTerminal().with("LINES", "15"), "--count", "1").success();

    assertThat(out).startsWith("\u001b[H").endsWith("\u001b[?7h").contains("... and 21 more");
    assertThat(out.lines()).hasSizeLessThanOrEqualTo(15);
  }

  @Test
  void losingTheNodeIsAFailure() {
    assertThat(top(afterEachRefresh(node::close)).failure(1)).startsWith("weft top: ");
  }

  @Test
  void aWrongFlagIsMisuse() {
    assertThat(top(new Weft(), "--count", "0").failure(2)).contains("--count");
    assertThat(new Weft().run("top", "--interval", "NaN").failure(2)).contains("--interval");
  }
}
