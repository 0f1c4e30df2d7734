package io.weft.ra;

import io.weft.core.settings.RedeliverySettings;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The properties of ActiveMQ Classic's and Artemis's adapters that change how messages are sent and
 * delivered. Each stands for an option of the URL.
 */
public abstract class DeliveryProperties implements Serializable {
  private static final long serialVersionUID = 1;

  private final TreeMap<String, String> values = new TreeMap<>();

  DeliveryProperties() {}

  private void put(String option, @Nullable String value) {
    if (value != null && !value.isBlank()) {
      values.put(option, value.strip());
    }
  }

  /** The options that these properties give themselves. */
  final Map<String, String> deliveryValues() {
    return Map.copyOf(values);
  }

  /**
   * Returns the options that override a URL's. As on Classic, any property of redelivery here keeps
   * all the inherited ones from applying.
   */
  final Map<String, String> deliveryOptions(DeliveryProperties inherited) {
    Map<String, String> options = new TreeMap<>(inherited.values);
    if (RedeliverySettings.POLICY.stream().anyMatch(each -> values.containsKey(each.name()))) {
      RedeliverySettings.POLICY.forEach(each -> options.remove(each.name()));
    }
    options.putAll(values);
    return options;
  }

  public @Nullable String getMaximumRedeliveries() {
    return values.get(RedeliverySettings.MAXIMUM_REDELIVERIES.name());
  }

  public void setMaximumRedeliveries(@Nullable String value) {
    put(RedeliverySettings.MAXIMUM_REDELIVERIES.name(), value);
  }

  public @Nullable String getInitialRedeliveryDelay() {
    return values.get(RedeliverySettings.INITIAL_DELAY.name());
  }

  public void setInitialRedeliveryDelay(@Nullable String value) {
    put(RedeliverySettings.INITIAL_DELAY.name(), value);
  }

  public @Nullable String getRedeliveryDelay() {
    return values.get(RedeliverySettings.DELAY.name());
  }

  public void setRedeliveryDelay(@Nullable String value) {
    put(RedeliverySettings.DELAY.name(), value);
  }

  public @Nullable String getMaximumRedeliveryDelay() {
    return values.get(RedeliverySettings.MAXIMUM_DELAY.name());
  }

  public void setMaximumRedeliveryDelay(@Nullable String value) {
    put(RedeliverySettings.MAXIMUM_DELAY.name(), value);
  }

  public @Nullable String getUseExponentialBackOff() {
    return values.get(RedeliverySettings.EXPONENTIAL.name());
  }

  public void setUseExponentialBackOff(@Nullable String value) {
    put(RedeliverySettings.EXPONENTIAL.name(), value);
  }

  public @Nullable String getRedeliveryUseExponentialBackOff() {
    return values.get(RedeliverySettings.EXPONENTIAL.name());
  }

  public void setRedeliveryUseExponentialBackOff(@Nullable String value) {
    put(RedeliverySettings.EXPONENTIAL.name(), value);
  }

  public @Nullable String getBackOffMultiplier() {
    return values.get(RedeliverySettings.MULTIPLIER.name());
  }

  public void setBackOffMultiplier(@Nullable String value) {
    put(RedeliverySettings.MULTIPLIER.name(), value);
  }

  public @Nullable String getRedeliveryBackOffMultiplier() {
    return values.get(RedeliverySettings.MULTIPLIER.name());
  }

  public void setRedeliveryBackOffMultiplier(@Nullable String value) {
    put(RedeliverySettings.MULTIPLIER.name(), value);
  }

  public @Nullable String getGroupID() {
    return values.get("groupID");
  }

  public void setGroupID(@Nullable String value) {
    put("groupID", value);
  }

  public @Nullable String getAutoGroup() {
    return values.get("autoGroup");
  }

  public void setAutoGroup(@Nullable String value) {
    put("autoGroup", value);
  }

  public @Nullable String getPreAcknowledge() {
    return values.get("preAcknowledge");
  }

  public void setPreAcknowledge(@Nullable String value) {
    put("preAcknowledge", value);
  }

  public @Nullable String getProducerMaxRate() {
    return values.get("producerMaxRate");
  }

  public void setProducerMaxRate(@Nullable String value) {
    put("producerMaxRate", value);
  }

  public @Nullable String getConsumerMaxRate() {
    return values.get("consumerMaxRate");
  }

  public void setConsumerMaxRate(@Nullable String value) {
    put("consumerMaxRate", value);
  }

  public @Nullable String getConsumerWindowSize() {
    return values.get("consumerWindowSize");
  }

  public void setConsumerWindowSize(@Nullable String value) {
    put("consumerWindowSize", value);
  }

  public @Nullable String getQueuePrefetch() {
    return values.get("prefetchPolicy.queuePrefetch");
  }

  public void setQueuePrefetch(@Nullable String value) {
    put("prefetchPolicy.queuePrefetch", value);
  }
}
