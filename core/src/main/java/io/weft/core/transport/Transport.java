package io.weft.core.transport;

import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/**
 * A way to carry a connection once its TCP hello is done, found by {@link java.util.ServiceLoader}.
 * Any thread may call.
 *
 * <p>The message of an {@link IOException} from here is shown to users: it says what is wrong and
 * what to do. A link owns the hello's non-blocking socket once it has been returned, and a failure
 * before that leaves the socket open and untouched, for the next transport.
 */
public interface Transport {
  String scheme();

  /** Fails if this host cannot use the transport at all, which spares asking the node. */
  default void checkUsable() throws IOException {}

  /** False if this host lacks the hardware, working or not. It loads no library. */
  default boolean isInstalled() {
    return true;
  }

  /**
   * A fingerprint of this host's environment, equal at two ends between which this transport should
   * work, or empty if it cannot work here. It is only used to suggest a faster transport, so it
   * starts nothing and loads no library.
   */
  default String localityHint() {
    return "";
  }

  /** Removes what dead nodes have left on this host. Called at each node's start. */
  default void cleanUp(Settings settings) throws IOException {}

  /**
   * Starts the node's side. Called when the transport is first needed.
   *
   * @param incarnation a random number that names this run of the node
   */
  Acceptor serve(Settings settings, long incarnation) throws IOException;

  /** Takes up a node's {@link PendingLink#offer}. May block until the deadline. */
  ClientLink connect(byte[] offer, SocketChannel socket, Deadline deadline) throws IOException;

  /**
   * The scheme to propose when {@link #connect} could not take up this offer, or empty if there is
   * none. It is this transport's scheme, a plus sign and a word, and no URL names it.
   */
  default String alternativeTo(byte[] offer) {
    return "";
  }
}
