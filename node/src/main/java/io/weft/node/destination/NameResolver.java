package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.name.DestinationName.Part;
import io.weft.core.name.NameOptions;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.selector.MessageSelector;
import io.weft.core.settings.Printable;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.TransitTarget;
import io.weft.node.policy.Policies;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the names that clients send into destinations. It checks no rights. For the node's thread.
 */
public final class NameResolver {
  private static final Address CLASSIC_DLQ = new Address(Address.Kind.QUEUE, "ActiveMQ.DLQ");

  private final Destinations destinations;
  private final BooleanSupplier hasEarlierReplica;

  NameResolver(Destinations destinations, BooleanSupplier hasEarlierReplica) {
    this.destinations = destinations;
    this.hasEarlierReplica = hasEarlierReplica;
  }

  static RefusedException refusal(Address given, String why) {
    return new RefusedException(
        ErrorCode.INVALID_DESTINATION, "The " + given + " cannot be used: " + why);
  }

  /** Reads the syntax of a name, and changes nothing. */
  public DestinationName read(Address given) throws RefusedException {
    Destinations.checkName(given.name());
    DestinationName name;
    try {
      name = DestinationName.parse(given, this::isLiteral);
    } catch (IllegalArgumentException e) {
      throw refusal(given, Printable.reason(e));
    }
    if (hasEarlierReplica.getAsBoolean()
        && DestinationName.needsIdioms(given)
        && !isLiteral(name.base())) {
      throw refusal(
          given,
          "a replica is of an earlier release, which does not know the syntax in its name. Upgrade every replica");
    }
    return name;
  }

  /** Whether an earlier release has stored a destination under this name, syntax and all. */
  public boolean isLiteral(Address address) {
    Destination known = destinations.existing(address);
    return known != null && known.isLiteral;
  }

  /** The destinations for a producer, which are made if need be. */
  public SendTarget toSend(DestinationName name) throws RefusedException {
    checkSendable(name);
    List<Destination> parts = findAll(name, null);
    for (Part part : name.parts()) {
      Transit transit = destinations.homes().transitTo(TransitTarget.Way.SEND, part);
      if (transit != null) {
        parts.removeIf(each -> each.address().equals(part.address()));
        parts.add(transit);
      }
    }
    return name.isComposite() ? new Composite(name.base(), parts) : parts.get(0);
  }

  /** Refuses a name that no producer in this partition can have. */
  public void checkSendable(DestinationName name) throws RefusedException {
    for (Part part : name.parts()) {
      if (part.isWildcard() && !isLiteral(part.address())) {
        throw refusal(name.base(), "a message cannot be sent to a wildcard");
      }
      checkNotScheduled(part);
    }
    // A queue forgets these options whenever it is empty and unused, and no route from here keeps
    // it.
    boolean hasPassingOptions =
        !name.options().lastValueKey().isEmpty() || name.options().get(NameOptions.EXCLUSIVE);
    if (name.isComposite()
        && hasPassingOptions
        && !name.parts().stream().allMatch(destinations.homes()::take)) {
      throw refusal(
          name.base(),
          "its parts live in several partitions, and so cannot have the options last-value and exclusive. Give the queues policies");
    }
  }

  static void checkNotScheduled(Part part) throws RefusedException {
    if (part.address().equals(Policies.SCHEDULED)) {
      throw refusal(
          part.address(),
          "it holds the node's repeating messages, and can only be browsed, purged or moved from");
    }
  }

  /** The topic for a subscriber, which is made if need be. */
  public Topic toSubscribe(DestinationName name, ClientIdentity client) throws RefusedException {
    List<Address> sources = name.parts().stream().map(Part::address).toList();
    if (sources.stream().noneMatch(Address::isTopic)) {
      throw new RefusedException(
          ErrorCode.NAMES_QUEUE,
          "The " + name.base() + " names a queue, which cannot have a subscription");
    }
    checkOneKind(name);
    return name.isComposite()
        ? destinations.composite(name.base(), sources)
        : destinations.topicToConsume(name.address(), client.id());
  }

  /** Like {@link #toSubscribe}, for a plain subscriber, which must be in its topic's partition. */
  public Topic toRead(DestinationName name, ClientIdentity client) throws RefusedException {
    Topic topic = toSubscribe(name, client);
    if (topic.patterns().isEmpty() && !destinations.homes().take(topic.address())) {
      throw Homes.elsewhere(topic.address());
    }
    return topic;
  }

  private static void checkOneKind(DestinationName name) throws RefusedException {
    if (name.parts().stream().map(part -> part.address().isTopic()).distinct().count() > 1) {
      throw refusal(name.base(), "one consumer cannot take both queues and topics");
    }
  }

  /**
   * The queues for a consumer or a browser. Those that are named without a wildcard are made if
   * need be.
   */
  public ConsumedQueues toConsume(
      DestinationName name, String selector, boolean isBrowser, ClientIdentity client)
      throws RefusedException {
    checkOneKind(name);
    if (name.parts().get(0).address().isTopic()) {
      throw refusal(name.base(), "it names a topic, so its consumer must be made from a Topic");
    }
    for (Part part : name.parts()) {
      if (!isBrowser || part.source() != null || name.options().configuresQueue()) {
        checkNotScheduled(part);
      }
      if (part.address().equals(CLASSIC_DLQ)
          && !destinations.exists(CLASSIC_DLQ)
          && !destinations.policies().isLetterQueue(CLASSIC_DLQ)) {
        throw refusal(
            CLASSIC_DLQ,
            "dead letters go to DLQ. Read that, or give a policy deadLetterQueue = ActiveMQ.DLQ");
      }
    }
    MessageSelector compiled = NamedSubscriptions.compile(selector);
    ConsumedQueues consumed = new ConsumedQueues(destinations, client.account(), compiled);
    if (name.parts().stream()
        .noneMatch(part -> part.isWildcard() || destinations.homes().take(part))) {
      throw Homes.elsewhere(name.base());
    }
    findAll(name, isBrowser ? null : compiled);
    for (Part part : name.parts()) {
      if (part.isWildcard()) {
        consumed.addWildcard(part.address());
      } else if (destinations.homes().isHere(part.address())) {
        QueueDestination queue = destinations.queueToConsume(part.address(), client.id());
        consumed.add(queue, sharedSource(part));
      }
    }
    return consumed;
  }

