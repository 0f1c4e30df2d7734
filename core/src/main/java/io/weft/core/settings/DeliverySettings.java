package io.weft.core.settings;

import java.util.List;

/**
 * The options by which a connection changes what each of its producers and consumers does. They
 * have the names and the meanings that Artemis, ActiveMQ Classic or Qpid JMS gives them.
 */
public final class DeliverySettings {
  public static final Setting<String> GROUP_ID =
      Setting.text(
          "groupID",
          "",
          "The JMSXGroupID of every message that is sent, whatever the message says.");
  public static final Setting<Boolean> AUTO_GROUP =
      Setting.flag(
          "autoGroup",
          "false",
          "Puts each producer's messages in a group of their own, whatever groupID says.");
  public static final Setting<Long> PRODUCER_MAX_RATE = rate("producerMaxRate", "producer sends");
  public static final Setting<Long> CONSUMER_MAX_RATE =
      rate("consumerMaxRate", "consumer receives");
  public static final Setting<Boolean> BLOCK_ON_NON_DURABLE_SEND =
      Setting.flag(
          "blockOnNonDurableSend",
          "false",
          "Makes a non-persistent send outside a transaction wait until the node has the message.");
  public static final Setting<Boolean> PRE_ACKNOWLEDGE =
      Setting.flag(
          "preAcknowledge",
          "false",
          "Acknowledges each message before it is delivered, in a transaction too, so that none comes again and some may be lost.");
  public static final Setting<Boolean> OPTIMIZE_ACKNOWLEDGE =
      Setting.flag(
          "optimizeAcknowledge", "false", "Makes AUTO_ACKNOWLEDGE act as DUPS_OK_ACKNOWLEDGE.");
  public static final Setting<Boolean> EXCLUSIVE_CONSUMER =
      Setting.flag(
          "exclusiveConsumer",
          "false",
          "Gives each queue's consumer the option consumer.exclusive.");
  public static final Setting<Boolean> RETROACTIVE_CONSUMER =
      Setting.flag(
          "useRetroactiveConsumer",
          "false",
          "Gives each topic's consumer the option consumer.retroactive.");
  public static final Setting<Boolean> DAEMON_THREAD =
      Setting.flag(
          "useDaemonThread", "false", "Lets the JVM exit while a message listener is set.");

  static final List<Setting<?>> ALL =
      List.of(
          GROUP_ID,
          AUTO_GROUP,
          PRODUCER_MAX_RATE,
          CONSUMER_MAX_RATE,
          BLOCK_ON_NON_DURABLE_SEND,
          PRE_ACKNOWLEDGE,
          OPTIMIZE_ACKNOWLEDGE,
          EXCLUSIVE_CONSUMER,
          RETROACTIVE_CONSUMER,
          DAEMON_THREAD);

  private DeliverySettings() {}

  private static Setting<Long> rate(String name, String action) {
    return Setting.number(
        name,
        "-1",
        -1,
        Integer.MAX_VALUE,
        "The most messages that one " + action + " in a second; -1 or 0 is no limit.");
  }
}
