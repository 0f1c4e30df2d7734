package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Quietly;
import io.weft.it.TestNode;
import io.weft.rdma.cm.MulticastJoins;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How notices are sent and heard, and what happens when they cannot be. */
@Tag("rdma")
class RdmaNoticeTest {
  /** How /proc/net shows 239.192.118.x. */
  private static final String IP_GROUP = "76C0EF";

  private final Map<ProcessMetric, Long> before = new EnumMap<>(ProcessMetric.class);
  private List<String> attachedBefore;
  private Rig rig;
  private InProcess.Pair pair;

  @BeforeEach
  void noteCounts() throws IOException {
    Kernel.awaitIdle();
    attachedBefore = attachments();
    Stream.of(ProcessMetric.values()).forEach(metric -> before.put(metric, metric.get()));
  }

  @AfterEach
  void closeAndAwaitTearDown() {
    MulticastJoins.setJoinHook(sendOnly -> {});
    Quietly.close(rig);
    Kernel.awaitIdle();
  }

  @Test
  void theNodeIsNoMemberOfTheGroupsThatItSendsTo() throws Exception {
    ThisGuest.assumeInside();
    start("multicast");
    RingShare share = share();
    share.announcer().announce(1);

    assertThat(share.isPinned()).isTrue();
    assertThat(proc("igmp")).doesNotContain(IP_GROUP);
    assertThat(attachments()).isEqualTo(attachedBefore);
    assertThat(rise(ProcessMetric.FULL_JOINS)).isZero();

    announceUntilHeard(share, view(share), 2);
    assertThat(proc("igmp")).as("with a subscriber").contains(IP_GROUP);
    assertThat(attachments()).as("with a subscriber").isNotEqualTo(attachedBefore);
  }

  @Test
  void refusedASendOnlyJoinTheNodeJoinsInFullButAttachesNoQueuePair() throws Exception {
    ThisGuest.assumeInside();
    AtomicInteger refusals = refuseJoins(sendOnly -> sendOnly);
    start("multicast");
    List<RingShare> shares = List.of(share(), share());

    assertThat(refusals).hasValue(1);
    assertThat(rise(ProcessMetric.FULL_JOINS)).isEqualTo(2);
    assertThat(proc("igmp")).contains(IP_GROUP);
    assertThat(attachments()).isEqualTo(attachedBefore);
    for (RingShare share : shares) {
      announceUntilHeard(share, view(share), 1);
    }

    rig.close();
    Kernel.awaitIdle();
    assertThat(proc("igmp")).doesNotContain(IP_GROUP);
  }

