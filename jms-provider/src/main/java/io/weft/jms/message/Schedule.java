package io.weft.jms.message;

import io.weft.client.ProducerChannel.SendOptions;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.PropertyNames;
import io.weft.core.settings.Printable;
import io.weft.jms.error.Errors;
import jakarta.jms.MessageFormatException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What ActiveMQ Classic's scheduling properties ask for. Times are in milliseconds.
 *
 * @param delay the wait for the first delivery
 * @param repeat how many further deliveries the node makes, or -1 for no end
 */
public record Schedule(long delay, long period, long repeat) {
  static final String DELAY = "AMQ_SCHEDULED_DELAY";

  /** The properties that a send replaces with its schedule. */
  static final Set<String> PROPERTIES =
      Set.of(DELAY, PropertyNames.SCHEDULED_PERIOD, PropertyNames.SCHEDULED_REPEAT);

  /**
   * Returns null if the properties schedule nothing. As on Classic, a repeat alone does not, and
   * without a delay the first delivery comes after one period.
   */
  static @Nullable Schedule of(Map<String, @Nullable Object> properties)
      throws MessageFormatException {
    long delay = number(properties, DELAY);
    long period = number(properties, PropertyNames.SCHEDULED_PERIOD);
    long repeat = number(properties, PropertyNames.SCHEDULED_REPEAT);
    require(delay >= 0, DELAY + " cannot be negative");
    require(period >= 0, PropertyNames.SCHEDULED_PERIOD + " cannot be negative");
    require(
        repeat >= -1 && repeat <= Integer.MAX_VALUE,
        PropertyNames.SCHEDULED_REPEAT
            + " must be from 0 to "
            + Integer.MAX_VALUE
            + ", or -1 for no end");
    require(
        repeat >= 0 || period > 0,
        PropertyNames.SCHEDULED_REPEAT
            + " is -1, which needs a positive "
            + PropertyNames.SCHEDULED_PERIOD);
    return properties.get(DELAY) == null && properties.get(PropertyNames.SCHEDULED_PERIOD) == null
        ? null
        : new Schedule(delay > 0 ? delay : period, period, repeat);
  }

  private static long number(Map<String, @Nullable Object> properties, String name)
      throws MessageFormatException {
    Object value = properties.get(name);
    try {
      return value == null ? 0 : Conversions.toLong(value);
    } catch (MessageFormatException | NumberFormatException e) {
      throw Errors.causedBy(
          new MessageFormatException(
              "The property "
                  + name
                  + " must be a whole number, or a string of one, not "
                  + Printable.quote(String.valueOf(value))),
          e);
    }
  }

  private static void require(boolean holds, String fault) throws MessageFormatException {
    if (!holds) {
      throw new MessageFormatException("The property " + fault);
    }
  }

  public boolean repeats() {
    return repeat != 0;
  }

  /** Delays a send. Its time to live then counts from the delivery. */
  public SendOptions applyTo(SendOptions asked) {
    long life = asked.timeToLive();
    return new SendOptions(
        asked.persistent(),
        asked.priority(),
        life > 0 ? life + Math.min(delay, Long.MAX_VALUE - life) : 0,
        Math.max(delay, asked.delay()),
        false);
  }

  /** Writes the job's id, and the properties by which the node repeats the message if it is to. */
  void write(MessageWriter writer, String messageId) {
    writer.property(PropertyNames.SCHEDULED_JOB_ID, messageId);
    if (repeats()) {
      writer.property(PropertyNames.SCHEDULED_REPEAT, repeat);
      writer.property(PropertyNames.SCHEDULED_PERIOD, period);
    }
  }
}
