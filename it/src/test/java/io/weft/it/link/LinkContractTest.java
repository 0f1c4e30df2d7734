package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.transport.Services;
import io.weft.core.wait.Quietly;
import io.weft.it.Schemes;
import io.weft.it.TestCertificate;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every transport's link must do. */
@Tag("everyScheme")
@ParameterizedClass(name = "{0}")
@MethodSource("schemes")
class LinkContractTest {
  private static final int RING_CAPACITY = 4096;

  @Parameter String scheme;

  private Port port;
  private LinkEnd<ClientLink> client;
  private LinkEnd<NodeLink> node;

  /** Wherever TCP is tested, it is tested under TLS too, and shared memory in memfds too. */
  static Stream<String> schemes() {
    return Schemes.all().stream()
        .flatMap(each -> each.equals("tcp") ? Stream.of(each, "ssl") : Stream.of(each))
        .flatMap(
            each ->
                each.equals("shm") && OS.LINUX.isCurrentOs()
                    ? Stream.of(each, "shm+memfd")
                    : Stream.of(each));
  }

  private boolean isTls() {
    return scheme.equals("ssl");
  }

  private String transport() {
    return isTls() ? "tcp" : scheme;
  }

  @BeforeEach
  void connect() throws Exception {
    port =
        new Port(
            Schemes.host(),
            Port.settings(
                "allowAnonymous=true",
                "helloTimeout=" + LinkEnd.PATIENCE_MILLIS,
                isTls() ? TestCertificate.NODE.shown() : ""));
    String options = isTls() ? TestCertificate.NODE.trusted() : "";
    InProcess.Pair pair =
        scheme.equals("vm")
            ? Services.one(InProcess.class, "weft-transport-fallback").newPair()
            : new InProcess.Pair(port.dial(transport(), options), port.nextLink());
    client = new LinkEnd<>(pair.client());
    node = new LinkEnd<>(pair.node());
  }

  @AfterEach
  void disconnect() {
    Quietly.close(client);
    Quietly.close(node);
    Quietly.close(port);
  }

  @Test
  void aNewLinkNamesItsSchemeAndIsEmpty() throws Exception {
    for (LinkEnd<?> end : List.of(client, node)) {
      assertThat(end.link.scheme()).isEqualTo(transport().replace("+memfd", ""));
      assertThat(end.link.offer(ByteBuffer.allocate(0))).isZero();
      end.tend();
    }
  }

  @Test
  void bytesArriveInOrderBothWaysAtOnceHoweverTheyAreCut() throws Exception {
    byte[] up = bytes(1, 1_500_000);
    byte[] down = bytes(2, 1_500_000);

    CountDownLatch unfinished = new CountDownLatch(2);
    Future<byte[]> atNode = inBackground(() -> exchange(node, down, new Random(3), unfinished));
    byte[] atClient = exchange(client, up, new Random(4), unfinished);

    assertThat(Arrays.mismatch(atClient, down)).isEqualTo(-1);
    assertThat(Arrays.mismatch(atNode.get(), up)).isEqualTo(-1);
  }

