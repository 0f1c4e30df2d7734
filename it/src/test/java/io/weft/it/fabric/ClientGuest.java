package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.wait.Deadline;
import io.weft.it.jms.Background;
import jakarta.jms.JMSConsumer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The second guest of {@link MulticastWireTest}, which leads both through the phases, checks every
 * message, and marks on the wire where each phase starts and ends.
 */
final class ClientGuest {
  static final int PACED = 300;
  static final int TRAFFIC_CLASS = 32;
  static final int LINK_TRAFFIC_CLASS = 104;
  static final String DONE = "Every phase has passed";

  private static final int BURSTS = 8;
  private static final int BURST = 15;

  /** Three packets, where the MTU is 1,500. */
  private static final int LONG = 2500;

  /** More than one piece, each a Read of hundreds of packets. */
  private static final int LARGE = 300_000;

  private interface Phase {
    void run() throws Exception;
  }

  private final Socket orders;
  private final BufferedReader answers;
  private final List<Party> parties = new ArrayList<>();
  private String port;

  private ClientGuest(Socket orders) throws IOException {
    this.orders = orders;
    answers =
        new BufferedReader(new InputStreamReader(orders.getInputStream(), StandardCharsets.UTF_8));
  }

  public static void main(String[] none) throws Exception {
    exitOnFailure();
    ThisGuest.run(
        "ip link add link eth0 name eth0.7 up type vlan id 7;"
            + " ip address add 198.51.100.2/24 dev eth0.7");
    try (Socket orders =
        await()
            .atMost(Duration.ofMillis(Party.PATIENCE_MILLIS))
            .dontCatchUncaughtExceptions()
            .ignoreExceptionsInstanceOf(IOException.class)
            .until(() -> new Socket(Guests.FIRST, NodeGuest.ORDERS_PORT), Socket::isConnected)) {
      new ClientGuest(orders).lead();
    }
    System.out.println(DONE);
  }

