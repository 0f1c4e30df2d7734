package io.weft.core.hello;

import io.weft.core.codec.Capabilities;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.tls.Tls;
import io.weft.core.tls.TlsChannel;
import io.weft.core.tls.TlsLink;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.MovableClientLink;
import io.weft.core.transport.Services;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The client's side of one hello socket. Its methods block, up to a deadline or an interrupt. */
final class ClientHandshake implements AutoCloseable {
  private final Selector selector;
  private final @Nullable Tls tls;
  private final Endpoint endpoint;
  private final DialState dialState;
  private final long timeoutMillis;
  private final ClientLogin login;
  private @Nullable HelloSocket helloSocket;

  /** The node's first message, until the login that follows it. */
  private HandshakeMessage.@Nullable Welcome welcome;

  private HandshakeMessage.Ready ready = new HandshakeMessage.Ready("", "", List.of(), 0);

  /** The one address to connect to. If null, the endpoint's are tried in turn. */
  private @Nullable InetAddress address;

  /** Set if this hello makes the new link of a move. */
  private @Nullable String moveSecret;

  /** The group that the node must be of, or 0 for any node. */
  private long group;

  /** The timeout of the current wait, for the error message. */
  private long waitMillis;

  private volatile boolean isAwaitingWelcome;

  private record HelloSocket(
      SocketChannel socket, HandshakeFraming framing, @Nullable TlsChannel channel) {}

  ClientHandshake(Endpoint endpoint, Settings settings, DialState dialState) throws IOException {
    this.dialState = dialState;
    this.endpoint = endpoint;
    timeoutMillis = settings.get(ClientSettings.CONNECT_TIMEOUT);
    login = new ClientLogin(settings);
    tls = Tls.ofClient(settings);
    selector = Selector.open();
  }

  /** Thrown when one transport is unavailable, but another may work. */
  static final class Declined extends Exception {
    private static final long serialVersionUID = 1L;

    Declined(String reason, @Nullable Throwable cause) {
      super(reason, cause);
    }
  }

  /**
   * Makes a link over the given transport. The link then owns the socket.
   *
   * @throws IOException if the node cannot be reached at all
   */
  ClientLink take(String scheme) throws IOException, Declined {
    HandshakeMessage.Propose proposal = new HandshakeMessage.Propose(scheme, Capabilities.OWN);
    if (tls != null && !tls.allows(proposal.urlScheme())) {
      throw new Declined(
          "it is not encrypted, and this connection asks for TLS. If the fabric is trusted, give"
              + " trustedFabric=true here and on the node.",
          null);
    }
    Transport transport = usable(scheme);
    HelloSocket open = entered();
    Deadline deadline = Deadline.afterMillis(timeoutMillis);
    HandshakeMessage.Offer offer = ask(open, proposal, HandshakeMessage.Offer.class, deadline);
    ClientLink link;
    try {
      link = transport.connect(offer.details(), open.socket(), deadline);
    } catch (IOException | MalformedException e) {
      checkInterrupt();
      return takeInstead(transport.alternativeTo(offer.details()), e);
    }
    // From here on a refusal closes the socket, so the next transport starts with a new one.
    helloSocket = null;
    boolean isReady = false;
    try {
      ready = ask(open, new HandshakeMessage.Confirm(), HandshakeMessage.Ready.class, deadline);
      isReady = true;
      dialState.process = ready.process();
      TlsChannel channel = open.channel();
      return channel != null && scheme.equals("tcp") ? new TlsLink(link, channel) : link;
    } finally {
      if (!isReady) {
        link.close();
      }
    }
  }

