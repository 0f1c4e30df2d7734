package io.weft.jms;

import java.util.function.BiConsumer;

/**
 * A factory's {@code prefetchPolicy} options as a bean, with the properties of ActiveMQ Classic's
 * {@code ActiveMQPrefetchPolicy}. A queue prefetch of 0 or 1 makes consumers take one message at a
 * time, and other numbers are ignored. Not thread-safe.
 */
public final class WeftPrefetchPolicy {
  private final OptionGroup options;

  /** A policy to give to a factory, once it has been set up. */
  public WeftPrefetchPolicy() {
    this((name, value) -> {});
  }

  WeftPrefetchPolicy(BiConsumer<String, String> onSet) {
    options = new OptionGroup("prefetchPolicy.", onSet);
  }

  void copyTo(BiConsumer<String, String> factory) {
    options.values().forEach(factory);
  }

  public void setAll(int value) {
    options.set("all", value);
  }

  public void setQueuePrefetch(int value) {
    options.set("queuePrefetch", value);
  }

  public void setQueueBrowserPrefetch(int value) {
    options.set("queueBrowserPrefetch", value);
  }

  public void setTopicPrefetch(int value) {
    options.set("topicPrefetch", value);
  }

  public void setDurableTopicPrefetch(int value) {
    options.set("durableTopicPrefetch", value);
  }

  public void setOptimizeDurableTopicPrefetch(int value) {
    options.set("optimizeDurableTopicPrefetch", value);
  }
}
