package io.weft.it.migration.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * Runs scenarios on another broker and on Weft. The scenarios share the two brokers, so each uses
 * destinations of its own.
 */
final class Comparison {
  /** A program that uses only the JMS API, and reports what it sees to its application. */
  interface Scenario {
    void run(Application app) throws Exception;
  }

  private final Side original;
  private final Side weft;

  private record Side(Broker broker, Path folder) {
    static Side start(Broker broker, Path folder) throws Exception {
      broker.start(Files.createDirectories(folder));
      return new Side(broker, folder);
    }

    void check(Scenario scenario, List<String> expected) throws Exception {
      String name = broker.getClass().getSimpleName();
      Application app = new Application(broker, folder);
      try (app) {
        scenario.run(app);
      } catch (JMSException | TimeoutException | RuntimeException e) {
        throw new AssertionError(name + " observed " + app.observations() + ", and then " + e, e);
      }
      assertThat(app.observations()).as(name).isEqualTo(expected);
    }
  }

  /** Starts both brokers. {@code policies} says for Weft what the other's configuration says. */
  Comparison(Path folder, Broker original, String policies) throws Exception {
    this.original = Side.start(original, folder.resolve("original"));
    this.weft = Side.start(new WeftBroker(policies), folder.resolve("weft"));
  }

  /** Requires that the scenario observes just these lines on each broker. */
  void assertBothObserve(Scenario scenario, String line, String... more) {
    List<String> expected = Stream.concat(Stream.of(line), Stream.of(more)).toList();
    assertAll(() -> original.check(scenario, expected), () -> weft.check(scenario, expected));
  }

  /**
   * For a difference that the migration guide lists: requires these lines of the other broker, and
   * those of Weft.
   */
  void assertKnownDifference(Scenario scenario, List<String> theirs, List<String> ours) {
    assertAll(() -> original.check(scenario, theirs), () -> weft.check(scenario, ours));
  }

  void stop() throws Exception {
    try {
      weft.broker().stop();
    } finally {
      original.broker().stop();
    }
  }
}