  /**
   * Makes a TCP link. If both ends may get the faster transport later, the link can move to it, and
   * the {@link DialState} gets its ticket.
   */
  ClientLink takeTcpUntil(String faster) throws IOException, Declined {
    HelloSocket open = entered();
    if (!dialState.capabilities.has(Capabilities.MOVES)
        || (tls != null && !tls.allows(faster))
        || !Services.isInstalled(faster)) {
      return take("tcp");
    }
    open.framing().send(new HandshakeMessage.WantMove(faster));
    InetAddress node = open.socket().socket().getInetAddress();
    ClientLink link = take("tcp");
    if (ready.moveSecret().isEmpty()) {
      return link;
    }
    MovableClientLink movable = new MovableClientLink(link);
    dialState.moveTicket = new MoveTicket(movable, faster, endpoint, node, ready.moveSecret());
    return movable;
  }

  /**
   * Makes a link that the node at this address ties to the TCP link that it gave the secret for.
   */
  ClientLink takeForMove(String scheme, InetAddress node, String secret)
      throws IOException, Declined {
    address = node;
    moveSecret = secret;
    return take(scheme);
  }

  private ClientLink takeInstead(String alternative, Exception failure)
      throws IOException, Declined {
    if (alternative.isEmpty()) {
      throw new Declined(Printable.reason(failure), failure);
    }
    try {
      return take(alternative);
    } catch (Declined e) {
      throw new Declined(Printable.reason(failure) + "; and " + Printable.reason(e), e);
    }
  }

  /** What the node sent when the link was made. */
  HandshakeMessage.Ready ready() {
    return ready;
  }

  /** Whether something has accepted the socket, and has not welcomed it. Any thread may call. */
  boolean isAwaitingWelcome() {
    return isAwaitingWelcome;
  }

  Endpoint endpoint() {
    return endpoint;
  }

  /**
   * Reaches the node at one of the endpoint's addresses, and stops short of logging in. It leaves
   * the {@link DialState} alone, so several hellos may do this at once.
   *
   * @param expected the group that the node must be of, or 0 for any node
   */
  HandshakeMessage.Welcome reachAt(InetAddress node, long expected) throws IOException {
    address = node;
    group = expected;
    return hearWelcome(reach());
  }

  /**
   * Has the follower that has just referred this client relay the socket to its leader. TLS and the
   * login are then done again with the leader, so the follower passes on only their bytes.
   */
  void relay(long expected, long millis) throws IOException, Declined {
    HelloSocket open = entered();
    group = expected;
    waitMillis = Math.min(timeoutMillis, millis);
    Deadline deadline = Deadline.afterMillis(waitMillis);
    ask(open, new HandshakeMessage.Relay(), HandshakeMessage.Relaying.class, deadline);
    try {
      hearWelcome(greet(open.socket(), deadline));
    } catch (EOFException e) {
      throw new IOException("the replica cannot reach its leader.", e);
    }
  }

  private static Transport usable(String scheme) throws Declined {
    try {
      Transport transport = Services.transport(scheme);
      transport.checkUsable();
      return transport;
    } catch (IOException e) {
      throw new Declined(Printable.reason(e), e);
    }
  }

  private HelloSocket entered() throws IOException {
    if (helloSocket == null) {
      hearWelcome(reach());
    }
    HelloSocket open = Objects.requireNonNull(helloSocket);
    HandshakeMessage.Welcome unanswered = welcome;
    welcome = null;
    return unanswered == null ? open : enter(open, unanswered);
  }

  private HandshakeMessage.Welcome hearWelcome(HelloSocket open) throws IOException {
    helloSocket = open;
    waitMillis = timeoutMillis;
    HandshakeMessage.Welcome heard;
    try {
      heard = hear(open, HandshakeMessage.Welcome.class, Deadline.afterMillis(timeoutMillis));
    } catch (Declined e) {
      throw new IOException(Printable.reason(e), e);
    }
    isAwaitingWelcome = false;
    // An address that holds on the replicas' network may lead anywhere on the client's.
    if (group != 0 && heard.group() != group) {
      throw new IOException("another node is there than the replica that was named.");
    }
    welcome = heard;
    return heard;
  }

