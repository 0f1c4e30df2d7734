package io.weft.ra;

import io.weft.ra.inbound.Plan;
import io.weft.ra.inbound.Subscription;
import jakarta.jms.Destination;
import jakarta.jms.Topic;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.Objects;
import java.util.UUID;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Works out what a valid activation spec asks for. One thread calls at a time. */
final class Planner implements Plan.Source {
  private final WeftActivationSpec spec;
  private final String beanName;

  /** For a subscription that belongs to this activation alone. */
  private final String privateName = UUID.randomUUID().toString();

  private volatile @Nullable Destination destination;

  Planner(WeftActivationSpec spec, String beanName) {
    this.spec = spec;
    this.beanName = beanName;
  }

  @Override
  public Plan resolve() throws NamingException, InvalidPropertyException {
    Destination source = destination == null ? checked(findDestination()) : destination;
    destination = source;
    return new Plan(
        spec.target(spec.adapter()),
        // Servers that share a subscription cannot all hold its client id.
        spec.isSharing() ? null : spec.getClientId(),
        new Subscription(source, spec.getMessageSelector(), subscriptionName(), spec.isDurable()),
        spec.sessions(),
        spec.sessionMode());
  }

  private String subscriptionName() throws InvalidPropertyException {
    String name = Objects.requireNonNullElse(spec.getSubscriptionName(), beanName);
    if (spec.isSharing()) {
      return spec.getClientId() == null ? name : spec.getClientId() + "." + name;
    }
    return spec.isDurable() ? name : privateName;
  }

  private Destination findDestination() throws NamingException, InvalidPropertyException {
    String lookup = spec.getDestinationLookup();
    if (lookup != null) {
      return Names.destination(lookup);
    }
    String name = Objects.requireNonNull(spec.getDestination());
    Boolean useJndi = spec.getUseJNDI();
    if (useJndi != null) {
      return useJndi ? Names.destination(name) : named(name);
    }
    // Artemis takes it for a JNDI name and Classic does not, so either may be meant.
    try {
      return Names.destination(name);
    } catch (NamingException e) {
      if (name.startsWith("java:")) {
        throw e;
      }
      return named(name);
    }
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
