package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.weft.it.fabric.GuestJvm;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Loopback is suppressed for the sending connection, and for nobody else on its host. */
class NoLocalTest extends OverEveryScheme {
  @Test
  void eachConnectionOfAProcessMissesOnlyItsOwnMessages() throws Exception {
    Session other = closing(factory.createConnection()).createSession();
    Session third = elsewhere();
    MessageConsumer own = session.createConsumer(TOPIC, null, true);
    MessageConsumer ownPlain = session.createConsumer(TOPIC);
    MessageConsumer thirds = third.createConsumer(TOPIC, null, true);

    send(TOPIC, "first");
    other.createProducer(TOPIC).send(other.createTextMessage("of the same factory"));
    third.createProducer(TOPIC).send(third.createTextMessage("third"));

    assertThat(drain(own)).containsExactly("of the same factory", "third");
    assertThat(drain(ownPlain)).containsExactly("first", "of the same factory", "third");
    assertThat(drain(thirds)).containsExactly("first", "of the same factory");
  }

  @Test
  void anotherProcessOnTheHostGetsThemAndIsHeard() throws Exception {
    assumeFalse(scheme.equals("vm"), "no other process can reach the node");
    MessageConsumer own = session.createConsumer(TOPIC, null, true);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(GuestJvm.inheritedFlags());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Neighbour.class.getName(), node.url()));
    Process neighbour =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    closing(() -> neighbour.destroyForcibly().waitFor());
    assertThat(neighbour.inputReader().readLine()).isEqualTo("subscribed");

    send(TOPIC, "a", "b");

    assertThat(receive(own, 2)).containsExactly("heard a", "heard b");
    send(TOPIC, "c");
    assertThat(receive(own, 1)).as("it has not heard itself").containsExactly("heard c");
    assertThat(drain(own)).isEmpty();
  }

  /** Answers all that it hears, on the same topic, until it is killed or the node is gone. */
  static final class Neighbour {
    private Neighbour() {}

    public static void main(String[] url) {
      try (JMSContext context = new WeftConnectionFactory(url[0]).createContext()) {
        JMSConsumer subscriber = context.createConsumer(TOPIC, null, true);
        System.out.println("subscribed");
        while (true) {
          context.createProducer().send(TOPIC, "heard " + subscriber.receiveBody(String.class));
        }
      }
    }
  }
}
