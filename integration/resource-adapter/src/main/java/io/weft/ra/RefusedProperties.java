package io.weft.ra;

import jakarta.resource.spi.InvalidPropertyException;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Other adapters' properties that bear on security. They exist to be refused, since a server only
 * warns of a property that has no setter.
 */
public abstract class RefusedProperties implements Serializable {
  private static final long serialVersionUID = 1;

  private final TreeMap<String, String> values = new TreeMap<>();

  RefusedProperties() {}

  private void put(String name, @Nullable String value) {
    if (value != null && !value.isBlank()) {
      values.put(name, value.strip());
    }
  }

  /** The message repeats no value, which may hold a password. */
  final void checkNoneRefused() throws InvalidPropertyException {
    for (Map.Entry<String, String> each : values.entrySet()) {
      String name = each.getKey();
      if (!name.equals("sslEnabled") || !each.getValue().equalsIgnoreCase("false")) {
        throw new InvalidPropertyException(
            "Weft cannot honour the property " + name + ": " + advice(name));
      }
    }
  }

  private static String advice(String name) {
    return switch (name) {
      case "connectionParameters" -> "give the host, the port and any options as the property url";
      case "sslEnabled", "trustStore", "keyStore" ->
          "it has no TLS. Remove the property only if the network is trusted";
      default -> "give it as an option of the property url";
    };
  }

  public @Nullable String getConnectionParameters() {
    return values.get("connectionParameters");
  }

  public void setConnectionParameters(@Nullable String value) {
    put("connectionParameters", value);
  }

  public @Nullable String getSslEnabled() {
    return values.get("sslEnabled");
  }

  public void setSslEnabled(@Nullable String value) {
    put("sslEnabled", value);
  }

  public @Nullable String getTrustStore() {
    return values.get("trustStore");
  }

  public void setTrustStore(@Nullable String value) {
    put("trustStore", value);
  }

  public @Nullable String getKeyStore() {
    return values.get("keyStore");
  }

  public void setKeyStore(@Nullable String value) {
    put("keyStore", value);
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
}
