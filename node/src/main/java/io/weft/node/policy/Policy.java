package io.weft.node.policy;

import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.selector.MessageSelector;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TopicRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the configuration says about one destination. A topic's policy also holds for each of
 * its named subscriptions. {@link PolicySettings} says what each part means.
 */
public record Policy(
    RedeliveryPolicy redelivery,
    LetterQueue deadLetters,
    LetterQueue expired,
    Quota quota,
    boolean exclusive,
    String lastValueKey,
    @Nullable MessageSelector filter,
    TopicRule.Policy slowSubscriber,
    int retroactiveMessages,
    boolean recordsInNotices,
    long subscriptionExpiryMillis,
    List<Forward> forwards,
    boolean forwardOnly,
    boolean direct,
    boolean autoCreate,
    int partition) {
  /** The {@link #partition} of a destination that the node places. */
  public static final int ANY_PARTITION = -1;

  static Policy of(Settings settings, List<Forward> forwards) {
    return new Policy(
        RedeliveryPolicy.of(settings).withOrder(settings.get(PolicySettings.ORDERED_REDELIVERY)),
        new LetterQueue(
            settings.get(PolicySettings.DEAD_LETTER_QUEUE),
            PolicySettings.DEAD_LETTER_QUEUE.defaultText()),
        new LetterQueue(
            settings.get(PolicySettings.EXPIRY_QUEUE), PolicySettings.EXPIRY_QUEUE.defaultText()),
        new Quota(
            orNoLimit(settings.get(PolicySettings.MAX_MESSAGES)),
            orNoLimit(settings.get(PolicySettings.MAX_BYTES)),
            settings.get(PolicySettings.WHEN_FULL)),
        settings.get(PolicySettings.EXCLUSIVE),
        settings.get(PolicySettings.LAST_VALUE_KEY),
        settings.get(PolicySettings.FILTER).orElse(null),
        settings.get(PolicySettings.SLOW_SUBSCRIBER),
        settings.get(PolicySettings.RETROACTIVE_MESSAGES).intValue(),
        settings.get(PolicySettings.RECORDS_IN_NOTICES),
        orNoLimit(settings.get(PolicySettings.SUBSCRIPTION_EXPIRY)),
        List.copyOf(forwards),
        settings.get(PolicySettings.FORWARD_ONLY),
        settings.get(PolicySettings.DIRECT),
        settings.get(PolicySettings.AUTO_CREATE),
        settings.get(PolicySettings.PARTITION));
  }

  private static long orNoLimit(long limit) {
    return limit == 0 ? Long.MAX_VALUE : limit;
  }
}
