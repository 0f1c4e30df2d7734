package io.weft.jms;

import io.weft.core.settings.RedeliverySettings;
import java.util.function.BiConsumer;

/**
 * A factory's {@code redeliveryPolicy} options as a bean, with the properties and the defaults of
 * ActiveMQ Classic's {@code RedeliveryPolicy}. Not thread-safe.
 */
public final class WeftRedeliveryPolicy {
  private final OptionGroup options;

  /** A policy to give to a factory, once it has been set up. */
  public WeftRedeliveryPolicy() {
    this((name, value) -> {});
    // Even a policy that is left as it is replaces the node's.
    setMaximumRedeliveries(Integer.parseInt(RedeliverySettings.MAXIMUM_REDELIVERIES.defaultText()));
  }

  WeftRedeliveryPolicy(BiConsumer<String, String> onSet) {
    options = new OptionGroup("redeliveryPolicy.", onSet);
  }

  void copyTo(BiConsumer<String, String> factory) {
    options.values().forEach(factory);
  }

  public void setMaximumRedeliveries(int value) {
    options.set("maximumRedeliveries", value);
  }

  public void setInitialRedeliveryDelay(long value) {
    options.set("initialRedeliveryDelay", value);
  }

  public void setRedeliveryDelay(long value) {
    options.set("redeliveryDelay", value);
  }

  public void setUseExponentialBackOff(boolean value) {
    options.set("useExponentialBackOff", value);
  }

  public void setBackOffMultiplier(double value) {
    options.set("backOffMultiplier", value);
  }

  public void setMaximumRedeliveryDelay(long value) {
    options.set("maximumRedeliveryDelay", value);
  }

  public void setUseCollisionAvoidance(boolean value) {
    options.set("useCollisionAvoidance", value);
  }

  public void setCollisionAvoidancePercent(short value) {
    options.set("collisionAvoidancePercent", value);
  }
}
