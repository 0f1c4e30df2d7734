package io.weft.it.fabric;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.PendingLink;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import io.weft.rdma.link.RdmaClientLink;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Bonds that fail over, and ports that come later. Soft-RoCE cannot remove a device that a process
 * has opened, so these tests leave theirs behind, down, and have a guest to themselves.
 */
@Tag("rdma")
class FabricEventTest {
  private static final String BOND = "198.51.100.1";
  private static final String SECOND = "203.0.113.1";
  private static final int COUNT = 300;

  private final ArrayDeque<String> undo = new ArrayDeque<>();

  @BeforeEach
  void onlyInAGuest() {
    ThisGuest.assumeInside();
    Kernel.awaitIdle();
  }

  @AfterEach
  void restoreTheGuest() throws Exception {

    for (String step : undo) {
      ThisGuest.run(step);
    }
    Kernel.awaitIdle();
  }

  private void addPort(String name) throws Exception {
    ThisGuest.run(
        "ip link add %1$s up multicast on type dummy; rdma link add rxe_%1$s type rxe netdev %1$s"
            .formatted(name));
    undo.push("ip address flush dev %1$s; ip link set %1$s down".formatted(name));
  }

  private void addPort(String name, String address) throws Exception {
    addPort(name);
    ThisGuest.run("ip address add %s dev %s".formatted(address, name));
  }

  @Test
  void aBondFailsOverTwiceUnderTrafficAndNothingIsLost() throws Exception {
    addPort("s0");
    addPort("s1");
    undo.push("ip link delete bond0");
    ThisGuest.run(
        """
        ip link add bond0 type bond mode active-backup fail_over_mac active
        for port in s0 s1; do ip link set $port down; ip link set $port master bond0; done
        ip link set bond0 up multicast on
        ip address add %s/24 dev bond0
        """
            .formatted(BOND));

    streamThrough(
        BOND,
        2,
        third ->
            ThisGuest.run(
                "echo s%d >/sys/class/net/bond0/bonding/active_slave".formatted(third % 2)));
  }

  private interface Event {
    void happen(int third) throws Exception;
  }

  /** Streams to a queue and a topic, with an event after each of the first two thirds. */
  private static void streamThrough(String address, int reconnects, Event event) throws Exception {
    try (TestNode node = TestNode.start("rdma", "rdmaAddress=" + address);
        WeftConnectionFactory factory =
            node.factory("reconnectTimeout=" + Rig.PATIENCE.toMillis());
        JMSContext sender = factory.createContext();
        JMSContext receiver = factory.createContext()) {
      List<Destination> destinations = List.of(queue("q"), topic("t"));
      List<JMSConsumer> consumers = destinations.stream().map(receiver::createConsumer).toList();
      Semaphore allowed = new Semaphore(COUNT / 6);
      Background<Boolean> sending =
          Background.start(
              () -> {
                for (int number = 0; number < COUNT; number++) {
                  allowed.acquire();
                  for (Destination destination : destinations) {
                    sender
                        .createProducer()
                        .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
                        .setProperty("number", number)
                        .send(destination, Rig.bytes(number, 1000));
                  }
                }
                return true;
              });
      for (int number = 0; number < COUNT; number++) {
        for (JMSConsumer consumer : consumers) {
          assertThat(Party.next(consumer)).isEqualTo(number);
        }
        allowed.release();
        if (number > 0 && number % (COUNT / 3) == 0) {
          event.happen(number / (COUNT / 3));
        }
      }
      sending.result();
      await()
          .atMost(Rig.PATIENCE)
          .until(() -> factory.getMetric(WeftMetric.RECONNECTS) >= reconnects);
      assertThat(consumers).allMatch(consumer -> consumer.receiveNoWait() == null);
    }
  }

  @Test
  void bothEndsOfALinkWaitASecondForAnAcknowledgementByDefault() throws Exception {
    try (Rig rig = new Rig()) {
      InProcess.Pair pair = rig.pair();

      assertThat(((RdmaClientLink) pair.client()).facts().ackTimeoutMillis()).isEqualTo(1073);
      assertThat(Rig.facts(pair.node()).ackTimeoutMillis()).isEqualTo(1073);
    }
  }

  @Test
  void aPortThatComesUpLaterIsOfferedEvenWithALinkLocalAddressAndClientsTakeTheCardsInTurn()
      throws Exception {
    try (Rig rig = new Rig(Settings.DEFAULTS, "")) {
      assertThat(deviceOfNextLink(rig)).isEqualTo("rxe0");
      addPort("late", "169.254.7.1/16");

      Rig.until(() -> deviceOfNextLink(rig).equals("rxe_late"));
      assertThat(List.of(deviceOfNextLink(rig), deviceOfNextLink(rig), deviceOfNextLink(rig)))
          .containsExactly("rxe0", "rxe_late", "rxe0");
    }
  }

  private static String deviceOfNextLink(Rig rig) throws IOException {
    InProcess.Pair pair = rig.pair();
    try (Link client = pair.client();
        Link node = pair.node()) {
      Rig.assertCarries(client, node);
      return Rig.facts(node).device();
    }
  }

  @Test
  void aLaterAttemptReplacesOneThatTheClientGaveUpAndAnEarlierOneIsRefused() throws Exception {
    addPort("second", SECOND + "/24");
    try (Rig rig = new Rig(Settings.DEFAULTS, "")) {
      PendingLink pending = rig.prepareLink();
      ClientLink abandoned = rig.connect(pending.offer());

      // The first token is spent, so this connect goes on to the second address with the second.
      ClientLink second = rig.connect(pending.offer());

      Rig.assertCarries(second, rig.own(pending.complete()));
      assertThatThrownBy(() -> Rig.until(() -> abandoned.poll(ByteBuffer.allocate(1)) > 0))
          .isInstanceOf(EOFException.class);
      assertThatThrownBy(() -> rig.connect(pending.offer()))
          .hasMessageContaining("the token is unknown");
    } finally {
      ((Map<?, ?>)
              BrokenLinkTest.follow(
                  ReflectionSupport.tryToReadFieldValue(
                          Class.forName("io.weft.rdma.link.AddressOrder")
                              .getDeclaredField("PROCESS"),
                          null)
                      .get(),
                  "failedAt"))
          .clear();
    }
  }
}
