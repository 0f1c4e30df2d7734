package io.weft.core.name;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a destination's name stands for. A client sends each name as it was written, and the node
 * has the last word, since only it knows which names are <em>literal</em>: stored by a release that
 * read no syntax in them.
 *
 * @param base the address without its options
 * @param parts one, or several for a composite destination
 */
public record DestinationName(Address base, List<Part> parts, NameOptions options) {
  /** The most parts of a composite destination. */
  public static final int MOST_PARTS = 64;

  private static final Pattern PREFIX = Pattern.compile("(?s)(temp-)?(queue|topic)://(.*)");
  private static final Pattern WITH_OPTIONS = Pattern.compile("(?s)([^?]*)\\?(.*=.*)");
  private static final Pattern VIRTUAL_QUEUE =
      Pattern.compile("(?s)Consumer\\.(?![*#>]\\.)[^.]+\\.(VirtualTopic\\..+)");
  private static final Pattern IBM_WILDCARD = Pattern.compile("^[#+]/|/[#+](/|$)");
  private static final Pattern CLASSIC_WILDCARD = Pattern.compile("(?<=^|\\.)>(?=\\.|$)");
  private static final String FULLY_QUALIFIED = "::";

  /**
   * One queue or topic that a name stands for, or one wildcard over them.
   *
   * @param source what else feeds a queue: a topic, or the queue that is named before {@code ::}
   */
  public record Part(Address address, @Nullable Address source, boolean isWildcard) {
    /** The topic that the queue collects from, if there is one. */
    public @Nullable Address topic() {
      return source != null && source.isTopic() ? source : null;
    }

    /**
     * Whether the queue collects from a topic that was named before {@code ::}, and that its own
     * name does not tell.
     */
    public boolean isFullyQualifiedTopic() {
      return topic() != null && !VIRTUAL_QUEUE.matcher(address.name()).matches();
    }
  }

  public DestinationName {
    parts = List.copyOf(parts);
  }

  /** Takes an address as it is written. */
  public static DestinationName literal(Address address) {
    return literal(address, NameOptions.NONE);
  }

  private static DestinationName literal(Address address, NameOptions options) {
    return new DestinationName(address, List.of(literalPart(address)), options);
  }

  /** Even in a literal name, a topic's {@code *} and {@code #} are wildcards. */
  private static Part literalPart(Address address) {
    return new Part(
        address, null, address.kind() == Address.Kind.TOPIC && Wildcard.isPattern(address.name()));
  }

  /**
   * Whether an address stands for anything but the one destination of that very name, or is
   * refused.
   */
  public static boolean hasSyntax(Address address) {
    String name = address.name();
    return !address.isTemporary()
        && (name.contains(",")
            || name.contains(FULLY_QUALIFIED)
            || WITH_OPTIONS.matcher(name).matches()
            || PREFIX.matcher(name).matches()
            || CLASSIC_WILDCARD.matcher(name).find()
            || ReservedNames.serviceOf(name).isPresent()
            || (address.isTopic()
                ? IBM_WILDCARD.matcher(name).find()
                : Wildcard.isPattern(name) || VIRTUAL_QUEUE.matcher(name).matches()));
  }

  /**
   * Reads an address for a client. One that cannot be read is taken as literal, and is left to the
   * node to refuse.
   */
  public static DestinationName of(Address address) {
    try {
      return parse(address, literal -> false);
    } catch (IllegalArgumentException refused) {
      return literal(address);
    }
  }

  /**
   * Reads an address.
   *
   * @throws IllegalArgumentException with the reason, as a clause about the name
   */
  public static DestinationName parse(Address given, Predicate<Address> isLiteral) {
    if (!hasSyntax(given) || isLiteral.test(given)) {
      return literal(given);
    }
    Matcher split = WITH_OPTIONS.matcher(given.name());
    NameOptions options = split.matches() ? NameOptions.parse(split.group(2)) : NameOptions.NONE;
    Address base = split.matches() ? new Address(given.kind(), split.group(1)) : given;
    DestinationName name =
        isLiteral.test(base)
            ? literal(base, options)
            : new DestinationName(base, parseParts(base, isLiteral), options);
    Setting.require(
        !options.configuresQueue()
            || name.parts.stream().noneMatch(part -> part.isWildcard() || part.address().isTopic()),
        "it has an option for one queue, and names a topic or a wildcard. Give those a policy");
    return name;
  }

