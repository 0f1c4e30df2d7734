package io.weft.core.settings;

import io.weft.core.message.Address;
import java.util.List;

/**
 * The settings that limit what clients can create on a node. The limits on memory and disk are in
 * {@link NodeSettings}.
 */
public final class LimitSettings {
  public static final Setting<Long> MAX_CONNECTIONS =
      Setting.number("maxConnections", "10000", 1, 1_000_000, "The most connections at once.");
  public static final Setting<Long> MAX_SESSIONS =
      Setting.number("maxSessions", "65536", 1, 65_536, "The most sessions of one connection.");
  public static final Setting<Long> MAX_CONSUMERS =
      Setting.number(
          "maxConsumers", "65536", 1, 65_536, "The most consumers and browsers of one connection.");
  public static final Setting<Long> MAX_DESTINATIONS =
      Setting.number(
          "maxDestinations",
          "0",
          0,
          100_000_000,
          "The most queues, topics, temporary destinations and named subscriptions together; 0 is one for each 8 KiB of heap.");
  public static final Setting<Long> MAX_TRANSACTIONS =
      Setting.number(
          "maxTransactions",
          "100000",
          1,
          100_000_000,
          "The most XA transactions that are open, in doubt, or settled by hand and not forgotten.");
  public static final Setting<Long> MAX_NAME_LENGTH =
      Setting.number(
          "maxNameLength",
          "1024",
          64,
          Address.LONGEST_NAME,
          "The most characters in a client id, or in the name of a destination or subscription.");
  public static final Setting<Long> MAX_SELECTOR_LENGTH =
      Setting.number(
          "maxSelectorLength", "1000000", 0, 1_000_000, "The most characters in a selector.");
  public static final Setting<Long> MAX_PROPERTIES_SIZE =
      Setting.size(
          "maxPropertiesSize",
          "64MiB",
          4096,
          1 << 29,
          "The most that one message's headers and properties may take.");
  public static final Setting<Long> MAX_FRAME_SIZE =
      Setting.size(
          "maxFrameSize",
          "4MiB",
          16 * 1024,
          4 << 20,
          "The largest frame that carries no message, such as a commit or a selector.");

  static final List<Setting<?>> ALL =
      List.of(
          MAX_CONNECTIONS,
          MAX_SESSIONS,
          MAX_CONSUMERS,
          MAX_DESTINATIONS,
          MAX_TRANSACTIONS,
          MAX_NAME_LENGTH,
          MAX_SELECTOR_LENGTH,
          MAX_PROPERTIES_SIZE,
          MAX_FRAME_SIZE);

  private LimitSettings() {}
}
