package io.weft.core.settings;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The forms of other providers' URLs that Weft refuses, each with its cause. */
final class RefusedUrls {
  private static final String LIST_NODES = "List the nodes, as in (weft://a:7650,weft://b:7650)";

  /** {@code start} has the scheme as its first group. */
  private record Form(Pattern start, String cause) {
    Form(String start, String cause) {
      this(Pattern.compile(start, Pattern.CASE_INSENSITIVE), cause);
    }
  }

  /** What follows a scheme, and never a host of the same name. */
  private static final String COLON = ":(?!\\d)";

  private static final List<Form> FORMS =
      List.of(
          new Form(
              "(discovery|multicast|zeroconf|rendezvous|ldap|udp|jgroups)" + COLON,
              "finds brokers by discovery, which Weft does not have. " + LIST_NODES),
          new Form(
              "(static|masterslave)" + COLON,
              "is for a connection between ActiveMQ Classic's brokers. " + LIST_NODES),
          new Form(
              "(fanout)" + COLON,
              "sends each message to several brokers, and a Weft connection has one node at a time. Open a connection to each, or use replicas"),
          new Form(
              "(peer)" + COLON,
              "embeds a broker that forms a network with others, which Weft's nodes do not. Connect every application to one node"),
          new Form(
              "(vm):(//)?(\\(|broker:[(/a-z])",
              "is followed by an ActiveMQ Classic broker's configuration, which Weft does not read. Write vm://NAME?listen=HOST:PORT&data=FOLDER, or the options that you need of those"),
          new Form(
              "(broker|xbean|properties)" + COLON,
              "configures an ActiveMQ Classic broker. Write vm://NAME with the node's settings as options, or start a node and give its URL"),
          new Form("(failover)" + COLON, "is inside a list. Write one list of all the nodes"),
          new Form("(mock)" + COLON, "is ActiveMQ Classic's transport for tests. Write vm://NAME"),
          new Form(
              "((?:amqp|stomp|mqtt)(?:\\+nio)?|amqpws|ws|http)://",
              "asks for another protocol, and a node speaks only Weft's. Write weft://"));

  private RefusedUrls() {}

  /**
   * Throws an {@link IllegalArgumentException} if a URL, or one node of a list, has such a form.
   */
  static void check(String text) {
    for (Form form : FORMS) {
      Matcher start = form.start().matcher(text);
      if (start.lookingAt()) {
        throw new IllegalArgumentException(
            "The scheme " + Printable.quote(start.group(1)) + " " + form.cause());
      }
    }
  }
}
