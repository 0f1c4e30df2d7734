package io.weft.ra;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.ra.connect.ConnectionTarget;
import io.weft.ra.inbound.ActivationPlan;
import io.weft.ra.inbound.BeanSubscription;
import jakarta.jms.Destination;
import jakarta.jms.Topic;
import jakarta.resource.spi.InvalidPropertyException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.NoInitialContextException;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a validated activation spec into an {@link ActivationPlan}. One thread calls at a time.
 */
final class ActivationPlanner implements ActivationPlan.Source {
  private static final Logger LOG = System.getLogger("io.weft.ra");

  private final WeftActivationSpec spec;
  private final DurableSubscriptionOwners owners;
  private final @Nullable String beanName;

  /** For a subscription that belongs to this activation alone. */
  private final String privateName = UUID.randomUUID().toString();

  private volatile @Nullable Destination destination;

  ActivationPlanner(
      WeftActivationSpec spec, @Nullable String beanName, DurableSubscriptionOwners owners) {
    this.owners = owners;
    this.spec = spec;
    this.beanName = beanName;
  }

  @Override
  public ActivationPlan resolve() throws NamingException, InvalidPropertyException {
    Destination source = destination == null ? checked(findDestination()) : destination;
    destination = source;
    ConnectionTarget target = spec.target(spec.adapter());
    String givenId = clientId(target);
    // Servers that share a subscription cannot all hold its client id.
    String clientId = spec.isSharing() ? null : givenId;
    String name = subscriptionName(givenId);
    if (spec.isDurable()) {
      List<Endpoint> nodes = ConnectionUrl.parse(target.factory().getUrl()).endpoints();
      owners.claim(
          this, new DurableSubscriptionOwners.Durable(nodes, clientId, name), spec.isSharing());
    }
    return new ActivationPlan(
        spec.adapter().connections().withoutClientId(target),
        clientId,
        new BeanSubscription(source, spec.getMessageSelector(), name, spec.isDurable()),
        spec.sessions(),
        spec.sessionMode());
  }

  @Override
  public void release() {
    owners.release(this);
  }

  /**
   * The bean's client id. Many beans may share one URL, so the URL's client id applies only to a
   * bean with a durable or shared subscription, which that id helps to name.
   */
  private @Nullable String clientId(ConnectionTarget target) throws InvalidPropertyException {
    return spec.getClientId() == null && (spec.isDurable() || spec.isSharing())
        ? target.factory().getClientID()
        : spec.getClientId();
  }

  private String subscriptionName(@Nullable String clientId) throws InvalidPropertyException {
    if (!spec.isSharing() && !spec.isDurable()) {
      return privateName;
    }
    String name = spec.getSubscriptionName() == null ? beanName : spec.getSubscriptionName();
    if (name == null) {
      throw new InvalidPropertyException(
          "The container gives this bean no name for its subscription; set subscriptionName");
    }
    return spec.isSharing() && clientId != null ? clientId + "." + name : name;
  }

  private Destination findDestination() throws NamingException, InvalidPropertyException {
    String lookup = spec.getDestinationLookup();
    if (lookup != null) {
      return JndiLookups.destination(lookup);
    }
    String name = Objects.requireNonNull(spec.getDestination());
    Boolean useJndi = spec.getUseJNDI();
    if (useJndi != null) {
      return useJndi ? JndiLookups.destination(name) : named(name);
    }
    // Artemis treats the property destination as a JNDI name and ActiveMQ Classic does not, so
    // either may be meant.
    try {
      return JndiLookups.destination(name);
    } catch (NamingException e) {
      if (name.startsWith("java:") || !meansUnbound(e)) {
        throw e;
      }
      // The server may bind it later, and a bean on a queue of this name would then get nothing.
      if (name.contains("/")) {
        throw (NamingException)
            new NameNotFoundException(
                    name
                        + " is not bound in JNDI yet. If it is the destination's own name, set useJNDI to false")
                .initCause(e);
      }
      LOG.log(
          Level.INFO,
          name
              + " is not bound in JNDI, so it is taken for the destination's own name. Set useJNDI to say which is meant");
      return named(name);
    }
  }

  /**
   * Whether a lookup failed because the name is not bound. Payara wraps that exception, and outside
   * a server there may be no JNDI at all.
   */
  private static boolean meansUnbound(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof NameNotFoundException
            || failure instanceof NoInitialContextException
            || meansUnbound(failure.getCause()));
  }

  private Destination named(String name) throws InvalidPropertyException {
    boolean topic = spec.getDestinationType() == null ? spec.isDurable() : spec.isForTopic();
    AdministeredDestination named = topic ? new AdministeredTopic() : new AdministeredQueue();
    named.setName(name);
    return named;
  }

  private Destination checked(Destination found) throws InvalidPropertyException {
    boolean topic = found instanceof Topic;
    if (spec.getDestinationType() != null && spec.isForTopic() != topic) {
      throw new InvalidPropertyException(found + " is not a " + spec.getDestinationType());
    }
    if (spec.isDurable() && !topic) {
      throw new InvalidPropertyException(found + " is no topic, so it cannot be Durable");
    }
    return found;
  }
}