  @Test
  void noWakeUpIsLostWhenBothEndsSleepBetweenMessages() throws Exception {
    int rounds = 300;
    Future<?> echo =
        inBackground(
            () -> {
              for (int i = 0; i < rounds; i++) {
                node.send(node.receive(16));
              }
              return null;
            });

    for (int i = 0; i < rounds; i++) {
      client.send(bytes(i, 16));
      assertThat(client.receive(16)).isEqualTo(bytes(i, 16));
    }
    echo.get();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSenderWithoutCreditIsToldToTryAgainAndIsRungWhenItCan(boolean fromClient) throws Exception {
    LinkEnd<?> sender = fromClient ? client : node;
    LinkEnd<?> receiver = fromClient ? node : client;
    byte[] pattern = bytes(5, 65_521);
    long sent = fill(sender, pattern);

    sender.arm(true);
    Future<?> draining = inBackground(() -> drain(receiver, pattern, sent));
    // Under TLS the end of the last record leaves only when its sender polls.
    LinkEnd.until(
        () -> {
          if (isTls() && sender.hasRung()) {
            sender.tend();
          }
          return draining.isDone();
        });
    draining.get();
    LinkEnd.until(
        () -> {
          receiver.tend();
          return sender.hasRung();
        });

    sender.send(bytes(6, 100));
    assertThat(receiver.receive(100)).isEqualTo(bytes(6, 100));
  }

  @Test
  void aSenderThatDoesNotAskForCreditIsRungIfItMustPollForItsBytesToLeave() throws Exception {
    byte[] pattern = bytes(10, 65_521);
    client.arm(false);
    long sent = fill(client, pattern);

    Future<Object> draining = inBackground(() -> drain(node, pattern, sent));
    LinkEnd.until(
        () -> {
          if (client.hasRung()) {
            client.arm(false);
            client.tend();
          }
          return draining.isDone();
        });

    assertThat(draining.get()).isEqualTo(sent);
  }

  @Test
  void theBellRingsForBytesAgainAfterATimeOfPolling() throws Exception {
    for (int i = 0; i < 3; i++) {
      node.link.disarm();
      client.send(bytes(i, 1));
      LinkEnd.until(() -> node.poll(ByteBuffer.allocate(1)) == 1);

      node.arm(false);
      node.tend();
      client.send(bytes(i, 8));
      node.awaitBell();
      assertThat(node.receive(8)).isEqualTo(bytes(i, 8));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCloseRingsTheOtherEndWhichThenMeetsTheEndOfTheStream(boolean byClient) throws Exception {
    LinkEnd<?> leaver = byClient ? client : node;
    LinkEnd<?> stayer = byClient ? node : client;
    stayer.arm(false);

    leaver.link.close();

    stayer.awaitBell();
    assertThatThrownBy(() -> stayer.receive(1)).isInstanceOf(EOFException.class);
  }

  @Test
  void bytesThatAreLeftUnreadDoNotRingForOneWhoWaitsOnlyForCredit() throws Exception {
    client.send(bytes(1, 100));
    fill(node, new byte[65_536]);

    // What was under way may ring a few times, but not each time.
    LinkEnd.until(
        () -> {
          node.link.poll(ByteBuffer.allocate(0));
          node.link.offer(ByteBuffer.allocate(65_536));
          node.armForCredit();
          return !node.hasRung();
        });

    assertThat(node.receive(100)).isEqualTo(bytes(1, 100));
  }

  @Test
  void aSenderThatWaitsForCreditLearnsOfTheOtherEndsClose() throws Exception {
    fill(client, new byte[65_536]);
    client.arm(true);

    node.link.close();

    client.awaitBell();
    assertThatThrownBy(() -> client.receive(1)).isInstanceOf(EOFException.class);
  }

  @Test
  void aClosedLinkRefusesEveryUseAndClosesAgainQuietly() {
    for (Link link : List.of(node.link, client.link)) {
      link.close();

      assertThatThrownBy(() -> link.offer(ByteBuffer.allocate(1))).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> link.poll(ByteBuffer.allocate(1))).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> link.arm(true)).isInstanceOf(IOException.class);
      link.disarm();
      link.close();
    }
  }

  @Test
  void anInterruptedThreadCanUseALinkWithoutClosingIt() throws Exception {
    Thread.currentThread().interrupt();
    try {
      client.send(bytes(7, 64));
      assertThat(node.receive(64)).isEqualTo(bytes(7, 64));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    node.send(bytes(8, 64));
    assertThat(client.receive(64)).isEqualTo(bytes(8, 64));
  }

  @Test
  void aSharedRingIsAnnouncedAndReadAcrossItsWrap() throws Exception {
    Ring ring = newRing();
    try (RingShare share = node.link.share(ring)) {
      if (share == null) {
        assertThat(transport()).as("a link that cannot share").isEqualTo("tcp");
        return;
      }
      try (RingView view = client.link.view(share.descriptor())) {
        for (int position = 0; position < 3 * RING_CAPACITY; position += 1500) {
          byte[] record = bytes(position, 1500);
          client.arm(false);
          ring.write(position, record, 0, record.length);
          ring.publish(position + record.length);

          awaitNotice(share, view, ring.head());
          assertThat(read(view, position, record.length)).isEqualTo(record);
        }
      }
    } finally {
      ring.region().release();
    }
  }

  /** The letters are the client, the node, the view, the share and the ring's owner. */
  @ParameterizedTest
  @ValueSource(strings = {"vscnr", "rvsnc", "cnsrv", "ncvsr", "rnsvc", "cvrsn"})
  void linksViewsSharesAndRingsCloseInAnyOrder(String order) throws Exception {
    Ring ring = newRing();
    RingShare share = node.link.share(ring);
    RingView view = share == null ? null : client.link.view(share.descriptor());
    Announcer announcer = share == null ? null : share.announcer();

    for (char next : order.toCharArray()) {
      if (announcer != null && order.indexOf(next) <= order.indexOf('s')) {
        announcer.announce(0);
      }
      AutoCloseable part =
          switch (next) {
            case 'c' -> client.link;
            case 'n' -> node.link;
            case 'v' -> view;
            case 's' -> share;
            default -> ring.region()::release;
          };
      if (part != null) {
        part.close();
      }
    }

    LinkEnd.until(() -> isFreed(ring.region()));
    if (view != null) {
      view.close();
      assertThatThrownBy(() -> view.read(0, ByteBuffer.allocate(8)))
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void aDescriptorThatNamesNoRingIsRefusedAndTheLinkLivesOn() throws Exception {
    assertThatThrownBy(() -> client.link.view(new byte[] {1, 2, 3}))
        .isInstanceOf(IOException.class);

    client.send(bytes(9, 8));
    assertThat(node.receive(8)).isEqualTo(bytes(9, 8));
  }

  private Ring newRing() {
    return new Ring(
        1, port.handshakeListener.transports().allocate(Ring.DATA_OFFSET + RING_CAPACITY));
  }

  private static boolean isFreed(Region region) {
    try {
      region.retain().release();
      return false;
    } catch (IllegalStateException freed) {
      return true;
    }
  }

  private void awaitNotice(RingShare share, RingView view, long head) throws Exception {
    Announcer announcer = share.announcer();
    if (announcer == null || !view.hearsNotices()) {
      return;
    }
    announcer.announce(head);
    LinkEnd.until(
        () -> {
          if (announcer.isLossy()) {
            announcer.announce(head);
          }
          node.tend();
          client.tend();
          return client.hasRung() && view.head() == head;
        });
  }

  private byte[] read(RingView view, long position, int length) throws Exception {
    ByteBuffer into = ByteBuffer.allocate(length + 5).slice(5, length);
    LinkEnd.until(
        () -> {
          client.tend();
          view.read(position + into.position(), into);
          return !into.hasRemaining();
        });
    return Arrays.copyOfRange(into.array(), 5, length + 5);
  }

  /** Offers a pattern over and over until it is refused, and returns how many bytes went. */
  private static long fill(LinkEnd<?> sender, byte[] pattern) throws IOException {
    ByteBuffer rest = ByteBuffer.wrap(pattern);
    long sent = 0;
    for (int taken; (taken = sender.link.offer(rest)) > 0; ) {
      sent += taken;
      assertThat(sent).as("bytes taken with nobody reading").isLessThan(128 << 20);
      if (!rest.hasRemaining()) {
        rest.rewind();
      }
    }
    assertThat(rest.position()).isEqualTo(sent % pattern.length);
    return sent;
  }

  /** Receives what {@link #fill} has sent. */
  private static Object drain(LinkEnd<?> receiver, byte[] pattern, long sent) throws IOException {
    for (long read = 0; read < sent; read += pattern.length) {
      int length = (int) Math.min(pattern.length, sent - read);
      assertThat(receiver.receive(length)).isEqualTo(Arrays.copyOf(pattern, length));
    }
    return sent;
  }

  /** Sends bytes and receives as many, in pieces of every size, sleeping whenever it is stuck. */
  private static byte[] exchange(
      LinkEnd<?> end, byte[] outgoing, Random random, CountDownLatch unfinished) throws Exception {
    ByteBuffer out = ByteBuffer.wrap(outgoing);
    ByteBuffer in = ByteBuffer.allocate(outgoing.length);
    boolean armed = false;
    while (out.hasRemaining() || in.hasRemaining()) {
      int received = end.link.poll(piece(in, random));
      int sent = end.link.offer(piece(out, random));
      in.position(in.position() + received);
      out.position(out.position() + sent);
      if (received + sent > 0) {
        armed = false;
      } else if (armed) {
        end.awaitBell();
        armed = false;
      } else {
        end.arm(out.hasRemaining());
        armed = true;
      }
    }
    unfinished.countDown();
    LinkEnd.until(
        () -> {
          end.tend();
          return unfinished.getCount() == 0;
        });
    return in.array();
  }

  private static ByteBuffer piece(ByteBuffer whole, Random random) {
    int length = 1 + random.nextInt(1 << random.nextInt(19));
    return whole.slice(whole.position(), Math.min(length, whole.remaining()));
  }

  private static byte[] bytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  private static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "other-end");
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}
