package io.weft.node.audit;

import io.weft.core.settings.Endpoint;
import java.net.InetSocketAddress;

/**
 * Who caused an event, and by which way in. The log has null for what is empty here.
 *
 * @param user for a refused login, the name that was tried
 * @param from an IP address and port, or a file's path
 * @param via {@code client}, {@code http}, {@code file} or {@code node}
 */
public record Initiator(String user, String from, String via) {
  static final Initiator NODE = new Initiator("", "", "node");

  /** An application or a command. */
  public static Initiator client(String user, String address) {
    return new Initiator(user, address, "client");
  }

  public static Initiator http(String user, InetSocketAddress peer) {
    return new Initiator(user, textOf(peer), "http");
  }

  /** An IP address and port, as the log has them. */
  public static String textOf(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return new Endpoint("tcp", host, address.getPort()).hostAndPort();
  }

  /** Whoever has edited a file, which the node cannot know. */
  public static Initiator editorOf(String file) {
    return new Initiator("", file, "file");
  }
}
