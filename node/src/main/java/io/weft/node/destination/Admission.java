package io.weft.node.destination;

import io.weft.core.access.UserAccount;
import io.weft.core.access.UserLimits;
import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.FrameKind;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.node.access.Users;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.policy.Quota;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.QueueLoad;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the queues that a send would enter can take it, as far as their quotas, their
 * shares of the disk and the sender's limit go. For the node's thread.
 */
public final class Admission {
  private final List<MessageQueue> scratch = new ArrayList<>();
  private final Routing routing;
  private final Store store;
  private final MemoryAccount account;
  private final MessageHeap heap;
  private volatile Users users = Users.NONE;
  private boolean hasQuotas;

  Admission(MessageHeap heap, Store store) {
    this.heap = heap;
    this.store = store;
    account = heap.account();
    routing = new Routing(heap);
  }

  /** Any thread may call. */
  public void setUsers(Users value) {
    users = value;
  }

  /** The account of a user who has logged in, or null if the user has been removed since. */
  @Nullable UserAccount accountOf(String user) {
    if (user.equals(UserAccount.IN_PROCESS.name())) {
      return UserAccount.IN_PROCESS;
    }
    return user.isEmpty() && !users.areRequired() ? UserAccount.TRUSTED : users.find(user);
  }

  /**
   * Whether its sender's limit lets the node deliver another copy of a repeating message. The
   * repeating messages themselves are left out, since no consumer could free their bytes.
   */
  boolean mayRepeat(StoredMessage job, SendTarget target) {
    UserAccount sender =
        heap.view(job).property(PropertyNames.USER_ID) instanceof String name
            ? users.find(name)
            : null;
    return sender == null
        || whyOverLimit(sender, -heap.scheduledBytes().of(sender.name())) == null
        || queuesOf(target).isEmpty();
  }

  /**
   * Why a user's maxStoredBytes refuses a further message, or null. {@code pending} is added to the
   * user's count first, and may be negative.
   */
  public @Nullable String whyOverLimit(UserAccount user, long pending) {
    long limit = user.limits().storedBytes();
    if (limit == UserLimits.UNLIMITED || heap.storedBytes().of(user.name()) + pending < limit) {
      return null;
    }
    String reason =
        "the waiting messages of "
            + user
            + " have reached that user's maxStoredBytes ("
            + Printable.size(limit)
            + ")";
    LogOnce.warn("Sends wait or fail, because " + reason);
    return reason;
  }

  /**
   * The same for a send to a target. The limit does not apply if no queue would hold the message.
   */
  public @Nullable String whyOverLimit(UserAccount user, SendTarget target) {
    String reason = whyOverLimit(user, 0);
    return reason == null || queuesOf(target).isEmpty() ? null : reason;
  }

  void setHasQuotas(boolean value) {
    hasQuotas = value;
  }

  /**
   * Every queue that a message sent to a target may enter. The list is good until the next call.
   */
  List<MessageQueue> queuesOf(SendTarget target) {
    scratch.clear();
    List<Destination> reach = target.reach();
    for (int i = 0; i < reach.size(); i++) {
      reach.get(i).listQueues(scratch);
    }
    return scratch;
  }

  /**
   * The most producer credit that one route to a target may have. Credit counts only a message's
   * bytes, so where that message takes a place in many queues, it is cut to what a sixteenth of the
   * free heap can index.
   */
  public long creditLimit(SendTarget target) {
    List<MessageQueue> queues = queuesOf(target);
    long limit = Long.MAX_VALUE;
    if (queues.size() > 1) {
      long messages =
          account.freeOfBacklog() / 16 / ((long) queues.size() * MessageQueue.PLACE_BYTES);
      limit = Math.max(1, messages * FrameKind.LEAST_COST);
    }
    for (int i = 0; hasQuotas && i < queues.size(); i++) {
      limit = Math.min(limit, queues.get(i).load().creditLimit());
    }
    return limit;
  }

