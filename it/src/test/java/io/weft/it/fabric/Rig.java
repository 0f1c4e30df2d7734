package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.access.UserAccount;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.RingView;
import io.weft.core.transport.Services;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.it.Schemes;
import io.weft.rdma.cm.ArmedBell;
import io.weft.rdma.link.LinkFacts;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import org.junit.platform.commons.support.ReflectionSupport;

/** An RDMA acceptor and the links made to it, with no hello. Closing it closes all of them. */
final class Rig implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final Transport transport = Services.transport("rdma");
  final Acceptor acceptor;

  private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();
  private long rings;

  Rig() throws IOException {
    this(Settings.DEFAULTS);
  }

  Rig(Settings given) throws IOException {
    this(given, Schemes.host());
  }

  /** An empty address stands for all. */
  Rig(Settings given, String address) throws IOException {
    Settings settings = given.with(NodeSettings.RDMA_ADDRESS, address);
    acceptor = own(transport.serve(settings, new SecureRandom().nextLong()));
  }

  <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Its socket never connects, so all that the link learns, it learns by RDMA. */
  PendingLink prepareLink() throws IOException {
    return acceptor.prepareLink(own(SocketChannel.open()), UserAccount.TRUSTED);
  }

  ClientLink connect(byte[] offer) throws IOException {
    return connect(offer, own(SocketChannel.open()));
  }

  private ClientLink connect(byte[] offer, SocketChannel socket) throws IOException {
    Deadline deadline = Deadline.afterMillis(PATIENCE.toMillis());
    return own(transport.connect(offer, socket, deadline));
  }

  InProcess.Pair pair() throws IOException {
    return pair(UserAccount.TRUSTED);
  }

  InProcess.Pair pair(UserAccount user) throws IOException {
    PendingLink pendingLink = acceptor.prepareLink(own(SocketChannel.open()), user);
    return new InProcess.Pair(connect(pendingLink.offer()), own(pendingLink.complete()));
  }

  /** A pair whose client can be given a bell, since its socket is connected. */
  InProcess.Pair pairWithControlSocket() throws IOException {
    ServerSocketChannel port =
        own(ServerSocketChannel.open()).bind(new InetSocketAddress("127.0.0.1", 0));
    SocketChannel socket = own(SocketChannel.open(port.getLocalAddress()));
    socket.configureBlocking(false);
    PendingLink pendingLink = acceptor.prepareLink(own(port.accept()), UserAccount.TRUSTED);
    return new InProcess.Pair(connect(pendingLink.offer(), socket), own(pendingLink.complete()));
  }

  /**
   * A pair whose node's end rings a bell of a sleeper. Its socket never connects, so it is not
   * watched.
   */
  InProcess.Pair pairWithNodeOn(Sleeper sleeper) throws IOException {
    InProcess.Pair pair = pair();
    ((ArmedBell)
            assertDoesNotThrow(
                () -> BrokenLinkTest.follow(pair.node(), "wire", "connection", "armedBell")))
        .attach(sleeper.newBell(() -> {}));
    return pair;
  }

  /** A ring in which the byte at each position is {@link #byteAt} it. */
  Ring ring(int capacity) {
    Ring ring = new Ring(++rings, Region.allocate(Ring.DATA_OFFSET + capacity));
    ring.write(0, bytes(0, capacity), 0, capacity);
    return ring;
  }

  static byte[] bytes(long position, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = byteAt(position + i);
    }
    return bytes;
  }

  private static byte byteAt(long position) {
    return (byte) (position % 251);
  }

  /** Of either end of a link. */
  static LinkFacts facts(Link link) {
    return assertDoesNotThrow(
        () -> {
          Object wire = BrokenLinkTest.follow(link, "wire");
          return (LinkFacts)
              ReflectionSupport.invokeMethod(wire.getClass().getDeclaredMethod("facts"), wire);
        });
  }

  /** Lets a link take in completions, without reading. */
  static void tend(Link link) throws IOException {
    link.poll(ByteBuffer.allocate(0));
  }

  static byte[] read(Link link, RingView view, long position, int length) throws IOException {
    ByteBuffer into = ByteBuffer.allocate(length);
    until(
        () -> {
          tend(link);
          view.read(position + into.position(), into);
          return !into.hasRemaining();
        });
    return into.array();
  }

  static void assertCarries(Link from, Link to) throws IOException {
    ByteBuffer out = ByteBuffer.wrap(bytes(7, 100));
    ByteBuffer in = ByteBuffer.allocate(100);
    until(
        () -> {
          tend(from);
          from.offer(out);
          to.poll(in);
          return !in.hasRemaining();
        });
    assertThat(in.array()).isEqualTo(out.array());
  }

  interface Step {
    boolean isDone() throws IOException;
  }

  /** Repeats a step on this thread, which is the links' one user. */
  static void until(Step step) throws IOException {
    Deadline deadline = Deadline.afterMillis(PATIENCE.toMillis());
    while (!step.isDone()) {
      assertThat(deadline.hasPassed()).as("patience has run out").isFalse();
      Thread.yield();
    }
  }

  @Override
  public void close() {
    opened.forEach(Quietly::close);
  }
}
