package io.weft.rdma;

import io.weft.core.access.UserAccount;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.link.RdmaAcceptor;
import io.weft.rdma.link.RdmaClientLink;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A loopback test of the real transport at one address: a send, an RDMA Read and a notice. */
final class SelfTest {
  private static final long STEP_MILLIS = 10_000;
  private static final long NOTICE_MILLIS = 3_000;
  private static final byte[] PROBE = "weft doctor".getBytes(StandardCharsets.US_ASCII);
  private static final String NO_MULTICAST_REMEDY =
      "Topics still work, but notices come over each link. Check the driver and the switch, or on"
          + " iWARP start the node with --notices udp.";

  private interface Attempt {
    boolean succeeds() throws IOException;
  }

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
          Finding.failed(
              test.subject("RC"),
              Printable.reason(e),
              "See whether rping works at this address; on RoCE, let UDP port 4791 through."));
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

    ByteBuffer sent = ByteBuffer.allocate(PROBE.length);
    client.offer(ByteBuffer.wrap(PROBE));
    expect("send", sent, client, () -> node.poll(sent) > 0);

    Ring ring = new Ring(1, Region.allocate(Ring.DATA_OFFSET + 4096));
    ring.write(0, PROBE, 0, PROBE.length);
    RingShare share = open(Objects.requireNonNull(node.share(ring)));
    RingView view = open(client.view(share.descriptor()));
    ByteBuffer read = ByteBuffer.allocate(PROBE.length);
    expect("Read", read, client, () -> view.read(0, read) > 0);
    findings.add(Finding.ok(subject("RC"), "a send and a Read arrived intact"));
    findings.add(tryMulticast(client, share.announcer(), view));
  }

  private Finding tryMulticast(Link client, @Nullable Announcer announcer, RingView view)
      throws IOException {
    String subject = subject("multicast");
    if (announcer == null || !view.hearsNotices()) {
      return Finding.warning(subject, "A group cannot be joined.", NO_MULTICAST_REMEDY);
    }
    Attempt heard =
        () -> {
          announcer.announce(PROBE.length);
          return view.head() == PROBE.length;
        };
    return repeat(client, heard, NOTICE_MILLIS)
        ? Finding.ok(subject, "a notice arrived")
        : Finding.warning(
            subject, "A group was joined, but no notice arrived.", NO_MULTICAST_REMEDY);
  }

  private static void expect(String what, ByteBuffer arrived, Link client, Attempt attempt)
      throws IOException {
    if (!repeat(client, attempt, STEP_MILLIS) || !arrived.flip().equals(ByteBuffer.wrap(PROBE))) {
      throw new IOException("A " + what + " did not arrive intact.");
    }
  }

  private static boolean repeat(Link client, Attempt attempt, long millis) throws IOException {
    Deadline deadline = Deadline.afterMillis(millis);
    do {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
      client.poll(ByteBuffer.allocate(0));
      if (attempt.succeeds()) {
        return true;
      }
    } while (!deadline.hasPassed());
    return false;
  }

  private String subject(String test) {
    return test + " at " + address.getHostAddress();
  }

  private <T extends AutoCloseable> T open(T resource) {
    opened.push(resource);
    return resource;
  }
}
