package io.weft.core.message;

import java.util.Set;

/**
 * The property names that mean something to Weft, and the rule for those that a selector can name.
 */
public final class PropertyNames {
  public static final String GROUP_ID = "JMSXGroupID";
  public static final String GROUP_SEQUENCE = "JMSXGroupSeq";
  public static final String DELIVERY_COUNT = "JMSXDeliveryCount";
  public static final String USER_ID = "JMSXUserID";
  public static final String DUPLICATE_ID = "_AMQ_DUPL_ID";
  public static final String LAST_VALUE = "_AMQ_LVQ_NAME";
  public static final String SCHEDULED_DELIVERY = "_AMQ_SCHED_DELIVERY";

  /**
   * How often the node is to deliver a message again after the first time, or -1 for ever. The node
   * reads it only as a long.
   */
  public static final String SCHEDULED_REPEAT = "AMQ_SCHEDULED_REPEAT";

  /** The milliseconds between those deliveries, as a long. */
  public static final String SCHEDULED_PERIOD = "AMQ_SCHEDULED_PERIOD";

  /** ActiveMQ Classic's name for the id that a scheduled message had when it was sent. */
  public static final String SCHEDULED_JOB_ID = "scheduledJobId";

  /** The largest body of a message that has a {@link #SCHEDULED_REPEAT}. */
  public static final int LARGEST_REPEATED = 1 << 20;

  private static final Set<String> RESERVED =
      Set.of("NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE");

  private PropertyNames() {}

  /** Where the Java identifier at {@code start} ends; {@code start} if there is none. */
  public static int wordEnd(String text, int start) {
    int end = start;
    while (end < text.length()) {
      int next = text.codePointAt(end);
      if (!(end == start
          ? Character.isJavaIdentifierStart(next)
          : Character.isJavaIdentifierPart(next))) {
        break;
      }
      end += Character.charCount(next);
    }
    return end;
  }

  /** Whether this is a word of the selector language, in any case. */
  public static boolean isReserved(String word) {
    for (String reserved : RESERVED) {
      if (reserved.equalsIgnoreCase(word)) {
        return true;
      }
    }
    return false;
  }

  static boolean isHint(String name) {
    return name.equals(GROUP_ID)
        || name.equals(DUPLICATE_ID)
        || name.equals(LAST_VALUE)
        || name.equals(SCHEDULED_REPEAT);
  }
}
