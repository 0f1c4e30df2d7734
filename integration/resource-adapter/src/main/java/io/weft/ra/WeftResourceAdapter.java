package io.weft.ra;

import io.weft.core.wait.Quietly;
import io.weft.jms.WeftConnectionFactory;
import io.weft.ra.connect.ConnectionTarget;
import io.weft.ra.connect.Connections;
import io.weft.ra.connect.RecoveryResource;
import io.weft.ra.connect.UserAndPassword;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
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

  private static final String NOT_RUNNING = "The resource adapter is not running";

  /** Null unless started. */
  private transient volatile @Nullable Running running;

  private record Endpoint(MessageEndpointFactory beans, ActivationSpec spec) {}

  private record Running(
      WorkManager works,
      Connections connections,
      Map<Endpoint, Activation> activations,
      DurableSubscriptionOwners owners,
      Map<Object, RecoveryResource> recoveries,
      AtomicBoolean stopping) {}

  /** For the server. */
  public WeftResourceAdapter() {}

  @Override
  public void start(BootstrapContext server) throws ResourceAdapterInternalException {
    running =
        new Running(
            server.getWorkManager(),
            new Connections(),
            new ConcurrentHashMap<>(),
            new DurableSubscriptionOwners(),
            new ConcurrentHashMap<>(),
            new AtomicBoolean());
    try {
      target(this);
    } catch (InvalidPropertyException e) {
      running = null;
      throw new ResourceAdapterInternalException(e.getMessage(), e);
    }
  }

  @Override
  public void stop() {
    Running now = running;
    if (now != null) {
      now.stopping().set(true);
      // Deliveries that are ending still need the pools.
      now.activations().values().forEach(Activation::close);
      running = null;
      now.recoveries().values().forEach(RecoveryResource::close);
      now.connections().close();
    }
  }

  private Running running() throws InvalidPropertyException {
    Running now = running;
    if (now == null) {
      throw new InvalidPropertyException(NOT_RUNNING);
    }
    return now;
  }

  final Connections connections() throws InvalidPropertyException {
    return running().connections();
  }

  /** Where a factory or a bean connects. */
  final ConnectionTarget target(ConnectionProperties own) throws InvalidPropertyException {
    own.checkNoneRefused();
    String url = given(own.getUrl(), given(getUrl(), System.getProperty("weft.url")));
    Map<String, String> options = new TreeMap<>(own.tlsOptions(this));
    options.putAll(own.deliveryOptions(this));
    try {
      WeftConnectionFactory factory =
          connections().factory(url == null ? DEFAULT_URL : url, options);
      return new ConnectionTarget(factory, firstLogin(own, factory.getUser() != null));
    } catch (IllegalArgumentException e) {
      throw new InvalidPropertyException(
          "The property url is wrong, or one that stands for its options is: " + e.getMessage(), e);
    }
  }

  /**
   * Takes the login from the factory or bean, then the adapter, then system properties. If the URL
   * has a user, the search stops at whichever of those gave the URL.
   */
  private UserAndPassword firstLogin(ConnectionProperties own, boolean userInUrl) {
    UserAndPassword login = UserAndPassword.NONE;
    for (ConnectionProperties each : List.of(own, this)) {
      login = login.or(each.login());
      if (userInUrl && each.getUrl() != null) {
        return login;
      }
    }
    return login.or(
        new UserAndPassword(System.getProperty("weft.user"), System.getProperty("weft.password")));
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
    // WildFly gives all beans one activation name, and Spring gives them no class.
    Class<?> type = beans.getEndpointClass();
    String name = beans.getActivationName();
    String bean = type == null ? Objects.requireNonNullElse(name, "with no name") : type.getName();
    ActivationPlanner planner =
        new ActivationPlanner(weft, type == null ? name : name + "/" + bean, now.owners());
    Activation activation = new Activation("The bean " + bean, planner, beans, now.works());
    Endpoint endpoint = new Endpoint(beans, spec);
    // Either stop() finds the activation, or this finds that the adapter is stopping.
    Quietly.close(now.activations().put(endpoint, activation));
    try {
      checkNotStopping(now);
      activation.start();
      checkNotStopping(now);
    } catch (ResourceException | RuntimeException e) {
      now.activations().remove(endpoint, activation);
      activation.close();
      throw e;
    }
  }

  private static void checkNotStopping(Running now) throws ResourceException {
    if (now.stopping().get()) {
      throw new ResourceException(NOT_RUNNING);
    }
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
        resources.add(recovery(now, weft));
      }
    }
    return resources.toArray(XAResource[]::new);
  }

  /** A spec whose target cannot be found gets a resource of its own, which tries at each use. */
  private RecoveryResource recovery(Running now, WeftActivationSpec spec) {
    try {
      ConnectionTarget target = spec.target(this);
      return now.recoveries()
          .computeIfAbsent(target, key -> new RecoveryResource(now.connections(), () -> target));
    } catch (NamingException | InvalidPropertyException e) {
      return now.recoveries()
          .computeIfAbsent(
              spec, key -> new RecoveryResource(now.connections(), () -> spec.target(this)));
    }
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
