package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.message.PropertyNames;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.settings.LogOnce;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.partition.Sender;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Store;
import io.weft.node.turn.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one way into a destination, except in recovery: it routes each message to its queues and
 * topic logs. A persistent message is journalled first, and no consumer sees it until that is
 * synced, so that a send which is repeated after a crash cannot arrive twice. The exception is
 * {@link #publishUnkept}, whose message is repeated only by {@link #publishToStores}.
 */
public final class Router {
  private static final int MOST_SPARES = 4096;

  private final Routing routing;
  private final Admission admission;
  private final ArrayDeque<UnsyncedMessage> spares = new ArrayDeque<>();
  private final Consumer<UnsyncedMessage> onFree = this::free;
  private final DuplicateIds duplicateIds;
  private final Scheduler scheduler;
  private final MessageHeap heap;
  private final Store store;
  private long[] durable = {};
  private @Nullable ScheduledMessages scheduled;
  private @Nullable Function<Address, Destination> storesOf;

  public Router(Scheduler scheduler, MessageHeap heap, Store store, long idCacheSize) {
    this.scheduler = scheduler;
    this.heap = heap;
    this.store = store;
    routing = new Routing(heap);
    admission = new Admission(heap, store);
    duplicateIds = new DuplicateIds(store, heap.account(), fitInHeap(idCacheSize), id -> id);
  }

  /**
   * Caps the number of duplicate ids. They are never evicted to free memory, so they may take at
   * most a quarter of the heap. They also leave a quarter for a transaction with the largest
   * message, which needs two copies of it.
   */
  private long fitInHeap(long idCacheSize) {
    MemoryAccount account = heap.account();
    long quarter = account.heap() / 4;
    long besideTransaction = account.limit() - quarter - account.heap() / 32;
    long most = Math.max(quarter / 4, Math.min(quarter, besideTransaction)) / DuplicateIds.ID_BYTES;
    if (idCacheSize > most) {
      LogOnce.inform(
          LogOnce.LOG,
          "The node remembers at most "
              + most
              + " duplicate ids, fewer than idCacheSize, since its heap has no room for more");
    }
    return Math.min(idCacheSize, most);
  }

  void setScheduled(ScheduledMessages messages) {
    scheduled = messages;
  }

  /** Sets what gives a topic, or the transit queue to its stores if it lives elsewhere. */
  void setStoresOf(Function<Address, Destination> finder) {
    storesOf = finder;
  }

  public Admission admission() {
    return admission;
  }

  /**
   * The target that must have room for a message now: the one that it is sent to, unless the node
   * is to repeat it.
   */
  public SendTarget holderOf(SendTarget target, StoredMessage message) {
    return scheduled != null && scheduled.repeats(message) ? scheduled.queue() : target;
  }

  public DuplicateIds duplicateIds() {
    return duplicateIds;
  }

  public boolean needsJournal(StoredMessage message) {
    return store.isDurable() && Envelope.isPersistent(message.bytes(), 0);
  }

  /** The further heap that publishing a message may take for a while, at the most. */
  public long costOf(SendTarget target, StoredMessage message) {
    return (store.isDurable() ? UnsyncedMessage.BYTES : 0)
        + (needsJournal(message) ? message.length() : 0)
        + (isCopiedForTransit(target) ? 2L * message.length() : 0)
        + (long) admission.queuesOf(target).size() * MessageQueue.PLACE_BYTES;
  }

  private static boolean isCopiedForTransit(SendTarget target) {
    List<Destination> reach = target.reach();
    for (int i = 0; i < reach.size(); i++) {
      if (reach.get(i) instanceof Transit transit && transit.target().keepsSenders()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Publishes a message, unless its duplicate id has been seen there.
   *
   * @param afterSync whether even a non-persistent one waits for the sync, as a transaction's must
   */
  public void publish(
      SendTarget target, StoredMessage message, ClientIdentity sender, boolean afterSync) {
    Object id = heap.hint(message, PropertyNames.DUPLICATE_ID);
    if (id != null && !duplicateIds.add(target.address(), id, needsJournal(message))) {
      return;
    }
    if (scheduled != null && scheduled.repeats(message)) {
      scheduled.add(message, afterSync);
    } else {
      route(target, message, sender, afterSync);
    }
  }

  /**
   * Whether a persistent message is journalled wherever it goes: for its duplicate id, or because
   * the node is to repeat it.
   */
  public boolean isAlwaysJournalled(StoredMessage message) {
    return heap.hint(message, PropertyNames.DUPLICATE_ID) != null
        || (scheduled != null && scheduled.repeats(message));
  }

  /**
   * Publishes a persistent message without journalling anything. Its target must be {@linkplain
   * Admission#isUnkept unkept}, and it must not be {@linkplain #isAlwaysJournalled always
   * journalled}.
   *
   * @param afterSync whether it waits for the changes that are already on their way to the disk
   */
  public void publishUnkept(
      SendTarget target, StoredMessage message, ClientIdentity sender, boolean afterSync) {
    if (afterSync) {
      route(target, message, sender, true);
    } else {
      routeNow(target, message, sender);
    }
  }

  /**
   * Publishes a persistent message that an earlier run may have given to {@link #publishUnkept}.
   * Only the queues that the journal keeps get it. They cannot have had it, or the producer
   * sequence would have been journalled with it; any other consumer may have.
   */
  public void publishToStores(SendTarget target, StoredMessage message, ClientIdentity sender) {
    UnsyncedMessage waiting = spare();
    Routing into = waiting.routing;
    target.route(message, sender, into);
    for (Destination each : List.copyOf(into.destinations)) {
      // An ordinary shipment would give it to a topic's plain subscribers too.
      if (each instanceof Transit transit && transit.address().isTopic()) {
        into.queues.remove(transit.queue());
        into.enter(Objects.requireNonNull(storesOf).apply(transit.address()), message, sender);
      }
    }
    keepInStores(waiting, message, sender);
  }

  private void keepInStores(UnsyncedMessage waiting, StoredMessage message, ClientIdentity sender) {
    waiting.routing.queues.removeIf(queue -> !queue.records().isDurable());
    awaitSync(waiting, message, sender, false);
  }

  /** Like {@link #publish}, but acts on none of the message's properties. */
  void route(SendTarget target, StoredMessage message, ClientIdentity sender, boolean afterSync) {
    if (waits(message, afterSync)) {
      UnsyncedMessage waiting = spare();
      route(target, message, sender, waiting.routing);
      awaitSync(waiting, message, sender, true);
    } else {
      routeNow(target, message, sender);
    }
  }

  private void routeNow(SendTarget target, StoredMessage message, ClientIdentity sender) {
    if (target instanceof QueueDestination only && only.isPlain()) {
      only.queue().add(message, 0);
    } else {
      route(target, message, sender, routing);
      if (routing.needsSender) {
        putInTransit(routing, message, sender, false);
      }
      for (int i = 0; i < routing.queues.size(); i++) {
        routing.queues.get(i).add(message, 0);
      }
      for (int i = 0; i < routing.destinations.size(); i++) {
        routing.destinations.get(i).appendToLogs(message, scheduler.stamp(), sender.origin());
      }
      routing.clear();
    }
  }

  /** Takes the topics' transit queues out of a routing, and gives them a copy with its sender. */
  private void putInTransit(
      Routing routed, StoredMessage message, ClientIdentity sender, boolean afterSync) {
    UnsyncedMessage waiting = spare();
    routed.moveSenderKeepers(waiting.routing);
    byte[] trailer = new Sender(sender.origin(), sender.clientId()).toTrailer();
    byte[] bytes = heap.lend(message.length() + trailer.length);
    System.arraycopy(message.bytes(), 0, bytes, 0, message.length());
    System.arraycopy(trailer, 0, bytes, message.length(), trailer.length);
    StoredMessage copy = heap.adopt(bytes, message.length() + trailer.length);
    if (afterSync) {
      awaitSync(waiting, copy, sender, false);
    } else {
      waiting.routing.queues.forEach(queue -> queue.add(copy, 0));
      waiting.routing.clear();
      free(waiting);
    }
    heap.release(copy);
  }

  private static void route(
      SendTarget target, StoredMessage message, ClientIdentity sender, Routing into) {
    target.route(message, sender, into);
    for (int i = 0; i < into.destinations.size(); i++) {
      into.destinations.get(i).onAccepted(message, sender);
    }
  }

  private boolean waits(StoredMessage message, boolean afterSync) {
    return needsJournal(message) || (afterSync && store.isDurable());
  }

  /**
   * Whether a message that is still in its frame needs no queue, journal or timer, and so may go by
   * {@link #publishToLog} without being stored first.
   */
  public boolean needsOnlyLog(SendTarget destination, byte[] bytes, int offset) {
    return destination instanceof Topic topic && topic.needsOnlyLog(bytes, offset);
  }

  /** Publishes a message that {@link #needsOnlyLog}. */
  public void publishToLog(
      SendTarget destination, byte[] bytes, int offset, int length, ClientIdentity sender) {
    ((Topic) destination).appendToLog(bytes, offset, length, sender.origin());
  }

  /** Refuses to move a message to a queue that is full, or to journal it on a disk that is. */
  void checkRoomToMove(MessageQueue to, StoredMessage message) throws RefusedException {
    if (to.isFull()) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The "
              + to.origin()
              + " is full: "
              + to.whyFull()
              + ". Consume from it, or raise that limit");
    }
    if (needsJournal(message) && !(store.isKeepingUp() && store.hasRoomFor(message.footprint()))) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The node's disk has no room for the messages. Free some, or raise its diskLimit");
    }
  }

  /**
   * Puts a message that the node itself moves into one queue of a destination: its own, or a
   * subscription's. No filter or forward applies, and its duplicate id is not checked, since the
   * queue may have seen this very message before.
   */
  void put(Destination owner, MessageQueue queue, StoredMessage message, boolean afterSync) {
    if (waits(message, afterSync)) {
      UnsyncedMessage waiting = spare();
      waiting.routing.destinations.add(owner);
      waiting.routing.queues.add(queue);
      awaitSync(waiting, message, ClientIdentity.NODE, false);
    } else {
      queue.add(message, 0);
    }
  }

  /** Refuses a shipment of so many bytes unless all that it enters has room. */
  public void checkRoomToEnter(Homes.Arrival arrival, long bytes) throws RefusedException {
    Destination destination = arrival.destination();
    List<MessageQueue> queues = new ArrayList<>();
    if (arrival.queue() != null) {
      queues.add(arrival.queue());
    } else {
      destination.listQueues(queues);
    }
    String obstacle =
        queues.stream()
            .filter(MessageQueue::isFull)
            .map(MessageQueue::whyFull)
            .findFirst()
            .orElse(null);
    if (obstacle == null && arrival.queue() == null && !destination.hasRoom()) {
      obstacle = destination.whyFull();
    } else if (obstacle == null) {
      obstacle = admission.whyNoDisk(destination, bytes);
    }
    if (obstacle != null) {
      throw new RefusedException(ErrorCode.LIMIT, "It is full: " + obstacle);
    }
  }

  /** Takes in a message that another partition has shipped, which shows after the sync. */
  public void enter(Homes.Arrival arrival, StoredMessage message, Sender from) {
    Destination destination = arrival.destination();
    MessageQueue queue = arrival.queue();
    if (queue != null) {
      put(destination, queue, message, true);
      return;
    }
    ClientIdentity sender = new ClientIdentity(from.origin(), from.clientId());
    UnsyncedMessage waiting = spare();
    waiting.routing.enter(destination, message, sender);
    if (arrival.isForStores()) {
      keepInStores(waiting, message, sender);
    } else {
      destination.onAccepted(message, sender);
      awaitSync(waiting, message, sender, true);
    }
  }

  private UnsyncedMessage spare() {
    return spares.isEmpty() ? new UnsyncedMessage(heap, onFree) : spares.removeLast();
  }

  private void awaitSync(
      UnsyncedMessage waiting, StoredMessage message, ClientIdentity sender, boolean entersLogs) {
    if (waiting.routing.needsSender) {
      putInTransit(waiting.routing, message, sender, true);
    }
    long hold = needsJournal(message) ? journal(message, waiting.routing.queues) : 0;
    waiting.keep(message, hold, scheduler.stamp(), sender.origin(), entersLogs);
    store.whenSynced(waiting);
  }

  private long journal(StoredMessage message, List<MessageQueue> queues) {
    if (durable.length < queues.size()) {
      durable = new long[2 * queues.size()];
    }
    int count = 0;
    for (int i = 0; i < queues.size(); i++) {
      if (queues.get(i).records().isDurable()) {
        durable[count++] = queues.get(i).records().define();
      }
    }
    return count == 0 ? 0 : store.addMessage(durable, count, message.bytes(), message.length());
  }

  private void free(UnsyncedMessage done) {
    if (spares.size() < MOST_SPARES) {
      spares.add(done);
    }
  }
}
