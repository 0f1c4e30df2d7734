package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's inboxes, one in each partition that has messages for it. They take turns, a
 * message at a time. Its caller holds the connection's lock.
 */
public final class InboxGroup {
  private final Engines engines;
  private final Request.Locating place;
  private final Opener opener;
  private final List<Inbox> members;

  /** The engines that were dialled for an inbox when the consumer was last located. */
  private final List<Engine> awaited = new ArrayList<>(0);

  /** The inbox whose turn it is. It keeps the turn until its message is taken, or it has none. */
  private Inbox source;

  private int turn;
  private boolean hasSeveral;
  private @Nullable Runnable watcher;
  private boolean listening;
  private boolean locating;
  private boolean closed;

  /** Why the consumer could not follow its destination to another partition. */
  private @Nullable Failure failure;

  /** Opens the consumer's inbox in one partition. */
  public interface Opener {
    Inbox open(Inboxes inboxes) throws ClientException;
  }

  /** {@code opened} has at least one inbox, and {@code place} finds the partitions again. */
  public InboxGroup(Engines engines, Request.Locating place, Opener opener, List<Inbox> opened) {
    this.engines = engines;
    this.place = place;
    this.opener = opener;
    members = new ArrayList<>(opened);
    source = opened.get(0);
    hasSeveral = opened.size() > 1;
    engines.openGroups++;
  }

  /**
   * From now on, opens further inboxes in the background when the consumer's partitions change.
   *
   * @param locatedAt the {@link Engines#placementVersion} from before it was located
   */
  public void followPlacement(long locatedAt) {
    engines.relocations.add(this);
    members.forEach(inbox -> inbox.onDisplaced = this::onDisplaced);
    if (locatedAt != engines.placementVersion() || members.stream().anyMatch(Inbox::isDisplaced)) {
      relocate();
    }
  }

  private void onDisplaced(boolean wasAttached) {
    // A partition that refuses what it was just said to have is asked again only at the next tick.
    if (wasAttached) {
      relocate();
    } else {
      engines.relocations.suspect(this);
    }
  }

  void relocate() {
    Engine asked = engines.findUp();
    if (closed || failure != null || engines.knownPlace(place) != null) {
      return;
    } else if (asked == null || locating) {
      engines.relocations.suspect(this);
      return;
    }
    locating = true;
    asked.call(
        place,
        reply -> {
          locating = false;
          if (!closed) {
            onLocated(reply);
          }
        });
  }

  private void onLocated(Reply reply) {
    if (reply instanceof Reply.Located located) {
      checkAwaited(located.partitions());
      located.partitions().forEach(partition -> openIn(engines.of(partition)));
    } else if (reply instanceof Reply.Failed failed) {
      boolean isPassing =
          failed.code() == ErrorCode.LINK_LOST || failed.code() == ErrorCode.UNAVAILABLE;
      if (!isPassing && members.stream().allMatch(Inbox::isDisplaced)) {
        fail(Failure.of(failed));
      } else {
        engines.relocations.suspect(this);
      }
    }
  }

  /** Fails the consumer if the connection has given up on a partition that it still needs. */
  private void checkAwaited(List<Integer> needed) {
    for (Engine engine : awaited) {
      try {
        if (engine.isDormant() && needed.contains(engine.partition())) {
          engine.checkReachable();
        }
      } catch (ClientException e) {
        fail(new Failure(e.code(), String.valueOf(e.getMessage()), null));
      }
    }
    awaited.clear();
  }

  private void openIn(Engine engine) {
    Inbox known = members.stream().filter(each -> each.engine == engine).findAny().orElse(null);
    if (known != null && !known.isDisplaced()) {
      return;
    } else if (!engine.isUp()) {
      awaited.add(engine);
      engines.relocations.suspect(this);
      return;
    } else if (known != null && !known.closed) {
      known.reopen();
      return;
    }
    try {
      Inbox added = opener.open(engine.inboxes);
      added.onDisplaced = this::onDisplaced;
      added.replacesAnother = members.stream().anyMatch(Inbox::isDisplaced);
      added.setListening(listening);
      if (watcher != null) {
        added.watch(watcher);
      }
      if (known == null) {
        members.add(added);
      } else {
        members.set(members.indexOf(known), added);
      }
      source = members.get(turn);
      hasSeveral = members.size() > 1;
      added.notifyWatcher();
    } catch (ClientException e) {
      fail(new Failure(e.code(), String.valueOf(e.getMessage()), null));
    }
  }

