package io.weft.core.settings;

import java.util.List;

/** The settings of a node, given as flags of {@code weft node} or in a {@code vm://} URL. */
public final class NodeSettings {
  private static final long MOST = 1L << 50;

  public static final Setting<String> DATA =
      Setting.text(
          "data",
          "",
          "The node's folder. Without one, slow subscribers' messages spill to the temporary folder.");
  public static final Setting<Boolean> ALLOW_ANONYMOUS =
      Setting.flag(
          "allowAnonymous",
          "false",
          "Lets the node listen beyond loopback, where anyone who can reach it may use it.");
  public static final Setting<Long> HELLO_TIMEOUT =
      Setting.millis(
          "helloTimeout", "30000", 1, "Milliseconds that a client has to finish connecting.");
  public static final Setting<Long> MAX_MESSAGE_SIZE =
      Setting.size(
          "maxMessageSize",
          "64MiB",
          1024,
          1 << 29,
          "The largest message, with its headers and properties.");
  public static final Setting<Long> MEMORY_LIMIT =
      Setting.size(
          "memoryLimit",
          "0",
          0,
          MOST,
          "Heap for waiting messages, of which one queue may take half; 0 is a third of the heap.");
  public static final Setting<Long> RING_SIZE =
      Setting.size(
          "ringSize",
          "4MiB",
          4096,
          1 << 30,
          "The size of a topic's ring, rounded down to a power of two.");
  public static final Setting<Long> RING_MEMORY =
      Setting.size(
          "ringMemory",
          "128MiB",
          0,
          MOST,
          "Memory for full-size rings; further topics get rings of 64 KiB.");
  public static final Setting<Long> SPILL_LIMIT =
      Setting.size(
          "spillLimit",
          "4GiB",
          0,
          MOST,
          "How far a subscriber may fall behind its topic's ring before it is failed.");
  public static final Setting<String> SHM_FOLDER =
      Setting.text(
          "shmFolder",
          "",
          "Where shared-memory files go; by default /dev/shm, or else the temporary folder.");
  public static final Setting<String> RDMA_ADDRESS =
      Setting.text(
          "rdmaAddress",
          "",
          "The IP address to offer for RDMA; by default those of all active RDMA ports.");

  /**
   * Only for {@code vm://} URLs, so not in {@link #ALL}. Empty, or fit for {@link Endpoint#parse}.
   */
  public static final Setting<String> LISTEN =
      new Setting<>(
          "listen",
          "",
          "The host:port on which an embedded node also serves other processes.",
          NodeSettings::listenAddress);

  public static final List<Setting<?>> ALL =
      List.of(
          DATA,
          ALLOW_ANONYMOUS,
          HELLO_TIMEOUT,
          MAX_MESSAGE_SIZE,
          MEMORY_LIMIT,
          RING_SIZE,
          RING_MEMORY,
          SPILL_LIMIT,
          SHM_FOLDER,
          RDMA_ADDRESS);

  private NodeSettings() {}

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
