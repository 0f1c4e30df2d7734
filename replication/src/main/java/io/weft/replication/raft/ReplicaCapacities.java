package io.weft.replication.raft;

import io.weft.core.codec.Encoder;
import io.weft.node.journal.JournalUsage;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.journal.LogSpace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.thirdparty.com.google.protobuf.Message;

/**
 * Tracks the heap size and free disk space of each replica. Each reports its own in extra protobuf
 * fields of Ratis's replies, and a leader passes the group's smallest heap on in its appends, for
 * whichever replica leads next. Any thread may call.
 */
final class ReplicaCapacities {
  static final int HEAP = 1000;
  private static final int FREE = 1001;
  private static final int SPARE = 1002;
  static final int ROOM = 1003;
  private static final int USED = 1004;
  private static final int UNFINISHED = 1005;

  /** It is 1 from a replica that can read the journal entries of {@code Capabilities.IDIOMS}. */
  private static final int IDIOMS = 1006;

  /** It is 1 from a replica that can run several partitions. */
  private static final int PARTITIONS = 1007;

  /** Protobuf's wire type of eight little-endian bytes. */
  private static final int FIXED64 = 1;

  /**
   * Stands for a value that has not been reported. It is small enough that sums do not overflow.
   */
  private static final long UNKNOWN = Long.MAX_VALUE / 4;

  /**
   * One replica's disk, in bytes.
   *
   * @param free what the disk has free
   * @param spare what entries may take, in the log and the journal together
   * @param unfinished what {@code spare} leaves out for a change whose last part has not come
   * @param room what new messages may take
   */
  record DiskRoom(long free, long spare, long unfinished, long room) {
    static final DiskRoom ANY = new DiskRoom(UNKNOWN, UNKNOWN, 0, UNKNOWN);

    /**
     * Whether entries of this size fit. They count twice: once in the log and once in the journal.
     *
     * @param continuesChange whether the entries continue the unfinished change. Any other entries
     *     discard that change, and so may use its space.
     */
    boolean takesEntries(long bytes, boolean continuesChange) {
      return 2 * bytes <= spare + (continuesChange ? 0 : unfinished);
    }

    /**
     * Whether a snapshot of this size fits, with some blocks left for directory entries and votes.
     */
    boolean takesSnapshot(long bytes) {
      return bytes + (256 << 10) <= free;
    }
  }

  private final Map<String, Long> heaps = new ConcurrentHashMap<>();
  private final Map<String, DiskRoom> disks = new ConcurrentHashMap<>();
  private final Set<String> earlierReleases = ConcurrentHashMap.newKeySet();
  private final Set<String> withPartitions = ConcurrentHashMap.newKeySet();
  private final ReplicaFolder folder;
  private final LocalJournal journal;
  private final JournalStateMachine machine;

  /**
   * The smallest heap that the last leader reported. It stands in for replicas that have not yet
   * reported to this one.
   */
  private volatile long inheritedHeap;

  private volatile long smallestHeap;
  private volatile long unapplied;
  private volatile long ownRoom = UNKNOWN;
  private volatile long followersRoom = UNKNOWN;

  ReplicaCapacities(ReplicaFolder folder, LocalJournal journal, JournalStateMachine machine) {
    this.folder = folder;
    this.journal = journal;
    this.machine = machine;
    inheritedHeap = folder.smallestHeap().orElse(UNKNOWN);
    smallestHeap = Math.min(journal.heapShare(), inheritedHeap);
  }

  /** This copy's share of the process's heap. */
  long ownHeap() {
    return journal.heapShare();
  }

  long smallestHeap() {
    return Math.min(smallestHeap, ownHeap());
  }

  /** Whether a replica has told this leader that it can run several partitions. */
  boolean knowsPartitions(String follower) {
    return withPartitions.contains(follower);
  }

  /** Whether a member has answered this leader without {@link #IDIOMS}. */
  boolean hasEarlierRelease() {
    return !earlierReleases.isEmpty()
        && !Collections.disjoint(earlierReleases, folder.member().replicaList().names());
  }

  /** The bytes of new messages that the leader and enough followers for a majority can take. */
  long groupRoom() {
    return Math.min(ownRoom, followersRoom);
  }

  /** Whether the follower has reported its disk space since the last failed call to it. */
  boolean knowsDiskOf(String follower) {
    return disks.containsKey(follower);
  }

  DiskRoom diskOf(String follower) {
    return disks.getOrDefault(follower, DiskRoom.ANY);
  }

