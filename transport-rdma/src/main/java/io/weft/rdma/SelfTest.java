package io.weft.rdma;

import io.weft.core.access.UserAccount;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.link.RdmaAcceptor;
import io.weft.rdma.link.RdmaClientLink;
import io.weft.rdma.verbs.PinBudget;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.SocketChannel;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A loopback test of the real transport at one address: sends, large messages, Reads of a ring, and
 * a notice.
 */
final class SelfTest {
  private static final long STEP_MILLIS = 10_000;
  private static final long NOTICE_MILLIS = 3_000;

  /**
   * Three that a device may take inline, since drivers' limits differ; one for a small buffer and
   * one for a full-size buffer; one for several; and one for more than a link's credit.
   */
  private static final List<Integer> SEND_SIZES =
      List.of(16, 100, 200, 1500, 7000, 30_000, 200_000);

  private static final int LARGE_SIZE = 1 << 20;
  private static final int RING_SIZE = 256 << 10;

  /** Part of a page, and many pages. */
  private static final List<Integer> READ_SIZES = List.of(16, RING_SIZE);

  private static final String NO_CONNECTION_REMEDY =
      "See whether rping works at this address; on RoCE, let UDP port 4791 through.";
  private static final String TRANSFER_REMEDY =
      "See whether ib_send_bw -R -a and ib_read_bw -R -a work at this address. If they do, report"
          + " this as a bug in Weft, with the file from weft doctor --report FILE.";
  private static final String NO_MULTICAST_REMEDY =
      "Topics still work, but notices come over each link. Check the driver and the switch, or on"
          + " iWARP start the node with --notices udp.";

  private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<Finding> findings = new ArrayList<>();
  private final InetAddress address;

  private SelfTest(InetAddress address) {
    this.address = address;
  }

  static List<Finding> run(InetAddress address) {
    SelfTest test = new SelfTest(address);
    try {
      test.connectAndTry();
    } catch (IOException e) {
      test.findings.add(
          Finding.failed(test.subject("RC"), Printable.reason(e), NO_CONNECTION_REMEDY));
    } finally {
      test.opened.forEach(Quietly::close);
    }
    return test.findings;
  }

  private void connectAndTry() throws IOException {
    Acceptor acceptor =
        open(
            RdmaAcceptor.listen(
                List.of(address), Settings.DEFAULTS, new SecureRandom().nextLong()));
    // There is no hello, so the control sockets are never connected.
    PendingLink pendingLink = acceptor.prepareLink(open(SocketChannel.open()), UserAccount.TRUSTED);
    ClientLink client =
        open(
            RdmaClientLink.connect(
                pendingLink.offer(),
                open(SocketChannel.open()),
                Deadline.afterMillis(STEP_MILLIS)));
    NodeLink node = open(pendingLink.complete());

    LinkPair pair = new LinkPair(client, node, STEP_MILLIS);
    String test = "RC";
    try {
      findings.add(trySends(pair));
      test = "large messages";
      findings.add(tryLargeMessages(pair));
      test = "ring";
      tryRing(pair, client, node);
    } catch (IOException e) {
      findings.add(Finding.failed(subject(test), Printable.reason(e), TRANSFER_REMEDY));
    }
  }

  private Finding trySends(LinkPair pair) throws IOException {
    for (int size : SEND_SIZES) {
      pair.sendBothWays(size);
    }
    return Finding.ok(
        subject("RC"),
        "sends of %d to %d bytes arrived intact, both ways"
            .formatted(SEND_SIZES.get(0), SEND_SIZES.get(SEND_SIZES.size() - 1)));
  }

  private Finding tryLargeMessages(LinkPair pair) throws IOException {
    String subject = subject("large messages");
    long before = ProcessMetric.LARGE_BYTES_READ.get();
    pair.sendLargeBothWays(LARGE_SIZE);
    // More than one message's worth means that each end has read.
    return ProcessMetric.LARGE_BYTES_READ.get() - before > LARGE_SIZE
        ? Finding.ok(subject, Printable.size(LARGE_SIZE) + " arrived intact by Read, both ways")
        : Finding.warning(
            subject,
            "They arrived intact, but by sends, since no buffer for a Read could be pinned: %s."
                .formatted(PinBudget.PROCESS.origin()),
            PinBudget.PROCESS.remedy());
  }

  private void tryRing(LinkPair pair, ClientLink client, NodeLink node) throws IOException {
    Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + RING_SIZE));
    long refusals = ProcessMetric.PIN_REFUSALS.get();
    RingShare share;
    RingView view;
    try {
      share = open(Objects.requireNonNull(node.share(ring)));
      view = open(client.view(share.descriptor()));
    } catch (IOException e) {
      if (ProcessMetric.PIN_REFUSALS.get() == refusals) {
        throw e;
      }
      findings.add(
          Finding.warning(
              subject("ring"),
              "A ring cannot be pinned, so topics come over the link: %s."
                  .formatted(PinBudget.PROCESS.origin()),
              PinBudget.PROCESS.remedy()));
      return;
    }
    for (int size : READ_SIZES) {
      pair.read(ring, view, size);
    }
    findings.add(
        Finding.ok(
            subject("ring"), "Reads of up to " + Printable.size(RING_SIZE) + " arrived intact"));
    findings.add(tryMulticast(pair, share.announcer(), view));
  }

  private Finding tryMulticast(LinkPair pair, @Nullable Announcer announcer, RingView view)
      throws IOException {
    String subject = subject("multicast");
    if (announcer == null || view.noticesHeard() < 0) {
      return Finding.warning(subject, "A group cannot be joined.", NO_MULTICAST_REMEDY);
    }
    LinkPair.Attempt heard =
        () -> {
          announcer.announce(RING_SIZE);
          return view.head() == RING_SIZE;
        };
    return pair.repeat(heard, NOTICE_MILLIS)
        ? Finding.ok(subject, "a notice arrived")
        : Finding.warning(
            subject, "A group was joined, but no notice arrived.", NO_MULTICAST_REMEDY);
  }

  private String subject(String test) {
    return test + " at " + address.getHostAddress();
  }

  private <T extends AutoCloseable> T open(T resource) {
    opened.push(resource);
    return resource;
  }
}
