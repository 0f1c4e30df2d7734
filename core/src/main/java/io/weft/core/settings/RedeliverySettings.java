package io.weft.core.settings;

import java.util.List;
import java.util.stream.Stream;

/**
 * ActiveMQ Classic's options for redelivery, which a connection gives for its own consumers. If it
 * gives any {@code redeliveryPolicy} option, the others have Classic's defaults.
 */
public final class RedeliverySettings {
  public static final Setting<Long> MAXIMUM_REDELIVERIES =
      Setting.number(
          "redeliveryPolicy.maximumRedeliveries",
          "6",
          -1,
          30_000,
          "Deliveries after the first, before a message is dead-lettered; -1 is no limit.");
  public static final Setting<Long> INITIAL_DELAY =
      Setting.millis(
          "redeliveryPolicy.initialRedeliveryDelay",
          "1000",
          0,
          "Milliseconds before the first redelivery.");
  public static final Setting<Long> DELAY =
      Setting.millis(
          "redeliveryPolicy.redeliveryDelay",
          "1000",
          0,
          "Milliseconds before each later one, without back-off.");
  public static final Setting<Boolean> EXPONENTIAL =
      Setting.flag(
          "redeliveryPolicy.useExponentialBackOff",
          "false",
          "Makes each redelivery wait longer than the last.");
  public static final Setting<Double> MULTIPLIER =
      Setting.factor("redeliveryPolicy.backOffMultiplier", "5", "How much longer.");
  public static final Setting<Long> MAXIMUM_DELAY =
      Setting.millis(
          "redeliveryPolicy.maximumRedeliveryDelay",
          "-1",
          -1,
          "Milliseconds at which that wait stops growing; -1 is no limit.");
  public static final Setting<Boolean> NON_BLOCKING =
      Setting.flag(
          "nonBlockingRedelivery",
          "false",
          "Under a redeliveryPolicy, lets later messages overtake one that waits for its redelivery.");

  public static final List<Setting<?>> POLICY =
      List.of(MAXIMUM_REDELIVERIES, INITIAL_DELAY, DELAY, EXPONENTIAL, MULTIPLIER, MAXIMUM_DELAY);

  static final List<Setting<?>> ALL =
      Stream.concat(POLICY.stream(), Stream.of(NON_BLOCKING)).toList();

  private RedeliverySettings() {}
}
