package io.weft.ra;

import io.weft.core.wait.Quietly;
import io.weft.ra.connect.Connections;
import io.weft.ra.connect.Login;
import io.weft.ra.connect.RecoveryResource;
import io.weft.ra.connect.Target;
import io.weft.ra.inbound.Activation;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.WorkManager;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.NamingException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * Weft's resource adapter. Without properties of its own it takes the system properties {@code
 * weft.url}, {@code weft.user} and {@code weft.password}. Any thread may call.
 */
public class WeftResourceAdapter extends ConnectionProperties implements ResourceAdapter {
  private static final long serialVersionUID = 1;
  private static final String DEFAULT_URL = "weft://localhost:7650";

  /** Null unless started. */
  private transient volatile @Nullable Running running;

  private record Endpoint(MessageEndpointFactory beans, ActivationSpec spec) {}

  private record Running(
      WorkManager works,
      Connections connections,
      Map<Endpoint, Activation> activations,
      Map<Target, RecoveryResource> recoveries) {}

  /** For the server. */
  public WeftResourceAdapter() {}

  @Override
  public void start(BootstrapContext server) throws ResourceAdapterInternalException {
    running =
        new Running(
            server.getWorkManager(),
            new Connections(),
            new ConcurrentHashMap<>(),
            new ConcurrentHashMap<>());
    try {
      target(this);
    } catch (InvalidPropertyException e) {
      running = null;
      throw new ResourceAdapterInternalException(e.getMessage(), e);
    }
  }

  @Override
  public void stop() {
    Running stopping = running;
    if (stopping != null) {
      stopping.activations().values().forEach(Activation::close);
      running = null;
      stopping.recoveries().values().forEach(RecoveryResource::close);
      stopping.connections().close();
    }
  }

  private Running running() throws InvalidPropertyException {
    Running now = running;
    if (now == null) {
      throw new InvalidPropertyException("The resource adapter is not running");
    }
    return now;
  }

  final Connections connections() throws InvalidPropertyException {
    return running().connections();
  }

  /** Where a factory or a bean connects. */
  final Target target(ConnectionProperties own) throws InvalidPropertyException {
    String url = given(own.getUrl(), given(getUrl(), System.getProperty("weft.url")));
    Login system = new Login(System.getProperty("weft.user"), System.getProperty("weft.password"));
    try {
      return new Target(
          connections().factory(url == null ? DEFAULT_URL : url),
          own.login().or(login()).or(system).or(Login.NONE));
    } catch (IllegalArgumentException e) {
      throw new InvalidPropertyException("The property url is wrong: " + e.getMessage(), e);
    }
  }

  @Override
  public void endpointActivation(MessageEndpointFactory beans, ActivationSpec spec)
      throws ResourceException {
    if (!(spec instanceof WeftActivationSpec weft)) {
      throw new NotSupportedException("Not Weft's activation spec: " + spec);
    }
    if (weft.getResourceAdapter() == null) {
      weft.setResourceAdapter(this);
    }
    weft.validate();
    Running now = running();
    String bean = beans.getEndpointClass().getName();
    // WildFly gives all beans one activation name.
    Planner planner = new Planner(weft, beans.getActivationName() + "/" + bean);
    Activation activation = new Activation("The bean " + bean, planner, beans, now.works());
    activation.start();
    Quietly.close(now.activations().put(new Endpoint(beans, spec), activation));
  }

  @Override
  public void endpointDeactivation(MessageEndpointFactory beans, ActivationSpec spec) {
    Running now = running;
    if (now != null) {
      Quietly.close(now.activations().remove(new Endpoint(beans, spec)));
    }
  }

  /** One resource for each node and user. It connects when it is used. */
  @Override
  public XAResource[] getXAResources(ActivationSpec[] specs) throws ResourceException {
    Running now = running();
    Set<XAResource> resources = new LinkedHashSet<>();
    for (ActivationSpec spec : specs) {
      if (spec instanceof WeftActivationSpec weft) {
        try {
          resources.add(
              now.recoveries()
                  .computeIfAbsent(
                      weft.target(this), to -> new RecoveryResource(now.connections(), to)));
        } catch (NamingException e) {
          throw new ResourceException("Cannot look up a bean's connectionFactoryLookup", e);
        }
      }
    }
    return resources.toArray(XAResource[]::new);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WeftResourceAdapter that
        && connectionValues().equals(that.connectionValues());
  }

  @Override
  public int hashCode() {
    return connectionValues().hashCode();
  }
}