  /**
   * The queue before {@code ::}, whose messages the part's consumers share with its others; null if
   * there is none.
   */
  @Nullable Address sharedSource(Part part) {
    Address source = part.source();
    boolean collects =
        destinations.existing(part.address()) instanceof QueueDestination queue
            && queue.topic() != null;
    return source == null || source.isTopic() || collects ? null : source;
  }

  /**
   * Finds or makes each part that lives in this partition, except wildcards over queues. It makes
   * none if it refuses one.
   *
   * @param selector as on Artemis, the filter of a queue that {@code topic::queue} makes for a
   *     consumer
   */
  List<Destination> findAll(DestinationName name, @Nullable MessageSelector selector)
      throws RefusedException {
    NameOptions options = name.options();
    MessageSelector filter = NamedSubscriptions.compile(options.get(NameOptions.FILTER));
    List<Part> here =
        name.parts().stream()
            .filter(part -> part.isWildcard() || destinations.homes().take(part))
            .toList();
    for (Part part : here) {
      if (destinations.existing(part.address()) instanceof QueueDestination queue) {
        checkAgrees(queue, part, filter);
        checkLastValueKey(queue, options.get(NameOptions.LAST_VALUE_KEY));
      }
      checkSourceIsHere(part);
    }
    List<Destination> found = new ArrayList<>();
    for (Part part : here) {
      if (part.address().isTopic() || !part.isWildcard()) {
        boolean isNew = !destinations.exists(part.address()) && !part.address().isTemporary();
        Destination destination =
            isNew ? destinations.create(part) : destinations.find(part.address());
        if (destination instanceof QueueDestination queue) {
          MessageSelector ofNewQueue =
              filter == null && part.isFullyQualifiedTopic() ? selector : filter;
          configure(queue, options, isNew ? ofNewQueue : null);
        }
        found.add(destination);
      }
    }
    return found;
  }

  /** Only a policy can have a queue collect from another partition. */
  private void checkSourceIsHere(Part part) throws RefusedException {
    Address source = destinations.exists(part.address()) ? sharedSource(part) : part.source();
    if (source == null
        || !destinations.homes().placements().isPartitioned()
        || destinations.policies().topicOf(part.address()) != null) {
      return;
    }
    boolean isHeard =
        Wildcard.isPattern(source.name())
            ? destinations
                .homes()
                .placements()
                .table()
                .rowsOf(PlacementKey.of(part.address()))
                .stream()
                .anyMatch(row -> row.patterns().contains(source.name()))
            : destinations.homes().take(source);
    if (!isHeard) {
      throw refusal(
          part.address(),
          "it has been placed apart from the "
              + source
              + ". Choose another name, or give both a policy with one partition");
    }
  }

  /** Where a queue gets its messages from, and which it takes, are settled when it is made. */
  private static void checkAgrees(
      QueueDestination queue, Part part, @Nullable MessageSelector filter) throws RefusedException {
    Address source = part.source();
    Address topic = queue.topic();
    if (source != null
        && (topic == null ? source.isTopic() : !topic.name().equals(source.name()))) {
      throw refusal(
          queue.address(),
          "it exists, and does not collect from "
              + Printable.quote(source.name())
              + ". Choose another name for the queue, or delete it");
    }
    MessageSelector present = queue.filter();
    if (filter != null && (present == null || !present.text().equals(filter.text()))) {
      throw refusal(
          queue.address(),
          "it exists without that filter. Give it a policy with the filter, or delete it");
    }
  }

  private static void checkLastValueKey(QueueDestination queue, String key)
      throws RefusedException {
    String present = queue.queue().lastValueKey();
    if (!key.isEmpty() && !present.isEmpty() && !key.equals(present)) {
      throw refusal(queue.address(), "it has the last-value key " + Printable.quote(present));
    }
  }

  private static void configure(
      QueueDestination queue, NameOptions options, @Nullable MessageSelector filter) {
    if (options.configuresQueue() && asksForLastValues(queue, options)) {
      queue.queue().keepLastValues(options.lastValueKey());
    }
    if (filter != null || (options.configuresQueue() && asksForExclusive(queue, options))) {
      queue.setAttributes(options.get(NameOptions.EXCLUSIVE), filter);
    }
  }

  private static boolean asksForLastValues(QueueDestination queue, NameOptions options) {
    return !options.lastValueKey().isEmpty() && queue.queue().lastValueKey().isEmpty();
  }

  private static boolean asksForExclusive(QueueDestination queue, NameOptions options) {
    return options.get(NameOptions.EXCLUSIVE) && !queue.queue().isExclusive();
  }

  /** Whether the options would give a part's queue an attribute that it does not have. */
  boolean wouldChange(Part part, NameOptions options) {
    return destinations.existing(part.address()) instanceof QueueDestination queue
        ? asksForLastValues(queue, options) || asksForExclusive(queue, options)
        : !options.lastValueKey().isEmpty()
            || options.get(NameOptions.EXCLUSIVE)
            || options.isGiven(NameOptions.FILTER);
  }
}
