package io.weft.node.placement;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.PlacementKey;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The destinations and named subscriptions that live in this partition. It takes a key only with
 * the {@link PlacementTable}'s word, and gives it up in its own journal before it tells the table,
 * so no two partitions ever have one destination. For the node's thread.
 */
public final class Placements {
  /** How long a key stays here while nothing of that name exists. */
  private static final int IDLE_TICKS = 60;

  /** The same while places are short. */
  private static final int HURRIED_IDLE_TICKS = 3;

  private static final int MOST_CALLS_IN_A_TICK = 4096;

  private final Map<PlacementKey, Held> held = new LinkedHashMap<>();

  /** Those who wait for each claim that is under way. */
  private final Map<PlacementKey, List<Consumer<Reply>>> claims = new HashMap<>();

  private final Store store;
  private final MemoryAccount account;
  private final Partitions partitions;
  private final PlacementTable table;

  /** Until then everything lives here, and nothing is recorded. */
  private boolean isPartitioned;

  private int idleLimit = IDLE_TICKS;
  private Consumer<PlacementKey> onAdopted = key -> {};

  /** What exists under a key. */
  public enum Use {
    NOTHING,
    SOMETHING,
    /** A piece of a subscription to a wildcard or to several topics. */
    LISTENER
  }

  private static final class Held {
    long entry;
    long epoch;
    int idleTicks;
    boolean isLeaving;
    boolean isTellingTable;
    boolean isKnownToListen;
  }

  public Placements(Store store, MemoryAccount account, Partitions partitions) {
    this.store = store;
    this.account = account;
    this.partitions = partitions;
    table = new PlacementTable(store, account);
    isPartitioned = !isFirst();
  }

  public boolean isFirst() {
    return partitions.self() == Partitions.FIRST;
  }

  public boolean isPartitioned() {
    return isPartitioned;
  }

  /** It is empty except in the first partition. */
  public PlacementTable table() {
    return table;
  }

  /** Sets who is told of each key that has been claimed from the table. */
  public void onAdopted(Consumer<PlacementKey> listener) {
    onAdopted = listener;
  }

  /** Whether the node has got further partitions, and must {@link #beginPartitioning}. */
  public boolean isDueForPartitioning() {
    return !isPartitioned && partitions.count() > 1;
  }

  /**
   * Records that all that exists, given with the patterns that it hears, lives in this partition.
   */
  public void beginPartitioning(Map<PlacementKey, List<String>> existing) {
    isPartitioned = true;
    store.add(new Entry.Partitioned());
    existing.forEach(this::takeFromOwnTable);
  }

  public boolean has(PlacementKey key) {
    return !isPartitioned || find(key) != null;
  }

  private @Nullable Held find(PlacementKey key) {
    Held found = held.get(key);
    return found == null || found.isLeaving ? null : found;
  }

  /** Like {@link #has}, and keeps the key here for a while, since a client is about to use it. */
  public boolean renew(PlacementKey key) {
    Held found = find(key);
    if (found != null) {
      found.idleTicks = 0;
    }
    return found != null;
  }

  /**
   * In the first partition, places a key here unless it has a place. That serves clients which do
   * not ask where things live. Tells whether it did.
   */
  public boolean takeIfNew(PlacementKey key) {
    boolean isTaken = isNew(key) && table.hasRoom() && !claims.containsKey(key);
    if (isTaken) {
      takeFromOwnTable(key, List.of());
    }
    return isTaken;
  }

  /** Whether this is the first partition, and knows that no other has a key. */
  public boolean isNew(PlacementKey key) {
    return isFirst()
        && table.rowsOf(key).stream()
            .allMatch(row -> row.partition() == Partitions.FIRST && row.patterns().isEmpty());
  }

  private void takeFromOwnTable(PlacementKey key, List<String> patterns) {
    table.offer(key, Partitions.FIRST, patterns);
    record(key, table.claim(key, Partitions.FIRST, true), false).isKnownToListen =
        !patterns.isEmpty();
  }

  private Held record(PlacementKey key, long epoch, boolean isLeaving) {
    Held earlier = held.get(key);
    return put(
        key,
        store.replace(
            earlier == null ? 0 : earlier.entry, new Entry.PlacedHere(key, epoch, isLeaving)),
        epoch,
        isLeaving);
  }

  private Held put(PlacementKey key, long entry, long epoch, boolean isLeaving) {
    Held made = new Held();
    made.entry = entry;
    made.epoch = epoch;
    made.isLeaving = isLeaving;
    if (held.put(key, made) == null) {
      account.charge(MemoryUse.PLACEMENTS, key.heapBytes());
    }
    return made;
  }

