package io.weft.ra;

import jakarta.resource.spi.InvalidPropertyException;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Other adapters' properties that bear on security, or ask for something that Weft lacks. They
 * exist to be refused, since a server only warns of a property that has no setter.
 */
public abstract class RefusedProperties extends TlsProperties {
  private static final long serialVersionUID = 1;

  private final TreeMap<String, String> values = new TreeMap<>();

  RefusedProperties() {}

  private void put(String name, @Nullable String value) {
    if (value != null && !value.isBlank()) {
      values.put(name, value.strip());
    }
  }

  /**
   * Throws if any of these properties is set. The message omits the value, which may hold a
   * password.
   */
  final void checkNoneRefused() throws InvalidPropertyException {
    if (!values.isEmpty()) {
      String name = values.firstKey();
      throw new InvalidPropertyException(
          "Weft cannot honour the property " + name + ": " + advice(name));
    }
  }

  private static String advice(String name) {
    return switch (name) {
      case "connectionParameters" -> "give the host, the port and any options as the property url";
      case "enableBatch" -> "each delivery has a transaction of its own, so remove it";
      case "transactionTimeout" -> "set the bean's transaction timeout in the server";
      case "jndiParams" -> "names are looked up in the server's own JNDI, so bind them there";
      case "queuePrefix", "topicPrefix" -> "write the prefix in the destination's name";
      default -> "give it as an option of the property url";
    };
  }

  /** Like {@link #put}, for a property that has one value which asks for nothing. */
  private void putUnless(String harmless, String name, @Nullable String value) {
    if (value != null && !value.strip().equalsIgnoreCase(harmless)) {
      put(name, value);
    }
  }

  public @Nullable String getConnectionParameters() {
    return values.get("connectionParameters");
  }

  public void setConnectionParameters(@Nullable String value) {
    put("connectionParameters", value);
  }

  public @Nullable String getTrustedPackages() {
    return values.get("trustedPackages");
  }

  public void setTrustedPackages(@Nullable String value) {
    put("trustedPackages", value);
  }

  public @Nullable String getDeserializationAllowList() {
    return values.get("deserializationAllowList");
  }

  public void setDeserializationAllowList(@Nullable String value) {
    put("deserializationAllowList", value);
  }

  public @Nullable String getDeserializationDenyList() {
    return values.get("deserializationDenyList");
  }

  public void setDeserializationDenyList(@Nullable String value) {
    put("deserializationDenyList", value);
  }

  public @Nullable String getDeserializationWhiteList() {
    return values.get("deserializationWhiteList");
  }

  public void setDeserializationWhiteList(@Nullable String value) {
    put("deserializationWhiteList", value);
  }

  public @Nullable String getDeserializationBlackList() {
    return values.get("deserializationBlackList");
  }

  public void setDeserializationBlackList(@Nullable String value) {
    put("deserializationBlackList", value);
  }

  public @Nullable String getEnableBatch() {
    return values.get("enableBatch");
  }

  public void setEnableBatch(@Nullable String value) {
    putUnless("false", "enableBatch", value);
  }

  public @Nullable String getTransactionTimeout() {
    return values.get("transactionTimeout");
  }

  public void setTransactionTimeout(@Nullable String value) {
    putUnless("0", "transactionTimeout", value);
  }

  public @Nullable String getJndiParams() {
    return values.get("jndiParams");
  }

  public void setJndiParams(@Nullable String value) {
    put("jndiParams", value);
  }

  public @Nullable String getQueuePrefix() {
    return values.get("queuePrefix");
  }

  public void setQueuePrefix(@Nullable String value) {
    put("queuePrefix", value);
  }

  public @Nullable String getTopicPrefix() {
    return values.get("topicPrefix");
  }

  public void setTopicPrefix(@Nullable String value) {
    put("topicPrefix", value);
  }
}
