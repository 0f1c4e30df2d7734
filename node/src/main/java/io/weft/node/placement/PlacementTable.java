package io.weft.node.placement;

import io.weft.core.message.Wildcard;
import io.weft.core.protocol.Reply;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.PlacementKey;
import io.weft.node.store.Entry;
import io.weft.node.store.Owner;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The first partition's table of where each destination and named subscription lives. A row is an
 * offer, kept only in memory, until its partition claims it. Each claim gives the row a new
 * <em>epoch</em>, which its partition must show to have the row forgotten, so a late request cannot
 * remove a row that is in use again. For the first partition's thread.
 */
public final class PlacementTable {
  /** How long an offer waits for its claim. */
  private static final int OFFER_TICKS = 60;

  /** How long after a claim its partition is asked whether it has the row, and asked again. */
  private static final int CONFIRM_TICKS = 5;

  private static final int MOST_CONFIRMED_AT_ONCE = 512;

  private final Map<PlacementKey, List<Row>> rows = new HashMap<>();
  private final Set<Row> offers = new LinkedHashSet<>();

  /** The claimed rows whose partitions may have missed the answer, or lost it in a crash. */
  private final Set<Row> unconfirmed = new LinkedHashSet<>();

  /** The keys whose rows have patterns. */
  private final Set<PlacementKey> listening = new LinkedHashSet<>();

  /** How many destinations each partition has. */
  private final Map<Integer, Integer> loads = new HashMap<>();

  private final Store store;
  private final MemoryAccount account;
  private long lastEpoch;

  /** One partition's share of a key. Only a subscription to several topics has more than one. */
  public static final class Row {
    private final PlacementKey key;
    private final int partition;
    private final List<String> patterns;
    private final List<Wildcard> wildcards;
    private Owner user = new Owner();
    private long entry;
    private long epoch;
    private boolean isListening;
    private int ticks;

    Row(PlacementKey key, int partition, List<String> patterns) {
      this.key = key;
      this.partition = partition;
      this.patterns = List.copyOf(patterns);
      wildcards = patterns.stream().map(Wildcard::new).toList();
    }

    public int partition() {
      return partition;
    }

    /** The topics and wildcards that it hears, unless that is one topic. */
    public List<String> patterns() {
      return patterns;
    }

    /** Whether this user was the last to open it while holding its client id. */
    public boolean isFor(String name) {
      return user.is(name);
    }

    /** It is 0 for an offer. */
    public long epoch() {
      return epoch;
    }

    private long heapBytes() {
      return key.heapBytes() + patterns.stream().mapToLong(each -> 120 + 32L * each.length()).sum();
    }
  }

  PlacementTable(Store store, MemoryAccount account) {
    this.store = store;
    this.account = account;
  }

  public List<Row> rowsOf(PlacementKey key) {
    return List.copyOf(rows.getOrDefault(key, List.of()));
  }

  /** The rows of the subscriptions that have a client id. */
  public List<Row> rowsOfClientId(String clientId) {
    return rows.entrySet().stream()
        .filter(each -> each.getKey().isSubscription() && each.getKey().clientId().equals(clientId))
        .flatMap(each -> each.getValue().stream())
        .toList();
  }

  /**
   * Records for whom a subscription is placed, so that this is known while its partition is down.
   */
  public void setUser(PlacementKey key, String user) {
    for (Row row : rowsOf(key)) {
      if (!row.isFor(user)) {
        row.user.release(store);
        row.user = new Owner();
        row.user.claim(user);
        row.user.write(store, row.entry);
      }
    }
  }

  /** How many destinations and subscriptions have a place. */
  public int size() {
    return rows.size();
  }

  private @Nullable Row find(PlacementKey key, int partition) {
    return rowsOf(key).stream().filter(row -> row.partition == partition).findAny().orElse(null);
  }

  public int destinationsIn(int partition) {
    return loads.getOrDefault(partition, 0);
  }

  /** Whether the heap has room for another row. */
  public boolean hasRoom() {
    return account.freeOfBacklog() > 0 && account.used(MemoryUse.PLACEMENTS) < account.heap() / 4;
  }

  /**
   * Whether a new topic may live in a partition. Whatever keeps the messages of a pattern hears
   * only the partitions in which it has a piece, so a topic that matches must go to one of those.
   */
  public boolean mayHost(int partition, String topic) {
    for (PlacementKey key : listening) {
      // Until a piece is reported, the subscription may have been made wherever it was claimed.
      boolean isReported = rowsOf(key).stream().anyMatch(row -> row.isListening);
      List<Row> pieces =
          rowsOf(key).stream()
              .filter(row -> isReported ? row.isListening : row.epoch != 0)
              .toList();
      if (pieces.stream().noneMatch(row -> row.partition == partition)
          && pieces.stream()
              .flatMap(row -> row.wildcards.stream())
              .anyMatch(each -> each.matches(topic))) {
        return false;
      }
    }
    return true;
  }

