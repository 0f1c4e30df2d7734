package io.weft.core.hello;

import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.MovableClientLink;
import java.io.IOException;
import java.net.InetAddress;

/** A node's leave for one TCP link to move to a faster transport. Any thread may call. */
public final class MoveTicket {
  private final MovableClientLink link;
  private final String scheme;
  private final Endpoint endpoint;
  private final InetAddress address;
  private final String secret;

  /**
   * {@code address} is the one that the link leads to, of all that the endpoint's name may have.
   */
  MoveTicket(
      MovableClientLink link,
      String scheme,
      Endpoint endpoint,
      InetAddress address,
      String secret) {
    this.link = link;
    this.scheme = scheme;
    this.endpoint = endpoint;
    this.address = address;
    this.secret = secret;
  }

  public MovableClientLink link() {
    return link;
  }

  /**
   * Logs in again, makes a link over the faster transport, and hands it to {@link #link}. It blocks
   * like {@link Dialer#dial}, and logs nothing. While this host cannot use that transport, it fails
   * without asking the node.
   */
  public void redeem(Settings settings) throws IOException {
    DialState state = new DialState(DialState.Purpose.USE);
    try (ClientHandshake handshake = new ClientHandshake(endpoint, settings, state)) {
      link.moveTo(handshake.takeForMove(scheme, address, secret));
    } catch (ClientHandshake.Declined | MalformedException e) {
      throw new IOException(Printable.reason(e), e);
    }
  }
}