  /** Measures this replica's own disk. */
  DiskRoom measure() throws IOException {
    long free = journal.freeSpace();
    long waiting = unapplied;
    long gathered = machine.gatheredBytes();
    long unwritten = waiting + gathered + journal.heapBytes();
    LogSpace log = journal.logSpace();
    // The machine's other copies write to the same disk at the same time.
    long own = journal.share().of(free);
    long room = (own - unwritten - log.keptFree()) / 2;
    ownRoom = room;
    // An entry that waits to be applied may be the change's last part.
    return new DiskRoom(free, own - unwritten - log.floor(), waiting == 0 ? gathered : 0, room);
  }

  void addToCall(Encoder call) {
    put(call, HEAP, smallestHeap);
  }

  /** Notes an append from a leader, and how many bytes of received entries are not yet applied. */
  void onAppend(Message append, long unappliedBytes) {
    unapplied = unappliedBytes;
    inheritedHeap = get(append, HEAP, inheritedHeap);
    heaps.clear();
    earlierReleases.clear();
    withPartitions.clear();
    disks.clear();
    setSmallestHeap(Math.min(ownHeap(), inheritedHeap));
  }

  /**
   * Sets and stores the smallest heap. It is stored because the replica with that heap may still be
   * down when all the others have restarted.
   */
  private void setSmallestHeap(long bytes) {
    smallestHeap = bytes;
    folder.storeSmallestHeap(bytes);
  }

  void addToAnswer(Encoder answer) throws IOException {
    DiskRoom disk = measure();
    JournalUsage usage = journal.usage();
    long inJournal = usage.hasRoom() ? usage.limit() - usage.bytes() : 0;
    inJournal -= unapplied + machine.gatheredBytes() + journal.heapBytes();
    put(answer, HEAP, ownHeap());
    put(answer, FREE, disk.free());
    put(answer, SPARE, disk.spare());
    put(answer, UNFINISHED, disk.unfinished());
    put(
        answer,
        ROOM,
        usage.equals(JournalUsage.NONE) ? disk.room() : Math.min(disk.room(), inJournal));
    put(answer, USED, usage.bytes());
    put(answer, IDIOMS, 1);
    put(answer, PARTITIONS, 1);
  }

  /**
   * Records the capacities in a replica's reply. If the replica is behind, its room is reduced by
   * the journal bytes that it has yet to receive.
   */
  void onAnswer(String name, Message answer, boolean isBehind) {
    long lacking = isBehind ? journal.usage().bytes() - get(answer, USED, UNKNOWN) : 0;
    long room = get(answer, ROOM, UNKNOWN) - Math.max(0, lacking);
    heaps.put(name, get(answer, HEAP, UNKNOWN));
    if (get(answer, IDIOMS, 0) == 0) {
      earlierReleases.add(name);
    } else {
      earlierReleases.remove(name);
    }
    if (get(answer, PARTITIONS, 0) == 0) {
      withPartitions.remove(name);
    } else {
      withPartitions.add(name);
    }
    long free = get(answer, FREE, UNKNOWN);
    disks.put(
        name, new DiskRoom(free, get(answer, SPARE, UNKNOWN), get(answer, UNFINISHED, 0), room));
    unapplied = 0;
    sumUp();
  }

  /** Stops counting a replica's disk space while it does not answer. */
  void onSilence(String name) {
    disks.remove(name);
    withPartitions.remove(name);
    sumUp();
  }

  private void sumUp() {
    Membership self = folder.member();
    long smallest = ownHeap();
    List<Long> rooms = new ArrayList<>();
    for (String each : self.replicaList().names()) {
      DiskRoom disk = disks.get(each);
      if (disk != null) {
        rooms.add(disk.room());
      }
      if (!each.equals(self.name())) {
        smallest = Math.min(smallest, heaps.getOrDefault(each, inheritedHeap));
      }
    }
    rooms.sort(Comparator.reverseOrder());
    int needed = Math.min(rooms.size(), self.replicaList().majority() - 1);
    followersRoom = needed == 0 ? UNKNOWN : rooms.get(needed - 1);
    setSmallestHeap(smallest);
  }

  static void put(Encoder message, int field, long value) {
    message.putVarint(field << 3 | FIXED64).putLong(value);
  }

  private static long get(Message message, int field, long otherwise) {
    List<Long> values = message.getUnknownFields().getField(field).getFixed64List();
    return values.isEmpty() ? otherwise : values.get(0);
  }
}
