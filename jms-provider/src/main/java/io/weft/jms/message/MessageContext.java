package io.weft.jms.message;

import io.weft.core.message.Address;
import io.weft.jms.destination.ReceivedDestinations;
import io.weft.jms.destination.TemporaryOwner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the messages of one connection, or of one of its consumers, share.
 *
 * @param classes what an ObjectMessage may deserialize
 * @param owner is given to the temporary destinations in the headers of received messages
 * @param destinations turns the address that a message was sent to into its JMSDestination
 */
public record MessageContext(
    ClassFilter classes, @Nullable TemporaryOwner owner, UnaryOperator<Address> destinations) {
  /** A connection's context. */
  public MessageContext(ClassFilter classes, @Nullable TemporaryOwner owner) {
    this(classes, owner, UnaryOperator.identity());
  }

  /** The context of a consumer or a browser of this address. */
  public MessageContext consuming(Address source) {
    return new MessageContext(classes, owner, new ReceivedDestinations(source));
  }
}