  /** Answers with {@link Reply.Done} once a key that the table has offered lives here. */
  public void adopt(PlacementKey key, Consumer<Reply> answer) {
    if (renew(key)) {
      answer.accept(Reply.DONE);
    } else {
      claim(key, false, answer);
    }
  }

  private void claim(PlacementKey key, boolean isListening, Consumer<Reply> answer) {
    List<Consumer<Reply>> waiting = claims.computeIfAbsent(key, any -> new ArrayList<>());
    waiting.add(answer);
    if (waiting.size() > 1) {
      return;
    }
    partitions.call(
        Partitions.FIRST,
        new PartitionCall.Claim(key, partitions.self(), isListening),
        reply -> {
          claims.remove(key);
          if (reply instanceof Reply.Claimed claimed) {
            record(key, claimed.epoch(), false).isKnownToListen = isListening;
            onAdopted.accept(key);
          }
          waiting.forEach(each -> each.accept(reply instanceof Reply.Claimed ? Reply.DONE : reply));
        });
  }

  /** Whether the table's word on a key is on its way, so that the key cannot be given up now. */
  public boolean isClaiming(PlacementKey key) {
    return claims.containsKey(key);
  }

  /** Gives up a key. The table may hear of that after a sync. */
  public void leave(PlacementKey key) {
    Held found = find(key);
    if (found != null) {
      tellTable(key, record(key, found.epoch, true));
    }
  }

  private void tellTable(PlacementKey key, Held leaving) {
    leaving.isTellingTable = true;
    store.whenSynced(
        () ->
            partitions.call(
                Partitions.FIRST,
                new PartitionCall.Forget(key, partitions.self(), leaving.epoch),
                reply -> onForgetAnswered(key, leaving, reply)));
  }

  private void onForgetAnswered(PlacementKey key, Held leaving, Reply reply) {
    leaving.isTellingTable = false;
    if (!leaving.equals(held.get(key))) {
      return;
    }
    if (reply instanceof Reply.Done) {
      held.remove(key);
      store.release(leaving.entry);
      account.charge(MemoryUse.PLACEMENTS, -key.heapBytes());
    } else if (Reply.hasCode(reply, ErrorCode.ILLEGAL_STATE)) {
      // The answer to a claim was lost. Learn the row's epoch, and leave when the key is idle
      // again.
      claim(key, false, ignored -> {});
    }
  }

  /** In the first partition, answers another's {@link PartitionCall.Claim}. */
  public void onClaim(PartitionCall.Claim call, Consumer<Reply> answer) {
    long epoch = table.claim(call.key(), call.partition(), call.isListening());
    Reply reply =
        epoch != 0
            ? new Reply.Claimed(epoch)
            : new Reply.Failed(ErrorCode.UNAVAILABLE, "The name has been placed anew meanwhile");
    store.whenSynced(() -> answer.accept(reply));
  }

  /** In the first partition, answers another's {@link PartitionCall.Forget}. */
  public void onForget(PartitionCall.Forget call, Consumer<Reply> answer) {
    Reply reply =
        table.forget(call.key(), call.partition(), call.epoch())
            ? Reply.DONE
            : new Reply.Failed(ErrorCode.ILLEGAL_STATE, "The name has been claimed again");
    store.whenSynced(() -> answer.accept(reply));
  }

  public void restore(long id, Entry.PlacedHere placed) {
    put(placed.key(), id, placed.epoch(), placed.isLeaving());
  }

  /** Takes in an {@link Entry.Partitioned}. */
  public void restorePartitioned() {
    isPartitioned = true;
  }

  /** Gives up the keys that have long been unused. Call it about once a second. */
  public void tick(Function<PlacementKey, Use> uses) {
    table.tick(partitions);
    int calls = 0;
    for (PlacementKey key : List.copyOf(held.keySet())) {
      if (calls < MOST_CALLS_IN_A_TICK && !claims.containsKey(key) && tend(key, uses)) {
        calls++;
      }
    }
    idleLimit = IDLE_TICKS;
  }

  /** Has the next tick give up the keys that have been unused for only seconds. */
  public void hurry() {
    idleLimit = HURRIED_IDLE_TICKS;
  }

  /** Tells whether it has called the table. */
  private boolean tend(PlacementKey key, Function<PlacementKey, Use> uses) {
    Held each = Objects.requireNonNull(held.get(key));
    Use use = uses.apply(key);
    each.idleTicks = use == Use.NOTHING ? each.idleTicks + 1 : 0;
    if (each.isLeaving && !each.isTellingTable) {
      tellTable(key, each);
    } else if (!each.isLeaving && each.idleTicks > idleLimit) {
      leave(key);
    } else if (!each.isLeaving && use == Use.LISTENER && !each.isKnownToListen) {
      store.whenSynced(() -> claim(key, true, ignored -> {}));
    } else {
      return false;
    }
    return true;
  }
}
