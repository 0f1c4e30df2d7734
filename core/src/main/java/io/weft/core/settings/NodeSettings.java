package io.weft.core.settings;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The settings of a node, given as flags of {@code weft node} or in a {@code vm://} URL. */
public final class NodeSettings {
  private static final long MOST = 1L << 50;

  public static final Setting<String> DATA =
      Setting.path(
          "data",
          "The folder for the node's journal. By default weft node uses weft-data, vm://localhost uses weft-data-localhost, and other embedded nodes have none.");
  public static final Setting<Long> PARTITIONS =
      Setting.number(
          "partitions",
          "1",
          1,
          256,
          "How many partitions share the node's work, each with a thread and a journal; unless given, as many as the data folder has. It can be raised, and never lowered.");
  public static final Setting<Long> DISK_LIMIT =
      Setting.size(
          "diskLimit",
          "0",
          0,
          MOST,
          "The most that the journal may take; 0 is all that the disk has.");
  public static final Setting<Long> SEGMENT_SIZE =
      Setting.size("segmentSize", "32MiB", 64 * 1024, 1 << 29, "The size of the journal's files.");
  public static final Setting<String> USERS =
      Setting.path(
          "users", "The file of users and roles. With one, every remote client must log in.");
  public static final Setting<String> POLICIES =
      Setting.path(
          "policies",
          "The file of policies for destinations, which the node reloads when it changes.");
  public static final Setting<Boolean> ALLOW_ANONYMOUS =
      Setting.flag(
          "allowAnonymous",
          "false",
          "Lets a node without users listen beyond loopback, where anyone who can reach it may use it.");
  public static final Setting<Long> HELLO_TIMEOUT =
      Setting.millis(
          "helloTimeout", "30000", 1, "Milliseconds that a client has to finish connecting.");
  public static final Setting<Long> MAX_MESSAGE_SIZE =
      Setting.size(
          "maxMessageSize",
          "64MiB",
          1024,
          1 << 29,
          "The largest message, with its headers and properties; unless given, no more than an eighth of the heap.");
  public static final Setting<Long> MEMORY_LIMIT =
      Setting.size(
          "memoryLimit",
          "0",
          0,
          MOST,
          "Heap for waiting messages that are not on disk, of which one queue may take half; 0 is a third of the heap.");
  public static final Setting<Long> TRANSACTION_LIMIT =
      Setting.size(
          "transactionLimit",
          "0",
          0,
          MOST,
          "Heap for uncommitted sends, past which a transaction fails; 0 is a sixth of the heap.");
  public static final Setting<Long> MAX_DELIVERY_ATTEMPTS =
      Setting.number(
          "maxDeliveryAttempts",
          "10",
          -1,
          30_000,
          "Deliveries that a message gets before it goes to DLQ; -1 is no limit.");
  public static final Setting<Long> REDELIVERY_DELAY =
      Setting.millis("redeliveryDelay", "0", 0, "Milliseconds before a message's second delivery.");
  public static final Setting<Double> REDELIVERY_DELAY_MULTIPLIER =
      Setting.factor(
          "redeliveryDelayMultiplier", "2", "How much longer each further redelivery waits.");
  public static final Setting<Long> MAX_REDELIVERY_DELAY =
      Setting.millis(
          "maxRedeliveryDelay", "60000", 0, "Milliseconds at which that delay stops growing.");
  public static final Setting<Long> ID_CACHE_SIZE =
      Setting.number(
          "idCacheSize",
          "100000",
          0,
          100_000_000,
          "How many of the latest _AMQ_DUPL_ID values the node remembers, over all destinations.");
  public static final Setting<String> LAST_VALUE_QUEUES =
      Setting.text(
          "lastValueQueues",
          "",
          "Names or wildcards, between commas, of queues that keep one message for each _AMQ_LVQ_NAME.");
  public static final Setting<Long> RING_SIZE =
      Setting.size(
          "ringSize",
          "4MiB",
          4096,
          1 << 30,
          "The size of a topic's ring, rounded down to a power of two; unless given, less on a node with RDMA clients that could not pin so much.");
  public static final Setting<Long> RING_MEMORY =
      Setting.size(
          "ringMemory",
          "128MiB",
          0,
          MOST,
          "Memory for full-size rings, up to a quarter of the heap; further topics get rings of 64 KiB or less.");
  public static final Setting<Long> SPILL_LIMIT =
      Setting.size(
          "spillLimit",
          "4GiB",
          0,
          MOST,
          "How far a plain subscriber may fall behind its topic's ring before it is failed, and how much of a queue's non-persistent backlog may be on disk.");
  public static final Setting<List<TopicRule>> TOPIC_POLICIES =
      new Setting<>(
          "topicPolicies",
          "",
          "What topics do about a slow subscriber, as in prices.#=drop,audit=block. The first match counts; with none it is spill.",
          TopicRule::parseAll);
  public static final Setting<Long> RING_IDLE_TIMEOUT =
      Setting.millis(
          "ringIdleTimeout",
          "30000",
          1000,
          "Milliseconds without a message after which a ring's pinned memory is given back.");
  public static final Setting<String> SHM_FOLDER =
      Setting.path(
          "shmFolder",
          "Where shared-memory files go; by default /dev/shm, or else the temporary folder.");
  public static final Setting<String> SOCKET_FOLDER =
      Setting.path(
          "socketFolder",
          "Where the socket goes that hands shared memory to other users and containers; by default /run/weft if the node may write there, or else shmFolder.");
  public static final Setting<Long> DIRECT_LIMIT =
      Setting.size(
          "directLimit",
          "32MiB",
          0,
          MOST,
          "The most memory for direct paths between clients; 0 grants none.");
  public static final Setting<String> RDMA_ADDRESS =
      Setting.text(
          "rdmaAddress",
          "",
          "The IP address to offer for RDMA; by default those of all active RDMA ports.");
  public static final Setting<PortRange> RDMA_PORTS =
      new Setting<>(
          "rdmaPorts",
          "7652-7779",
          "On iWARP, the TCP ports of which the node, and each producer with direct paths, takes the first that is free.",
          PortRange::parse);
  public static final Setting<Long> RDMA_TRAFFIC_CLASS =
      Setting.number(
          "rdmaTrafficClass",
          "-1",
          -1,
          255,
          "The traffic class of RDMA links at both ends, four times the DSCP; -1 is the host's default.");
  public static final Setting<Long> RDMA_ACK_TIMEOUT =
      Setting.number(
          "rdmaAckTimeout",
          "1000",
          1,
          60_000,
          "Milliseconds until an RDMA link repeats a lost packet, rounded up to 4.096 microseconds times a power of two. A link survives eight times as long without an answer.");
  public static final Setting<String> NOTICES =
      new Setting<>(
          "notices",
          "multicast",
          "How RDMA subscribers hear of new messages: multicast (the fabric's own), udp or link.",
          NodeSettings::noticeWay);
  public static final Setting<GroupRange> NOTICE_GROUPS =
      new Setting<>(
          "noticeGroups",
          "239.192.118.0-239.192.118.64",
          "The multicast groups for notices. Those by UDP take the last, and the fabric's own take the others.",
          GroupRange::parse);
  public static final Setting<Long> NOTICE_PORT =
      Setting.number("noticePort", "7651", 1, 65_535, "The port of notices that go by UDP.");
  public static final Setting<Long> NOTICE_SERVICE_LEVEL =
      Setting.number(
          "noticeServiceLevel",
          "-1",
          -1,
          15,
          "The service level of the fabric's multicast notices; -1 is that of their group.");
  public static final Setting<Long> NOTICE_TRAFFIC_CLASS =
      Setting.number(
          "noticeTrafficClass",
          "-1",
          -1,
          255,
          "The traffic class of multicast and UDP notices, four times the DSCP; -1 is that of their group.");

  /**
   * Only for {@code vm://} URLs, so not in {@link #ALL}. Empty, or fit for {@link Endpoint#parse}.
   */
  public static final Setting<String> LISTEN =
      new Setting<>(
          "listen",
          "",
          "The host:port on which an embedded node also serves other processes.",
          NodeSettings::listenAddress);

  /**
   * ActiveMQ Classic's option, so not in {@link #ALL}. It counts only when {@code vm://localhost}
   * starts; a URL that joins the running node need not repeat it.
   */
  public static final Setting<Boolean> PERSISTENT =
      Setting.flag("broker.persistent", "true", "Whether vm://localhost has a journal.");

  /** The name of the embedded node that ActiveMQ Classic's applications expect to be persistent. */
  static final String CLASSIC_NODE = "localhost";

  static final String CLASSIC_FOLDER = "weft-data-localhost";

  private static final List<Setting<?>> OWN =
      List.of(
          DATA,
          PARTITIONS,
          DISK_LIMIT,
          SEGMENT_SIZE,
          USERS,
          POLICIES,
          ALLOW_ANONYMOUS,
          HELLO_TIMEOUT,
          MAX_MESSAGE_SIZE,
          MEMORY_LIMIT,
          TRANSACTION_LIMIT,
          MAX_DELIVERY_ATTEMPTS,
          REDELIVERY_DELAY,
          REDELIVERY_DELAY_MULTIPLIER,
          MAX_REDELIVERY_DELAY,
          ID_CACHE_SIZE,
          LAST_VALUE_QUEUES,
          RING_SIZE,
          RING_MEMORY,
          SPILL_LIMIT,
          TOPIC_POLICIES,
          RING_IDLE_TIMEOUT,
          SHM_FOLDER,
          SOCKET_FOLDER,
          DIRECT_LIMIT,
          WaitSettings.WAIT_STRATEGY,
          RDMA_ADDRESS,
          RDMA_PORTS,
          RDMA_TRAFFIC_CLASS,
          RDMA_ACK_TIMEOUT,
          NOTICES,
          NOTICE_GROUPS,
          NOTICE_PORT,
          NOTICE_SERVICE_LEVEL,
          NOTICE_TRAFFIC_CLASS);

  public static final List<Setting<?>> ALL =
      Stream.of(OWN, LimitSettings.ALL, TlsSettings.OF_NODE, MonitorSettings.ALL, AuditSettings.ALL)
          .flatMap(List::stream)
          .toList();

  private NodeSettings() {}

  /** The folder with which the embedded node of this name starts; empty if it has no journal. */
  public static String dataOfEmbedded(String name, Settings settings) {
    String data = settings.get(DATA);
    return data.isEmpty() && name.equals(CLASSIC_NODE) && settings.get(PERSISTENT)
        ? CLASSIC_FOLDER
        : data;
  }

  private static String noticeWay(String text) {
    String way = text.toLowerCase(Locale.ROOT);
    Setting.require(way.matches("multicast|udp|link"), "multicast, udp or link");
    return way;
  }

  private static String listenAddress(String text) {
    try {
      if (!text.isEmpty()) {
        Endpoint.parse("weft", text);
      }
      return text;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("host:port, such as 127.0.0.1:7650 or [::1]:0", e);
    }
  }
}
