package io.weft.jms;

import org.jspecify.annotations.Nullable;

/**
 * The bean properties that definitions of ActiveMQ Classic's and Artemis's factories commonly set.
 * Each sets the option of its name, so one that only tunes the other provider is ignored, with a
 * warning.
 */
public abstract class FactoryProperties {
  /** Protected so that a subclass of the factory in another package can be deserialized. */
  protected FactoryProperties() {}

  /** Sets any option that the URL could give. */
  public abstract void setOption(String name, @Nullable String value);

  private void set(String name, Object value) {
    setOption(name, value.toString());
  }

  /** Returns a policy whose setters set this factory's {@code redeliveryPolicy} options. */
  public WeftRedeliveryPolicy getRedeliveryPolicy() {
    return new WeftRedeliveryPolicy(this::setOption);
  }

  /** Sets the {@code redeliveryPolicy} options that the policy holds now. */
  public void setRedeliveryPolicy(WeftRedeliveryPolicy policy) {
    policy.copyTo(this::setOption);
  }

  /** Returns a policy whose setters set this factory's {@code prefetchPolicy} options. */
  public WeftPrefetchPolicy getPrefetchPolicy() {
    return new WeftPrefetchPolicy(this::setOption);
  }

  /** Sets the {@code prefetchPolicy} options that the policy holds now. */
  public void setPrefetchPolicy(WeftPrefetchPolicy policy) {
    policy.copyTo(this::setOption);
  }

  public void setGroupID(@Nullable String value) {
    setOption("groupID", value);
  }

  public void setAutoGroup(boolean value) {
    set("autoGroup", value);
  }

  public void setPreAcknowledge(boolean value) {
    set("preAcknowledge", value);
  }

  public void setProducerMaxRate(int value) {
    set("producerMaxRate", value);
  }

  public void setConsumerMaxRate(int value) {
    set("consumerMaxRate", value);
  }

  public void setExclusiveConsumer(boolean value) {
    set("exclusiveConsumer", value);
  }

  public void setUseRetroactiveConsumer(boolean value) {
    set("useRetroactiveConsumer", value);
  }

  public void setNonBlockingRedelivery(boolean value) {
    set("nonBlockingRedelivery", value);
  }

  public void setOptimizeAcknowledge(boolean value) {
    set("optimizeAcknowledge", value);
  }

  public void setMessagePrioritySupported(boolean value) {
    set("messagePrioritySupported", value);
  }

  public void setAlwaysSyncSend(boolean value) {
    set("alwaysSyncSend", value);
  }

  public void setBlockOnNonDurableSend(boolean value) {
    set("blockOnNonDurableSend", value);
  }

  public void setBlockOnAcknowledge(boolean value) {
    set("blockOnAcknowledge", value);
  }

  public void setSendTimeout(int value) {
    set("sendTimeout", value);
  }

  public void setCallTimeout(long value) {
    set("callTimeout", value);
  }

  public void setConnectionTTL(long value) {
    set("connectionTTL", value);
  }

  public void setConsumerWindowSize(int value) {
    set("consumerWindowSize", value);
  }

  public void setMinLargeMessageSize(int value) {
    set("minLargeMessageSize", value);
  }

  public void setInitialConnectAttempts(int value) {
    set("initialConnectAttempts", value);
  }

  public void setReconnectAttempts(int value) {
    set("reconnectAttempts", value);
  }

  public void setRetryInterval(long value) {
    set("retryInterval", value);
  }

  public void setRetryIntervalMultiplier(double value) {
    set("retryIntervalMultiplier", value);
  }

  public void setMaxRetryInterval(long value) {
    set("maxRetryInterval", value);
  }

  public void setDeserializationAllowList(@Nullable String value) {
    setOption("deserializationAllowList", value);
  }

  public void setDeserializationDenyList(@Nullable String value) {
    setOption("deserializationDenyList", value);
  }

  public void setUseAsyncSend(boolean value) {
    set("useAsyncSend", value);
  }

  public void setDispatchAsync(boolean value) {
    set("dispatchAsync", value);
  }

  public void setAlwaysSessionAsync(boolean value) {
    set("alwaysSessionAsync", value);
  }

  public void setSendAcksAsync(boolean value) {
    set("sendAcksAsync", value);
  }

  public void setCopyMessageOnSend(boolean value) {
    set("copyMessageOnSend", value);
  }

  public void setUseCompression(boolean value) {
    set("useCompression", value);
  }

  public void setWatchTopicAdvisories(boolean value) {
    set("watchTopicAdvisories", value);
  }

  public void setStatsEnabled(boolean value) {
    set("statsEnabled", value);
  }

  public void setUseDedicatedTaskRunner(boolean value) {
    set("useDedicatedTaskRunner", value);
  }

  public void setOptimizeAcknowledgeTimeOut(long value) {
    set("optimizeAcknowledgeTimeOut", value);
  }

  public void setCloseTimeout(int value) {
    set("closeTimeout", value);
  }

  public void setConnectResponseTimeout(int value) {
    set("connectResponseTimeout", value);
  }

  public void setMaxThreadPoolSize(int value) {
    set("maxThreadPoolSize", value);
  }

  public void setClientIDPrefix(@Nullable String value) {
    setOption("clientIDPrefix", value);
  }

  public void setProducerWindowSize(int value) {
    set("producerWindowSize", value);
  }

  public void setConfirmationWindowSize(int value) {
    set("confirmationWindowSize", value);
  }

  public void setBlockOnDurableSend(boolean value) {
    set("blockOnDurableSend", value);
  }

  public void setClientFailureCheckPeriod(long value) {
    set("clientFailureCheckPeriod", value);
  }

  public void setCallFailoverTimeout(long value) {
    set("callFailoverTimeout", value);
  }

  public void setCacheDestinations(boolean value) {
    set("cacheDestinations", value);
  }

  public void setCompressLargeMessage(boolean value) {
    set("compressLargeMessage", value);
  }

  public void setUseGlobalPools(boolean value) {
    set("useGlobalPools", value);
  }

  public void setThreadPoolMaxSize(int value) {
    set("threadPoolMaxSize", value);
  }
}
