package io.weft.core.settings;

import io.weft.core.text.ClassList;
import java.util.List;
import java.util.stream.Stream;

/** The options of a connection, given in its URL. */
public final class ClientSettings {
  static final int SHORTEST_TTL = 1500;

  public static final Setting<String> CLIENT_ID =
      Setting.text("clientID", "", "The client id of each connection.");
  public static final Setting<String> USER =
      Setting.text(
          "user",
          "",
          "The user of a connection that names none. A node without users does not ask.");
  public static final Setting<String> PASSWORD =
      Setting.secret("password", "That user's password.");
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
          "Milliseconds that the node has to answer a call before the link counts as lost.");
  public static final Setting<Long> CONNECTION_TTL =
      Setting.millis(
          "connectionTTL",
          "15000",
          SHORTEST_TTL,
          "Milliseconds of silence after which each end takes the other for dead.");
  public static final Setting<Boolean> RANDOMIZE =
      Setting.flag(
          "randomize",
          "false",
          "Starts at this process's own, random place in the URL's nodes, and not at the first.");
  public static final Setting<Boolean> FOLLOW_LEADER =
      Setting.flag(
          "followLeader",
          "true",
          "Lets a replica lead the client to its group's leader, and tell it of the others. If false, only the URL's addresses are used.");
  public static final Setting<Long> INITIAL_CONNECT_ATTEMPTS =
      Setting.number(
          "initialConnectAttempts",
          "1",
          -1,
          Integer.MAX_VALUE,
          "Rounds through the URL's nodes for a new connection; -1 is no limit.");
  public static final Setting<Long> RECONNECT_ATTEMPTS =
      Setting.number(
          "reconnectAttempts",
          "-1",
          -1,
          Integer.MAX_VALUE,
          "Rounds through the URL's nodes after a link is lost; 0 gives up at once, -1 is no limit.");
  public static final Setting<Long> RECONNECT_TIMEOUT =
      Setting.millis(
          "reconnectTimeout",
          "30000",
          1,
          "Milliseconds after which reconnecting is given up; unless given, twice as long if the URL has a host name. If reconnectAttempts is given, this applies only if it is given too.");
  public static final Setting<Long> RETRY_INTERVAL =
      Setting.millis(
          "retryInterval",
          "100",
          1,
          "Milliseconds before the second round, less up to half at random.");
  public static final Setting<Double> RETRY_INTERVAL_MULTIPLIER =
      Setting.factor("retryIntervalMultiplier", "2", "How much longer each further round waits.");
  public static final Setting<Long> MAX_RETRY_INTERVAL =
      Setting.millis(
          "maxRetryInterval", "2000", 1, "Milliseconds at which that wait stops growing.");
  public static final Setting<Long> DISK_FULL_TIMEOUT =
      Setting.millis(
          "diskFullTimeout",
          "10000",
          0,
          "Milliseconds that a persistent send or a commit waits for room on the node's disk.");
  public static final Setting<Boolean> BLOCK_ON_ACKNOWLEDGE =
      Setting.flag(
          "blockOnAcknowledge",
          "false",
          "Makes a persistent message's acknowledgement wait until it is on the node's disk.");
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
  public static final Setting<Long> MIN_LARGE_MESSAGE_SIZE =
      Setting.size(
          "minLargeMessageSize",
          "256KiB",
          0,
          Integer.MAX_VALUE,
          "The size from which a message crosses in fragments, between other sessions' frames; less than 8 KiB counts as 8 KiB.");
  public static final Setting<Boolean> DIRECT =
      Setting.flag(
          "direct",
          "true",
          "Lets steady traffic that needs no store go straight between clients, on the node's host or by RDMA.");
  public static final Setting<String> DESERIALIZATION_ALLOW_LIST =
      Setting.checkedText(
          "deserializationAllowList",
          ClassList.DEFAULT,
          "The classes and packages, separated by commas, that an ObjectMessage may hold; default is plain data, and * is all.",
          ClassList::allowing);
  public static final Setting<String> DESERIALIZATION_DENY_LIST =
      Setting.checkedText(
          "deserializationDenyList",
          "",
          "The classes and packages, separated by commas, that an ObjectMessage may never hold.",
          ClassList::denying);

  private static final List<Setting<?>> OWN =
      List.of(
          CLIENT_ID,
          USER,
          PASSWORD,
          CONNECT_TIMEOUT,
          CALL_TIMEOUT,
          CONNECTION_TTL,
          RANDOMIZE,
          FOLLOW_LEADER,
          INITIAL_CONNECT_ATTEMPTS,
          RECONNECT_ATTEMPTS,
          RECONNECT_TIMEOUT,
          RETRY_INTERVAL,
          RETRY_INTERVAL_MULTIPLIER,
          MAX_RETRY_INTERVAL,
          DISK_FULL_TIMEOUT,
          BLOCK_ON_ACKNOWLEDGE,
          SEND_TIMEOUT,
          RECEIVE_GRACE,
          CONSUMER_WINDOW_SIZE,
          MIN_LARGE_MESSAGE_SIZE,
          DIRECT,
          WaitSettings.WAIT_STRATEGY,
          DESERIALIZATION_ALLOW_LIST,
          DESERIALIZATION_DENY_LIST);

  public static final List<Setting<?>> ALL =
      Stream.of(OWN, DeliverySettings.ALL, RedeliverySettings.ALL, TlsSettings.OF_CLIENT)
          .flatMap(List::stream)
          .toList();

  private ClientSettings() {}
}
