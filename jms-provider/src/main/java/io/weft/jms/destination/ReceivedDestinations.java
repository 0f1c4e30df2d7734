package io.weft.jms.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.name.DestinationName.Part;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the JMSDestination that one consumer's messages show. A message is stored once, under the
 * name that it was sent to, whereas ActiveMQ Classic gives each copy the name of the queue or topic
 * that holds it. Any thread may call.
 */
public final class ReceivedDestinations implements UnaryOperator<Address> {
  private static final String VIRTUAL_TOPIC = "VirtualTopic.";
  private static final String VIRTUAL_QUEUE = "Consumer.";

  private final Address consumed;
  private volatile @Nullable Answer latest;

  private record Answer(Address sent, Address shown) {}

  /** Takes the name that the consumer was opened with. */
  public ReceivedDestinations(Address consumed) {
    this.consumed = consumed;
  }

  @Override
  public Address apply(Address sent) {
    if (isPlain(sent.name())) {
      return sent;
    }
    Answer known = latest;
    if (known == null || !known.sent().equals(sent)) {
      known = new Answer(sent, resolve(sent));
      latest = known;
    }
    return known.shown();
  }

  private static boolean isPlain(String name) {
    return name.indexOf(',') < 0
        && name.indexOf('?') < 0
        && name.indexOf(':') < 0
        && !name.startsWith(VIRTUAL_TOPIC);
  }

  private Address resolve(Address sent) {
    DestinationName name = DestinationName.of(sent);
    String text = name.base().name();
    boolean isList = text.contains(",");
    if (isList ? sent.equals(consumed) : text.contains("::")) {
      return name.base();
    }
    List<Part> own = DestinationName.of(consumed).parts();
    List<Address> matches =
        name.parts().stream()
            .flatMap(
                part ->
                    own.stream()
                        .filter(each -> receives(each, part.address()))
                        .map(each -> shownBy(each, part.address())))
            .distinct()
            .toList();
    return matches.size() == 1 ? matches.get(0) : name.address();
  }

  private static boolean receives(Part own, Address sent) {
    return matches(own.address(), sent) || matches(own.source(), sent);
  }

  private static boolean matches(@Nullable Address pattern, Address sent) {
    return pattern != null
        && pattern.kind() == sent.kind()
        && new Wildcard(pattern.name()).matches(sent.name());
  }

  /** A virtual topic's message shows the queue that collected it. */
  private static Address shownBy(Part own, Address sent) {
    boolean isVirtual = own.topic() != null && own.address().name().startsWith(VIRTUAL_QUEUE);
    return isVirtual && sent.isTopic() ? own.address() : sent;
  }
}
