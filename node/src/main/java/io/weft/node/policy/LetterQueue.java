package io.weft.node.policy;

import io.weft.core.message.Address;
import org.jspecify.annotations.Nullable;

/**
 * Where a destination's undeliverable or expired messages go.
 *
 * @param template a queue's name, in which {@code {name}} stands for the destination's; or {@code
 *     none}
 * @param fallback the queue to take if the template makes no plain name
 */
public record LetterQueue(String template, String fallback) {
  static final String NAME = "{name}";
  private static final String NONE = "none";

  /**
   * The queue for a destination's messages, or null if they are dropped. A queue that the template
   * makes is its own.
   */
  public @Nullable Address of(Address from) {
    if (template.equalsIgnoreCase(NONE)) {
      return null;
    }
    if (keeps(from)) {
      return from;
    }
    Address made = new Address(Address.Kind.QUEUE, template.replace(NAME, from.name()));
    return PolicySettings.isPlain(made) ? made : new Address(Address.Kind.QUEUE, fallback);
  }

  /**
   * Whether a queue is the end of the line, from which nothing is moved on. The default queue
   * always is.
   */
  public boolean keeps(Address queue) {
    return makes(queue) || (queue.kind() == Address.Kind.QUEUE && queue.name().equals(fallback));
  }

  /** Whether this is the queue for some destination's messages. */
  public boolean makes(Address queue) {
    String name = queue.name();
    int at = template.indexOf(NAME);
    return queue.kind() == Address.Kind.QUEUE
        && (at < 0
            ? name.equals(template) && !template.equalsIgnoreCase(NONE)
            : name.length() > template.length() - NAME.length()
                && name.startsWith(template.substring(0, at))
                && name.endsWith(template.substring(at + NAME.length())));
  }
}