  /** Threads that are still at work must not keep a guest that has failed. */
  static void exitOnFailure() {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              failure.printStackTrace();
              Runtime.getRuntime().halt(1);
            });
  }

  private void lead() throws Exception {
    order("start notices=udp&noticePort=7700&noticeTrafficClass=" + TRAFFIC_CLASS);
    fanOut("udp", 2);
    order("start notices=link");
    fanOut("link", 2);
    flap();

    // Each loss at the end of a burst stalls a link for its acknowledgement time-out.
    order(
        "start rdmaAckTimeout=130&noticeGroups=239.7.0.0-239.7.0.9&noticeServiceLevel=1&noticeTrafficClass=%d&rdmaTrafficClass=%d"
            .formatted(TRAFFIC_CLASS, LINK_TRAFFIC_CLASS));
    fanOut("one", 1);
    fanOut("eight", 8);
    phase("mixed", this::mix);
    order("mix shm://127.0.0.1 tcp://127.0.0.1 rdma://other-device rdma://" + Guests.FIRST);
    assertThat(ProcessMetric.MULTICAST_FALLBACKS.get()).as("fall-backs on a sound wire").isZero();
    phase("doctor", this::examine);
    damage("loss", "loss 5%");
    damage("reordering", "delay 20ms reorder 95%");
    silence();
  }

  private void fanOut(String name, int subscribers) throws Exception {
    List<JMSConsumer> consumers =
        Stream.generate(() -> consumer("topic")).limit(subscribers).toList();
    phase(
        name,
        () -> {
          List<Background<Boolean>> receivers = new ArrayList<>();
          for (JMSConsumer consumer : consumers) {
            receivers.add(
                Background.start(
                    () -> {
                      Party.expect(consumer, 0, PACED);
                      return true;
                    }));
          }
          order("paced topic 0 " + PACED + " 100");
          for (Background<Boolean> receiver : receivers) {
            receiver.result();
          }
        });
  }

  private void mix() throws Exception {
    List<String> urls = new ArrayList<>(List.of("tcp://" + Guests.FIRST + ":" + port));
    NodeGuest.ADDRESSES.forEach(address -> urls.add("rdma://" + address + ":" + port));
    MixedStream.check(urls);
  }

  private void examine() throws IOException {
    Path report = Files.createTempFile("doctor", ".txt");
    String url = Party.patient("weft://" + Guests.FIRST + ":" + port);
    String limit = Party.PATIENCE_MILLIS + "ms";

    Weft.Outcome doctor =
        new Weft()
            .run("doctor", "--url", url, "--duration=0", "--timeout", limit, "--report=" + report);

    System.out.print(doctor.out());
    assertThat(doctor.success())
        .doesNotContainPattern("(?m)^(warning|failed)")
        .contains(
            "over rdma",
            "packets carry up to 1024 bytes, and full ones got through",
            "they went by RDMA Read, both ways",
            "a notice from the node arrived",
            "no registration has been refused",
            "rxe0 is a device in software")
        .containsPattern("(?m)^Read +65536 \\| +\\d");
    assertThat(Files.readString(report))
        .contains("device rxe0", "interface eth0", "libibverbs.so", "sent_pkts", "PINNED_BYTES");
  }

  /** Nothing follows a burst until its last message has arrived. */
  private void damage(String name, String netem) throws Exception {
    Map<String, JMSConsumer> consumers =
        new TreeMap<>(Map.of("queue", consumer("queue"), "topic", consumer("topic")));
    phase(
        name,
        () -> {
          onBoth("tc qdisc add dev eth0 root netem " + netem);
          for (int first = 0; first < BURSTS * BURST; first += BURST) {
            for (Map.Entry<String, JMSConsumer> each : consumers.entrySet()) {
              order("burst %s %d %d %d".formatted(each.getKey(), first, BURST, LONG));
              Party.expect(each.getValue(), first, BURST);
            }
          }
          long read = ProcessMetric.LARGE_BYTES_READ.get();
          for (Map.Entry<String, JMSConsumer> each : consumers.entrySet()) {
            order("burst %s %d 1 %d".formatted(each.getKey(), BURSTS * BURST, LARGE));
            Party.expect(each.getValue(), BURSTS * BURST, 1);
            assertThat(each.getValue().receiveNoWait()).isNull();
          }
          assertThat(ProcessMetric.LARGE_BYTES_READ.get()).isGreaterThan(read);
          onBoth("tc qdisc del dev eth0 root");
        });
  }

  /**
   * The wire loses everything for three seconds while a message is on its way. A lost link would
   * fail the party.
   */
  private void flap() throws Exception {
    JMSConsumer consumer = consumer("topic");
    phase(
        "flap",
        () -> {
          ThisGuest.run(
              "tc qdisc add dev eth0 ingress; tc filter add dev eth0 ingress protocol ip u32 match ip dport 4791 0xffff action drop");
          order("paced topic 0 1 100");
          ThisGuest.run("sleep 3; tc qdisc del dev eth0 ingress");
          Party.expect(consumer, 0, 1);
        });
  }

  /** The join succeeds and the node sends, but nothing arrives. */
  private void silence() throws Exception {
    ThisGuest.run(ThisGuest.DROP_MULTICAST);
    long before = ProcessMetric.MULTICAST_FALLBACKS.get();
    JMSConsumer consumer = consumer("topic");
    Deadline deadline = Deadline.afterMillis(Party.PATIENCE_MILLIS);
    for (int number = 0; ProcessMetric.MULTICAST_FALLBACKS.get() == before; number++) {
      assertThat(deadline.hasPassed()).as("patience for a fall-back has run out").isFalse();
      roundTrip(consumer, number);
    }
    assertThat(consumer.receiveNoWait()).isNull(); // So the node has had the subscriber's word.
    phase(
        "fallen-back",
        () -> {
          for (int number = 0; number < BURST; number++) {
            roundTrip(consumer, number);
          }
        });
    ThisGuest.run(ThisGuest.PASS_MULTICAST);
  }

  private void roundTrip(JMSConsumer consumer, int number) throws Exception {
    order("paced topic " + number + " 1 100");
    Party.expect(consumer, number, 1);
  }

  /** On a connection of its own, which lasts until the end of the next phase. */
  private JMSConsumer consumer(String kind) {
    Party party = new Party("rdma://" + Guests.FIRST + ":" + port);
    parties.add(party);
    return party.consumer(kind);
  }

  private void phase(String name, Phase phase) throws Exception {
    System.out.println("Phase " + name + " at " + Instant.now());
    Capture.mark(name);
    phase.run();
    Capture.mark("between");
    parties.forEach(Party::close);
    parties.clear();
  }

  private void onBoth(String script) throws Exception {
    order("run " + script);
    ThisGuest.run(script);
  }

  /** Returns when the other guest has obeyed. It always answers with its node's port. */
  private void order(String line) throws IOException {
    orders.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
    port = Objects.requireNonNull(answers.readLine(), "the answer to " + line);
  }
}