  private static List<Part> parseParts(Address base, Predicate<Address> isLiteral) {
    boolean isComposite = base.name().contains(",");
    List<Part> parts =
        (isComposite ? Printable.items(base.name()) : List.of(base.name()))
            .stream()
                .map(text -> parsePart(withoutPrefix(base.kind(), text, isComposite), isLiteral))
                .distinct()
                .toList();
    Setting.require(!parts.isEmpty(), "it has nothing but commas");
    Setting.require(parts.size() <= MOST_PARTS, "it has more than " + MOST_PARTS + " parts");
    Setting.require(
        parts.stream().map(Part::address).distinct().count() == parts.size(),
        "it names one queue with different things before ::");
    return parts;
  }

  /**
   * Reads Classic's {@code queue://NAME}, IBM MQ's {@code queue:///NAME}, and the {@code
   * topic://NAME} of both.
   */
  private static Address withoutPrefix(Address.Kind kind, String text, boolean isComposite) {
    Matcher prefix = PREFIX.matcher(text);
    if (!prefix.matches()) {
      return new Address(kind, text);
    }
    Setting.require(
        prefix.group(1) == null, "a temporary destination is made by a session, and has no prefix");
    String name = prefix.group(3);
    if (prefix.group(2).equals("topic")) {
      return new Address(Address.Kind.TOPIC, name);
    }
    Setting.require(
        isComposite || name.indexOf('/') <= 0,
        "it names one of IBM MQ's queue managers, and Weft has none to choose from. Write queue:///NAME");
    return new Address(Address.Kind.QUEUE, name.startsWith("/") ? name.substring(1) : name);
  }

  private static Part parsePart(Address address, Predicate<Address> isLiteral) {
    String name = address.name();
    int mark = name.indexOf(FULLY_QUALIFIED);
    if (mark < 0 || isLiteral.test(address)) {
      return parseSimple(address, isLiteral);
    }
    Part source = parseSimple(new Address(address.kind(), name.substring(0, mark)), isLiteral);
    Part queue =
        parseSimple(
            new Address(Address.Kind.QUEUE, name.substring(mark + FULLY_QUALIFIED.length())),
            isLiteral);
    Setting.require(!queue.isWildcard(), "the queue after :: is a wildcard");
    if (source.address().equals(queue.address())) {
      return queue;
    }
    if (queue.source() != null) {
      Setting.require(
          queue.source().name().equals(source.address().name()),
          "the queue after :: collects from another topic than the one before it");
      return queue;
    }
    Setting.require(
        address.isTopic() || (!source.isWildcard() && source.source() == null),
        "what is before :: must be a topic, or a plain queue");
    return new Part(queue.address(), source.address(), false);
  }

  /** Reads a name that has no options, commas, prefix or {@code ::} left. */
  private static Part parseSimple(Address given, Predicate<Address> isLiteral) {
    if (isLiteral.test(given)) {
      return literalPart(given);
    }
    String name = withOwnWildcard(given.name());
    Setting.require(!name.isBlank(), "it has an empty part");
    Setting.require(
        !CLASSIC_WILDCARD.matcher(name).find(), "the wildcard > may only be its last word");
    Setting.require(
        !Address.isTemporaryName(name), "a temporary destination's name must stand alone");
    Setting.require(
        !name.contains(FULLY_QUALIFIED) && !PREFIX.matcher(name).matches(),
        "it has :: or a prefix twice");
    Setting.require(
        !given.isTopic() || !IBM_WILDCARD.matcher(name).find(),
        "it has a wildcard between slashes, as IBM MQ does. Weft's * and # stand for words between dots");
    ReservedNames.serviceOf(name)
        .ifPresent(
            service -> {
              throw new IllegalArgumentException("Weft does not have " + service);
            });
    Matcher virtual = VIRTUAL_QUEUE.matcher(name);
    Address address = new Address(given.kind(), name);
    return !given.isTopic() && virtual.matches()
        ? new Part(address, new Address(Address.Kind.TOPIC, virtual.group(1)), false)
        : new Part(address, null, Wildcard.isPattern(name));
  }

  /** Writes a final {@code >}, which is ActiveMQ Classic's wildcard, as Weft's {@code #}. */
  public static String withOwnWildcard(String name) {
    return name.replaceFirst("(^|\\.)>$", "$1#");
  }

  public boolean isComposite() {
    return parts.size() > 1;
  }

  /** The address by which statistics and the journal know what the name stands for. */
  public Address address() {
    return isComposite() ? base : parts.get(0).address();
  }

  /**
   * Whether a node that reads no syntax but the last-value options would take the name for
   * something else.
   */
  public static boolean needsIdioms(Address address) {
    String rest =
        address.isTopic()
            ? address.name()
            : address
                .name()
                .replaceFirst("\\?last-value(-key)?=[^&]+(&last-value(-key)?=[^&]+)?$", "");
    return hasSyntax(new Address(address.kind(), rest));
  }
}
