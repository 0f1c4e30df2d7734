package io.weft.ra;

import jakarta.resource.spi.InvalidPropertyException;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Other adapters' properties that bear on security. They exist to be refused, since a server only
 * warns of a property that has no setter.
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
    return name.equals("connectionParameters")
        ? "give the host, the port and any options as the property url"
        : "give it as an option of the property url";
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
}