  private HelloSocket enter(HelloSocket open, HandshakeMessage.Welcome welcome) throws IOException {
    try {
      dialState.hasMetReplica |= welcome.isReplica();
      dialState.capabilities = welcome.capabilities();
      if (welcome.needsLogin()) {
        TlsChannel channel = open.channel();
        login.logIn(asking(open), channel == null ? new byte[0] : channel.binding());
      } else {
        login.skip(endpoint, dialState.purpose);
      }
      askForPartition(open, welcome);
      if (dialState.wantsSharing && welcome.capabilities().has(Capabilities.SHARED_LINKS)) {
        open.framing().send(new HandshakeMessage.WantSharing());
      }
      if (dialState.purpose == DialState.Purpose.MONITOR) {
        open.framing().send(new HandshakeMessage.Monitor());
      }
      if (moveSecret != null) {
        if (!welcome.capabilities().has(Capabilities.MOVES)) {
          throw new IOException("a node of an earlier release has taken the address.");
        }
        open.framing().send(new HandshakeMessage.Move(moveSecret));
      }
      return open;
    } catch (Declined e) {
      throw new IOException(Printable.reason(e), e);
    }
  }

  private void askForPartition(HelloSocket open, HandshakeMessage.Welcome welcome)
      throws IOException {
    int partition = dialState.partition;
    if (partition != 0 && welcome.capabilities().has(Capabilities.PARTITIONS)) {
      open.framing().send(new HandshakeMessage.WantPartition(partition));
    } else if (partition > 0) {
      throw new IOException(
          "it has no partition " + partition + ", since it is of a release without partitions.");
    }
  }

  /**
   * Gives each login message a deadline of its own, so that hashing the password does not count
   * against the timeout.
   */
  private ClientLogin.Asking asking(HelloSocket open) {
    return new ClientLogin.Asking() {
      @Override
      public <T extends HandshakeMessage> T ask(HandshakeMessage question, Class<T> expected)
          throws IOException, Declined {
        return ClientHandshake.this.ask(
            open, question, expected, Deadline.afterMillis(timeoutMillis));
      }
    };
  }

  private HelloSocket reach() throws IOException {
    InetAddress[] addresses = address == null ? resolve(endpoint) : new InetAddress[] {address};
    waitMillis = timeoutMillis;
    Deadline deadline = Deadline.afterMillis(waitMillis);
    for (int i = 0; ; i++) {
      int left = addresses.length - i;
      try {
        // An address that swallows packets must leave time for the others.
        return open(
            addresses[i], Deadline.afterMillis(deadline.remainingMillis() / left), deadline);
      } catch (IOException e) {
        checkInterrupt();
        if (left == 1 || e instanceof SSLException) {
          throw e;
        }
      }
    }
  }

  static InetAddress[] resolve(Endpoint endpoint) throws IOException {
    try {
      return InetAddress.getAllByName(endpoint.host());
    } catch (UnknownHostException e) {
      throw new IOException("the host is unknown. Check its name.", e);
    }
  }

  private HelloSocket open(InetAddress node, Deadline toConnect, Deadline toAnswer)
      throws IOException {
    SocketChannel socket = SocketChannel.open();
    HelloSocket greeted = null;
    try {
      HandshakeFraming.prepare(socket);
      connect(socket, new InetSocketAddress(node, endpoint.port()), toConnect);
      isAwaitingWelcome = true;
      greeted = greet(socket, toAnswer);
      return greeted;
    } catch (EOFException e) {
      throw new IOException(
          "it hung up without a greeting, so it is not a Weft node, or is one that is stopping.",
          e);
    } finally {
      if (greeted == null) {
        Quietly.close(socket);
      }
    }
  }

  private HelloSocket greet(SocketChannel socket, Deadline deadline) throws IOException {
    TlsChannel channel = tls == null ? null : secure(tls, socket, deadline);
    HandshakeFraming framing =
        channel == null
            ? new HandshakeFraming(socket::read, socket::write)
            : new HandshakeFraming(channel::read, channel::write);
    framing.sendVersion();
    int version = hearVersion(framing, socket, deadline);
    if (version != HandshakeFraming.VERSION) {
      throw new IOException(
          "the node speaks protocol version %d and this client version %d. Upgrade the %s."
              .formatted(
                  version,
                  HandshakeFraming.VERSION,
                  version < HandshakeFraming.VERSION ? "node" : "client"));
    }
    return new HelloSocket(socket, framing, channel);
  }