  /** Whether a quota may refuse a send to a target, now or once a topic has a subscription. */
  public boolean mayRefuse(SendTarget target) {
    return (hasQuotas || (target instanceof QueueDestination one && one.queue().isSchedule))
        && (target.reach().stream().anyMatch(each -> each.policy().quota().is(Quota.WhenFull.FAIL))
            || queuesOf(target).stream()
                .anyMatch(queue -> queue.load().quota().is(Quota.WhenFull.FAIL)));
  }

  /**
   * Whether a persistent send to a target could do without the sync that it would otherwise take,
   * because no store keeps the target's messages. That is never so on a leader: it may have been
   * deposed unawares, and its successor may have a durable subscription that it does not know.
   */
  public boolean isUnkept(SendTarget target) {
    if (!store.isDurable() || store.isReplicated()) {
      return false;
    }
    List<MessageQueue> queues = queuesOf(target);
    for (int i = 0; i < queues.size(); i++) {
      if (queues.get(i).records().isDurable()) {
        return false;
      }
    }
    // A durable subscription that is made later can take a message from a topic's history.
    List<Destination> reach = target.reach();
    for (int i = 0; i < reach.size(); i++) {
      if (reach.get(i) instanceof Topic topic && topic.policy().retroactiveMessages() > 0) {
        return false;
      }
    }
    return true;
  }

  /** Why the journal cannot take so many more bytes for a target, or null if it can. */
  public @Nullable String whyNoDisk(SendTarget target, long bytes) {
    List<MessageQueue> queues = queuesOf(target);
    MessageQueue largest = null;
    for (int i = 0; i < queues.size(); i++) {
      largest =
          largest == null || queues.get(i).load().journalled() > largest.load().journalled()
              ? queues.get(i)
              : largest;
    }
    if (store.hasRoomFor(bytes + (largest == null ? 0 : largest.load().diskLeftToOthers()))) {
      return null;
    }
    // A small queue is not to blame, and an operator must not be told to purge it.
    if (largest == null
        || !store.hasRoomFor(bytes)
        || largest.load().journalled() < store.usage().limit() / 16) {
      return Store.DISK_FULL;
    }
    long large = largest.load().journalled() / 2;
    queues.stream()
        .map(MessageQueue::load)
        .filter(load -> load.journalled() > large)
        .forEach(QueueLoad::onRefusedDisk);
    String cause =
        "the "
            + largest.origin()
            + " holds so much that the rest of the node's disk, or of its diskLimit, is kept for other queues";
    target.reach().get(0).warnOfFull("Persistent sends wait", () -> cause);
    return Store.DISK_FULL + " here: " + cause;
  }

  /**
   * Adds up the sends that are to be published together, and finds a quota or a user's limit that
   * refuses them.
   */
  public final class QuotaCheck {
    private final Map<MessageQueue, long[]> added = new HashMap<>();

    /** By how much the sender's stored bytes grow. */
    private long growth;

    public QuotaCheck() {}

    /** For sends that go with the consumption of so many of their sender's stored bytes. */
    public QuotaCheck(long consumed) {
      growth = -consumed;
    }

    /** Adds a send, and returns why a quota refuses it, or null. */
    public @Nullable String add(SendTarget target, StoredMessage message, ClientIdentity sender) {
      routing.clear();
      target.route(message, sender, routing);
      long before = growth;
      growth += (long) routing.queues.size() * message.length();
      // Otherwise a worker that forwards its user's messages could never get back under the limit.
      String overLimit =
          growth <= Math.max(0, before) ? null : whyOverLimit(sender.account(), before);
      if (overLimit != null) {
        return overLimit;
      }
      for (MessageQueue queue : routing.queues) {
        long[] countAndLength = added.computeIfAbsent(queue, key -> new long[2]);
        countAndLength[0]++;
        countAndLength[1] += message.length();
        if (queue.load().refuses(countAndLength[0], countAndLength[1])) {
          return "the " + queue.origin() + " would pass " + queue.load().quota();
        }
      }
      return null;
    }
  }
}
