package io.weft.ra;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import org.jspecify.annotations.Nullable;

/**
 * The properties that a managed connection factory and an activation spec share: an adapter, and
 * perhaps a client id.
 */
public abstract class ClientProperties extends ConnectionProperties
    implements ResourceAdapterAssociation {
  private static final long serialVersionUID = 1;

  private @Nullable WeftResourceAdapter adapter;
  private @Nullable String clientId;

  ClientProperties() {}

  final WeftResourceAdapter adapter() throws InvalidPropertyException {
    if (adapter == null) {
      throw new InvalidPropertyException("setResourceAdapter has not been called");
    }
    return adapter;
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) throws ResourceException {
    if (!(adapter instanceof WeftResourceAdapter weft)) {
      throw new ResourceException("Not Weft's resource adapter: " + adapter);
    }
    this.adapter = weft;
  }

  public @Nullable String getClientId() {
    return clientId;
  }

  public void setClientId(@Nullable String clientId) {
    this.clientId = given(clientId, this.clientId);
  }

  public @Nullable String getClientID() {
    return clientId;
  }

  /** Artemis's name for {@code clientId}. */
  public void setClientID(@Nullable String clientId) {
    setClientId(clientId);
  }
}
