package io.weft.ra;

import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.Hashtable;
import java.util.List;
import java.util.Objects;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.Reference;
import javax.naming.Referenceable;
import javax.naming.StringRefAddr;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/** A queue or a topic that a server makes and binds. It is nothing but a name. */
public abstract sealed class AdministeredDestination
    implements Destination, Serializable, Referenceable
    permits AdministeredQueue, AdministeredTopic {
  private static final long serialVersionUID = 1;
  private static final String NAME = "name";

  private @Nullable String name;

  /** Turns a destination's reference back into the destination. */
  public static final class Factory implements ObjectFactory {
    /** For JNDI. */
    public Factory() {}

    @Override
    public @Nullable Object getObjectInstance(
        @Nullable Object object,
        @Nullable Name name,
        @Nullable Context context,
        @Nullable Hashtable<?, ?> environment) {
      if (object instanceof Reference reference && reference.get(NAME) != null) {
        for (AdministeredDestination each :
            List.of(new AdministeredQueue(), new AdministeredTopic())) {
          if (each.getClass().getName().equals(reference.getClassName())) {
            each.setName((String) reference.get(NAME).getContent());
            return each;
          }
        }
      }
      return null;
    }
  }

  AdministeredDestination() {}

  final String checkedName() throws InvalidDestinationException {
    if (name == null) {
      throw new InvalidDestinationException(
          "An administered destination needs the property name. WildFly does not pass on a"
              + " definition's destinationName: add properties = \"name=...\".");
    }
    return name;
  }

  public @Nullable String getName() {
    return name;
  }

  public void setName(@Nullable String name) {
    this.name = ConnectionProperties.given(name, this.name);
  }

  public @Nullable String getDestinationName() {
    return name;
  }

  /** What a destination definition calls {@code name}. */
  public void setDestinationName(@Nullable String name) {
    setName(name);
  }

  public @Nullable String getPhysicalName() {
    return name;
  }

  /** ActiveMQ Classic's word for {@code name}. */
  public void setPhysicalName(@Nullable String name) {
    setName(name);
  }

  public @Nullable String getAddress() {
    return name;
  }

  /** Artemis's word for {@code name}. */
  public void setAddress(@Nullable String name) {
    setName(name);
  }

  @Override
  public Reference getReference() {
    return new Reference(
        getClass().getName(), new StringRefAddr(NAME, name), Factory.class.getName(), null);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AdministeredDestination that
        && (this instanceof Topic) == (that instanceof Topic)
        && Objects.equals(name, that.name);
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(name);
  }

  @Override
  public String toString() {
    return (this instanceof Topic ? "topic " : "queue ") + name;
  }
}