  /** Whether a pattern matches a topic that lives outside the first partition. */
  public boolean matchesBeyondFirst(String pattern) {
    Wildcard wildcard = new Wildcard(pattern);
    return rows.values().stream()
        .flatMap(List::stream)
        .anyMatch(
            row ->
                row.partition != Partitions.FIRST
                    && row.key.kind() == PlacementKey.Kind.TOPIC
                    && wildcard.matches(row.key.name()));
  }

  /** Offers a key to a partition, unless that has a row for it. */
  public void offer(PlacementKey key, int partition, List<String> patterns) {
    if (find(key, partition) == null) {
      Row row = add(new Row(key, partition, patterns));
      // A queue's patterns must hold from the start, since it lives in one partition only.
      row.isListening = !key.isSubscription();
      offers.add(row);
    }
  }

  private Row add(Row row) {
    rows.computeIfAbsent(row.key, key -> new ArrayList<>(1)).add(row);
    if (!row.patterns.isEmpty()) {
      listening.add(row.key);
    }
    count(row, 1);
    return row;
  }

  private void count(Row row, int sign) {
    loads.merge(row.partition, row.key.isSubscription() ? 0 : sign, Integer::sum);
    account.charge(MemoryUse.PLACEMENTS, sign * row.heapBytes());
  }

  /**
   * Gives a partition its row under a new epoch, which it may be told after a sync.
   *
   * @param isListening whether the partition has made its piece of a subscription to patterns
   * @return the epoch, or 0 if the key is not that partition's
   */
  long claim(PlacementKey key, int partition, boolean isListening) {
    Row row = find(key, partition);
    if (row == null) {
      return 0;
    }
    offers.remove(row);
    unconfirmed.add(row);
    row.ticks = 0;
    row.isListening |= isListening;
    row.entry =
        store.replace(row.entry, new Entry.Placed(key, partition, row.patterns, row.isListening));
    row.user.release(store);
    row.user.write(store, row.entry);
    row.epoch = store.isDurable() ? row.entry : ++lastEpoch;
    return row.epoch;
  }

  /** Removes a partition's row unless it has another epoch, and tells whether none is left. */
  public boolean forget(PlacementKey key, int partition, long epoch) {
    Row row = find(key, partition);
    if (row == null || row.epoch != epoch) {
      return row == null;
    }
    List<Row> rest = Objects.requireNonNull(rows.get(key));
    rest.remove(row);
    if (rest.isEmpty()) {
      rows.remove(key);
      listening.remove(key);
    }
    offers.remove(row);
    unconfirmed.remove(row);
    count(row, -1);
    store.release(row.entry);
    row.user.release(store);
    return true;
  }

  /** Recovers a row, and returns its user for a later entry to name. */
  public Owner restore(long id, Entry.Placed placed) {
    Row row = add(new Row(placed.key(), placed.partition(), placed.patterns()));
    row.entry = id;
    row.epoch = id;
    unconfirmed.add(row);
    row.isListening = placed.isListening();
    return row.user;
  }

  void tick(Partitions partitions) {
    confirm(partitions);
    for (Row row : List.copyOf(offers)) {
      if (++row.ticks > OFFER_TICKS) {
        forget(row.key, row.partition, 0);
      }
    }
  }

  /** Has partitions adopt their rows, since only a partition that knows of a row gives it up. */
  private void confirm(Partitions partitions) {
    Map<Integer, List<Row>> due = new TreeMap<>();
    for (Row row : unconfirmed) {
      List<Row> batch = due.computeIfAbsent(row.partition, any -> new ArrayList<>());
      if (++row.ticks >= CONFIRM_TICKS && batch.size() < MOST_CONFIRMED_AT_ONCE) {
        row.ticks = 0;
        batch.add(row);
      }
    }
    due.values().removeIf(List::isEmpty);
    due.forEach(
        (partition, batch) -> {
          List<Long> epochs = batch.stream().map(Row::epoch).toList();
          partitions.call(
              partition,
              new PartitionCall.Adopt(batch.stream().map(row -> row.key).toList()),
              reply -> {
                for (int i = 0; i < batch.size() && reply instanceof Reply.Done; i++) {
                  if (batch.get(i).epoch == epochs.get(i)) {
                    unconfirmed.remove(batch.get(i));
                  }
                }
              });
        });
  }
}
