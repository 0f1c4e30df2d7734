package io.weft.jms.session;

import io.weft.core.message.PropertyNames;
import io.weft.jms.error.JmsApi;
import jakarta.jms.ConnectionMetaData;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** What a connection says of the specification and the provider. */
final class MetaData implements ConnectionMetaData {
  @Override
  public String getJMSVersion() {
    return getJMSMajorVersion() + "." + getJMSMinorVersion();
  }

  @Override
  public int getJMSMajorVersion() {
    return JmsApi.OWN == JmsApi.JAVAX ? 2 : 3;
  }

  @Override
  public int getJMSMinorVersion() {
    return JmsApi.OWN == JmsApi.JAVAX ? 0 : 1;
  }

  @Override
  public String getJMSProviderName() {
    return "Weft";
  }

  @Override
  public String getProviderVersion() {
    return getProviderMajorVersion() + "." + getProviderMinorVersion();
  }

  @Override
  public int getProviderMajorVersion() {
    return 0;
  }

  @Override
  public int getProviderMinorVersion() {
    return 1;
  }

  @Override
  public Enumeration<String> getJMSXPropertyNames() {
    return Collections.enumeration(
        List.of(
            PropertyNames.GROUP_ID,
            PropertyNames.GROUP_SEQUENCE,
            PropertyNames.DELIVERY_COUNT,
            PropertyNames.USER_ID));
  }
}