  @Test
  void aNodeThatCannotJoinStillSharesRingsAndDoesNotAskForEach() throws Exception {
    AtomicInteger refusals = refuseJoins(sendOnly -> true);
    start("multicast");

    for (RingShare share : List.of(share(), share())) {
      assertThat(share.announcer()).isNull();
      assertDeafButReadable(view(share));
    }
    assertThat(refusals).as("one of each kind").hasValue(2);
    assertThat(rise(ProcessMetric.MULTICAST_FALLBACKS)).isEqualTo(2);
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"node", "client"})
  void whereOneEndCannotJoinMessagesArriveAllTheSame(String end) throws Exception {
    refuseJoins(sendOnly -> end.equals("node") || !sendOnly);
    try (TestNode node = TestNode.start("rdma");
        JMSContext context = node.factory().createContext()) {
      Topic topic = context.createTopic("news");
      JMSConsumer subscriber = context.createConsumer(topic);

      for (String text : List.of("a", "b", "c")) {
        context.createProducer().send(topic, text);
        assertThat(subscriber.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).isEqualTo(text);
      }
    }
    assertThat(rise(ProcessMetric.MULTICAST_FALLBACKS)).isPositive();
  }

  @Test
  void noticesOverTheLinkAreAChoiceAndNoFallBack() throws Exception {
    start("link");
    RingShare share = share();

    assertThat(share.announcer()).isNull();
    assertDeafButReadable(view(share));
    assertThat(rise(ProcessMetric.MULTICAST_FALLBACKS)).isZero();
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"multicast", "udp"})
  void aPausedPortMergesNoticesAndNeverHoldsTheSender(String way) throws Exception {
    ThisGuest.assumeInside();
    start(way);
    List<RingShare> shares = List.of(share(), share());
    List<RingView> views = List.of(view(shares.get(0)), view(shares.get(1)));
    int last = 1000;

    ThisGuest.run("tc qdisc add dev eth0 root plug limit 100000000");
    try {
      for (int head = 1; head <= last; head++) {
        shares.get(0).announcer().announce(head);
        shares.get(1).announcer().announce(head);
      }
      assertThat(rise(ProcessMetric.NOTICES_MERGED)).isGreaterThan(last);
      ThisGuest.run("tc qdisc change dev eth0 root plug release_indefinite");

      if (way.equals("multicast")) {
        until(() -> views.stream().allMatch(view -> view.head() == last));
        until(
            () ->
                rise(ProcessMetric.NOTICES_SENT) + rise(ProcessMetric.NOTICES_MERGED) == 2L * last);
        assertThat(views).allMatch(view -> view.noticesLost() == 0);
      }
      announceUntilHeard(shares.get(0), views.get(0), last + 1);
    } finally {
      ThisGuest.run("tc qdisc del dev eth0 root");
    }
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"multicast", "udp"})
  void aViewCountsTheNoticesThatItHeardAndThoseThatVanished(String way) throws Exception {
    ThisGuest.assumeInside();
    start(way);
    RingShare share = share();
    RingView view = view(share);
    Announcer announcer = share.announcer();
    assertThat(view.noticesHeard()).isZero();
    announcer.announce(1);
    until(() -> view.head() == 1);

    ThisGuest.run(ThisGuest.DROP_MULTICAST);
    try {
      IntStream.rangeClosed(2, 6).forEach(announcer::announce);
    } finally {
      ThisGuest.run(ThisGuest.PASS_MULTICAST);
    }
    announcer.announce(7);
    announcer.announce(7);

    until(() -> view.noticesHeard() == 3);
    assertThat(view.head()).isEqualTo(7);
    assertThat(view.noticesLost()).isEqualTo(5);
    assertThat(rise(ProcessMetric.NOTICES_SENT)).isEqualTo(8);
  }

  @Test
  void udpTakesOneSocketAtEachEndAndLeavesNothingBehind() throws Exception {
    ThisGuest.assumeInside();
    start("udp");
    Map<String, Integer> resources = Kernel.resourceCounts();
    for (int i = 0; i < 3; i++) {
      RingShare share = share();
      announceUntilHeard(share, view(share), 1);
    }
    assertThat(proc("udp").lines().filter(line -> line.contains(IP_GROUP))).hasSize(2);
    assertThat(Kernel.resourceCounts().get("qp")).isEqualTo(resources.get("qp"));

    rig.close();
    Kernel.awaitIdle();
    assertThat(proc("udp") + proc("igmp")).doesNotContain(IP_GROUP);
  }

  @Test
  void aClientWhoseUdpPortIsTakenFallsBack() throws Exception {
    ThisGuest.assumeInside();
    start("udp");
    rig.own(DatagramChannel.open(StandardProtocolFamily.INET)).bind(new InetSocketAddress(7651));

    assertDeafButReadable(view(share()));
    assertThat(rise(ProcessMetric.MULTICAST_FALLBACKS)).isOne();
  }

  private void start(String way) throws IOException {
    rig = new Rig(Settings.DEFAULTS.with(NodeSettings.NOTICES, way));
    pair = rig.pair();
  }

  private RingShare share() throws IOException {
    return rig.own(pair.node().share(rig.ring(4096)));
  }

  private RingView view(RingShare share) throws IOException {
    return rig.own(pair.client().view(share.descriptor()));
  }

  private static AtomicInteger refuseJoins(Predicate<Boolean> bySendOnly) {
    AtomicInteger refusals = new AtomicInteger();
    MulticastJoins.setJoinHook(
        sendOnly -> {
          if (bySendOnly.test(sendOnly)) {
            refusals.incrementAndGet();
            throw new IOException("the subnet manager refuses");
          }
        });
    return refusals;
  }

  private void assertDeafButReadable(RingView view) throws IOException {
    assertThat(view.hearsNotices()).isFalse();
    assertThat(view.noticesHeard()).isEqualTo(-1);
    assertThat(Rig.read(pair.client(), view, 5, 50)).isEqualTo(Rig.bytes(5, 50));
  }

  private void announceUntilHeard(RingShare share, RingView view, long head) throws IOException {
    until(
        () -> {
          share.announcer().announce(head);
          return view.head() == head;
        });
  }

  private void until(Rig.Step step) throws IOException {
    Rig.until(
        () -> {
          Rig.tend(pair.client());
          return step.isDone();
        });
  }

  private long rise(ProcessMetric metric) {
    return metric.get() - before.get(metric);
  }

  /** The link-layer groups that rxe adds to when a queue pair is attached, and never takes from. */
  private static List<String> attachments() throws IOException {
    return proc("dev_mcast").lines().filter(line -> line.contains("3333efc076")).toList();
  }

  private static String proc(String table) throws IOException {
    return Files.readString(Path.of("/proc/net", table));
  }
}