  private TlsChannel secure(Tls own, SocketChannel socket, Deadline deadline) throws IOException {
    TlsChannel channel = own.connect(endpoint, socket::read, socket::write);
    while (true) {
      switch (channel.shake()) {
        case WORK -> channel.work();
        case BYTES -> await(socket, SelectionKey.OP_READ, deadline);
        case ROOM -> await(socket, SelectionKey.OP_WRITE, deadline);
        case NOTHING -> {
          return channel;
        }
      }
    }
  }

  private int hearVersion(HandshakeFraming framing, SocketChannel socket, Deadline deadline)
      throws IOException {
    while (true) {
      byte[] foreign = framing.pollForeign();
      if (foreign != null) {
        throw HandshakeFraming.notAHello(foreign);
      }
      Integer version = framing.version();
      if (version != null) {
        return version;
      }
      await(socket, SelectionKey.OP_READ, deadline);
    }
  }

  private void connect(SocketChannel socket, InetSocketAddress address, Deadline deadline)
      throws IOException {
    try {
      socket.connect(address);
      while (!socket.finishConnect()) {
        await(socket, SelectionKey.OP_CONNECT, deadline);
      }
    } catch (ConnectException e) {
      throw new IOException(
          "the connection was refused. Check that a node is running and listens on that address.",
          e);
    } catch (UnsupportedAddressTypeException e) {
      throw new IOException("this JVM cannot use IPv6. Give an IPv4 address.", e);
    }
  }

  private <T extends HandshakeMessage> T ask(
      HelloSocket open, HandshakeMessage question, Class<T> expected, Deadline deadline)
      throws IOException, Declined {
    checkInterrupt();
    open.framing().send(question);
    return hear(open, expected, deadline);
  }

  private <T extends HandshakeMessage> T hear(
      HelloSocket open, Class<T> expected, Deadline deadline) throws IOException, Declined {
    HandshakeMessage answer;
    while ((answer = open.framing().poll()) == null) {
      await(open.socket(), SelectionKey.OP_READ, deadline);
    }
    if (answer instanceof HandshakeMessage.Refusal refusal) {
      throw new Declined("the node says " + Printable.quote(refusal.reason()), null);
    }
    if (answer instanceof HandshakeMessage.Denied denied) {
      throw new LoginDeniedException("the node says " + Printable.quote(denied.reason()));
    }
    if (answer instanceof HandshakeMessage.Referred referred) {
      throw new NotLeaderException(endpoint, referred.notLeaderReason());
    }
    if (answer instanceof HandshakeMessage.NoSuchPartition none) {
      throw new IOException(
          "it has no partition %d, since its setting partitions is %d."
              .formatted(dialState.partition, none.count()));
    }
    if (!expected.isInstance(answer)) {
      throw HandshakeMessage.outOfTurn();
    }
    return expected.cast(answer);
  }

  private void await(SocketChannel socket, int operation, Deadline deadline) throws IOException {
    long millis = deadline.remainingMillis();
    if (millis == 0) {
      throw new IOException(
          "it never answered within %d ms. Check the address and any firewall, or raise %s."
              .formatted(waitMillis, ClientSettings.CONNECT_TIMEOUT.name()));
    }
    socket.register(selector, operation);
    selector.select(key -> {}, millis);
    checkInterrupt();
  }

  static void checkInterrupt() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("Interrupted while connecting to a node");
    }
  }

  /** Closes the socket too, unless a link has it. */
  @Override
  public void close() {
    Quietly.close(selector);
    if (helloSocket != null) {
      Quietly.close(helloSocket.socket());
    }
  }
}
