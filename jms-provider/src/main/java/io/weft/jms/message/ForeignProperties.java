package io.weft.jms.message;

import io.weft.core.message.PropertyNames;
import jakarta.jms.MessageFormatException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The message properties by which an application asks another broker for something. */
final class ForeignProperties {
  private ForeignProperties() {}

  /** A quick test that is true of every name that a send must act on, and of few others. */
  static boolean mayInstruct(String name) {
    return name.startsWith("AMQ_SCHEDULE")
        || name.startsWith("JMS_IBM_Re")
        || name.equals("ActiveMQ.Retain");
  }

  /** The standard property that Artemis also knows by this name, or null. */
  static @Nullable String standardName(String name) {
    if (!name.startsWith("_AMQ_GROUP_")) {
      return null;
    }
    return switch (name) {
      case "_AMQ_GROUP_ID" -> PropertyNames.GROUP_ID;
      case "_AMQ_GROUP_SEQUENCE" -> PropertyNames.GROUP_SEQUENCE;
      default -> null;
    };
  }

  /** Throws if a property asks for something that Weft lacks. */
  static void checkSupported(Map<String, @Nullable Object> properties)
      throws MessageFormatException {
    for (Map.Entry<String, @Nullable Object> each : properties.entrySet()) {
      String lacking = lacking(each.getKey());
      if (lacking != null && !isOff(each.getValue())) {
        throw new MessageFormatException(
            "Weft cannot honour the property " + each.getKey() + ": it has no " + lacking);
      }
    }
  }

  private static boolean isOff(@Nullable Object value) {
    return value == null || value.toString().matches("(?i)0|false|");
  }

  private static @Nullable String lacking(String name) {
    return switch (name) {
      case "AMQ_SCHEDULED_CRON" ->
          "cron schedules. Use AMQ_SCHEDULED_DELAY, AMQ_SCHEDULED_PERIOD and AMQ_SCHEDULED_REPEAT";
      case "AMQ_SCHEDULER_ACTION" ->
          "management of schedules by message. Use weft browse and weft purge";
      case "ActiveMQ.Retain", "JMS_IBM_Retain" ->
          "retained publications. Use a last-value queue, or a retroactive consumer";
      case "JMS_IBM_Report_COA", "JMS_IBM_Report_COD", "JMS_IBM_Report_PAN", "JMS_IBM_Report_NAN" ->
          "report messages. Have the consumer reply to JMSReplyTo";
      case "JMS_IBM_Report_Exception", "JMS_IBM_Report_Expiration" ->
          "report messages. Read the dead-letter queue or the expiry queue";
      case "JMS_IBM_Report_Discard_Msg" ->
          "choice of dead-lettering for each message. Give the queue a policy with deadLetterQueue = none";
      default -> null;
    };
  }
}
