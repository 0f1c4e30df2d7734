package io.weft.core.settings;

import java.util.List;

/** The options of a connection, given in its URL. */
public final class ClientSettings {
  public static final Setting<String> CLIENT_ID =
      Setting.text("clientID", "", "The client id of each connection.");
  public static final Setting<Long> CONNECT_TIMEOUT =
      Setting.millis(
          "connectTimeout",
          "10000",
          1,
          "Milliseconds allowed to reach the node, and again for each transport that is tried.");
  public static final Setting<Long> CALL_TIMEOUT =
      Setting.millis(
          "callTimeout",
          "30000",
          1,
          "Milliseconds that the node has to answer a call before the connection is given up.");
  public static final Setting<Long> SEND_TIMEOUT =
      Setting.millis(
          "sendTimeout",
          "0",
          0,
          "Milliseconds that a send may wait for room in a full destination; 0 waits until there is room.");
  public static final Setting<Long> RECEIVE_GRACE =
      Setting.millis(
          "receiveGrace",
          "1000",
          1,
          "Milliseconds that receiveNoWait and shorter receives allow the node to say that it has nothing.");
  public static final Setting<Long> CONSUMER_WINDOW_SIZE =
      Setting.size(
          "consumerWindowSize",
          "1MiB",
          0,
          1 << 30,
          "The most that a consumer fetches ahead; 0 takes a queue's messages one at a time.");
  public static final Setting<String> DESERIALIZATION_ALLOW_LIST =
      Setting.text(
          "deserializationAllowList",
          "*",
          "The classes and packages, separated by commas, that an ObjectMessage may hold; * is all.");
  public static final Setting<String> DESERIALIZATION_DENY_LIST =
      Setting.text(
          "deserializationDenyList",
          "",
          "The classes and packages, separated by commas, that an ObjectMessage may never hold.");

  public static final List<Setting<?>> ALL =
      List.of(
          CLIENT_ID,
          CONNECT_TIMEOUT,
          CALL_TIMEOUT,
          SEND_TIMEOUT,
          RECEIVE_GRACE,
          CONSUMER_WINDOW_SIZE,
          DESERIALIZATION_ALLOW_LIST,
          DESERIALIZATION_DENY_LIST);

  private ClientSettings() {}
}