  private void fail(Failure why) {
    failure = why;
    notifyWatcher();
  }

  /** The next message, without taking it; or null, having asked each partition for one. */
  public @Nullable Delivery peek() {
    Delivery next = source.peek();
    return next != null || !hasSeveral ? next : peekOthers();
  }

  private @Nullable Delivery peekOthers() {
    Delivery next = null;
    for (int left = members.size() - 1; left > 0 && next == null; left--) {
      pass();
      next = source.peek();
    }
    return next;
  }

  /** Whether one of its inboxes is in an engine's partition. */
  public boolean readsFrom(Engine engine) {
    return members.stream().anyMatch(inbox -> inbox.engine == engine);
  }

  /** The inbox of the message that {@link #peek} has just returned. */
  public Inbox source() {
    return source;
  }

  /** Gives the turn to the next inbox. Call after taking a message from {@link #source}. */
  public void pass() {
    if (hasSeveral) {
      turn = (turn + 1) % members.size();
      source = members.get(turn);
    }
  }

  /** See {@link Inbox#takeAndAcknowledge}. */
  public @Nullable Delivery takeAndAcknowledge() {
    return hasSeveral ? null : source.takeAndAcknowledge();
  }

  /** See {@link Inbox#beginReceive}. */
  public void beginReceive() {
    if (hasSeveral) {
      members.forEach(Inbox::beginReceive);
    } else {
      source.beginReceive();
    }
  }

  /** Has each inbox begin a new delivery range with its next message. */
  public void endRanges() {
    for (int i = 0; i < members.size(); i++) {
      members.get(i).endRange();
    }
  }

  /** See {@link Inbox#drain}. */
  public BooleanSupplier drain() {
    if (!hasSeveral) {
      return source.drain();
    }
    List<BooleanSupplier> drains = members.stream().map(Inbox::drain).toList();
    return () -> drains.stream().allMatch(BooleanSupplier::getAsBoolean);
  }

  /**
   * The result turns true once each of the consumer's partitions has answered, or lost its link.
   */
  public BooleanSupplier ping() {
    return PendingCall.allDone(
        members.stream().map(inbox -> inbox.engine.call(new Request.Ping())).toList());
  }

  /** See {@link Inbox#setListening}. */
  public void setListening(boolean value) {
    listening = value;
    for (int i = 0; i < members.size(); i++) {
      members.get(i).setListening(value);
    }
  }

  /** See {@link Inbox#returnPrefetched}. */
  public void returnPrefetched() {
    members.forEach(Inbox::returnPrefetched);
  }

  /** Sets the callback that runs when {@link #peek} or {@link #failure} is worth calling again. */
  public void watch(Runnable callback) {
    watcher = callback;
    members.forEach(inbox -> inbox.watch(callback));
  }

  public boolean isWatched() {
    return watcher != null;
  }

  public void notifyWatcher() {
    source.notifyWatcher();
  }

  /** See {@link Inbox#notifiesWatcher}. */
  public boolean notifiesWatcher() {
    return source.notifiesWatcher();
  }

  /** Why messages will no longer come from one of the partitions, or null. */
  public @Nullable Failure failure() {
    for (int i = 0; i < members.size(); i++) {
      Inbox inbox = members.get(i);
      if (inbox.failure != null && !inbox.isDisplaced()) {
        return inbox.failure;
      }
    }
    return failure;
  }

  /**
   * Ends deliveries. Once the result is true, other consumers can have what this one had
   * prefetched.
   */
  public BooleanSupplier close() {
    engines.openGroups -= closed ? 0 : 1;
    closed = true;
    engines.relocations.remove(this);
    return PendingCall.allDone(members.stream().map(Inbox::close).toList());
  }
}
