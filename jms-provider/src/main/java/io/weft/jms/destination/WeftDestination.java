package io.weft.jms.destination;

import io.weft.client.ProducerChannel.SendOptions;
import io.weft.core.message.Address;
import io.weft.core.message.MessageWriter;
import io.weft.core.name.DestinationName;
import io.weft.core.name.NameOptions;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.jms.error.Errors;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.Map;
import javax.naming.Reference;
import javax.naming.Referenceable;
import org.jspecify.annotations.Nullable;

/** A queue or a topic. Immutable, and equal to any other with the same address. */
public abstract sealed class WeftDestination implements Destination, Serializable, Referenceable
    permits WeftQueue, WeftTopic {
  private static final long serialVersionUID = 1L;

  private final Address address;
  private transient volatile byte @Nullable [] blank;
  private transient volatile @Nullable Options parsed;

  private record Options(NameOptions all, SendOverrides ofSend) {}

  WeftDestination(Address address) {
    this.address = address;
  }

  /** The destination at an address. Only a temporary destination uses {@code owner}. */
  public static WeftDestination of(Address address, @Nullable TemporaryOwner owner) {
    return switch (address.kind()) {
      case QUEUE -> new WeftQueue(address);
      case TOPIC -> new WeftTopic(address);
      case TEMPORARY_QUEUE -> new WeftTemporaryQueue(address, owner);
      case TEMPORARY_TOPIC -> new WeftTemporaryTopic(address, owner);
    };
  }

  /**
   * Returns a Weft destination unchanged, and converts another provider's to the Weft destination
   * of the same name.
   */
  public static WeftDestination from(@Nullable Destination destination) throws JMSException {
    if (destination instanceof WeftDestination ours) {
      return ours;
    }
    if (destination instanceof Queue queue) {
      return WeftQueue.named(queue.getQueueName());
    }
    if (destination instanceof Topic topic) {
      return WeftTopic.named(topic.getTopicName());
    }
    throw new InvalidDestinationException(
        "A destination must be a queue or a topic, not "
            + (destination == null ? "null" : "a " + destination.getClass().getName()));
  }

  /** The address that a name stands for, where a queue's or a topic's is expected. */
  public static Address checkedAddress(Address.Kind kind, @Nullable String name)
      throws InvalidDestinationException {
    if (name == null || name.isEmpty() || name.length() > Address.LONGEST_NAME) {
      throw new InvalidDestinationException(
          "A destination's name must have 1 to "
              + Address.LONGEST_NAME
              + " characters, not be "
              + (name == null ? "null" : Printable.quote(name)));
    }
    Address address = Address.named(kind, name);
    if (address.isTopic() != kind.isTopic()) {
      throw new InvalidDestinationException(
          "The " + address + " cannot be used as a " + (kind.isTopic() ? "topic" : "queue"));
    }
    return address;
  }

  /** {@link #checkedAddress}, with an unchecked exception. */
  static Address addressOf(Address.Kind kind, String name) {
    try {
      return checkedAddress(kind, name);
    } catch (InvalidDestinationException e) {
      throw Errors.unchecked(e);
    }
  }

  final void deleteThrough(@Nullable TemporaryOwner owner) throws JMSException {
    if (owner == null) {
      throw new JMSException("Only the connection that created the " + address + " can delete it");
    }
    owner.deleteTemporary(address);
  }

  public final Address address() {
    return address;
  }

  /** The options in the name. If it cannot be read it has none, and the node judges it. */
  public final NameOptions options() {
    return mayHaveOptions() ? parsed().all() : NameOptions.NONE;
  }

  /** Returns a producer's options with what the name replaces in them. */
  public final SendOptions applyTo(SendOptions asked) {
    return mayHaveOptions() ? parsed().ofSend().applyTo(asked) : asked;
  }

  private boolean mayHaveOptions() {
    return address.name().indexOf('?') >= 0;
  }

  private Options parsed() {
    Options known = parsed;
    if (known == null) {
      NameOptions options = DestinationName.of(address).options();
      for (String name : options.ignored()) {
        LogOnce.warn(
            "The option "
                + Printable.quote(name)
                + " in a destination's name means nothing to Weft, and is ignored.");
      }
      known = new Options(options, new SendOverrides(options));
      parsed = known;
    }
    return known;
  }

  /** See {@link MessageWriter#blank}. The caller must not change it. */
  public final byte[] blankMessage() {
    byte[] known = blank;
    if (known == null) {
      known = MessageWriter.blank(address);
      blank = known;
    }
    return known;
  }

  @Override
  public final Reference getReference() {
    Class<?> type =
        switch (address.kind()) {
          case QUEUE -> Queue.class;
          case TOPIC -> Topic.class;
          case TEMPORARY_QUEUE -> TemporaryQueue.class;
          case TEMPORARY_TOPIC -> TemporaryTopic.class;
        };
    return References.of(type, Map.of("physicalName", address.name()));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof WeftDestination that && address.equals(that.address);
  }

  @Override
  public final int hashCode() {
    return address.hashCode();
  }

  /**
   * The name, so that a destination also survives being passed as this text. Applications log it,
   * so a name with control characters is quoted.
   */
  @Override
  public final String toString() {
    return Printable.quoteIfUnsafe(address.name());
  }
}
