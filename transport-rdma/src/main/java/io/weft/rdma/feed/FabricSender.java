package io.weft.rdma.feed;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.SealedRecords;
import io.weft.core.wait.Quietly;
import io.weft.rdma.cm.MulticastJoins;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.GroupAddress;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.PinBudget.Need;
import io.weft.rdma.verbs.PortState;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.SendRequests;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends notices on one UD queue pair.
 *
 * <p>When its send queue is full, each series keeps only its newest head, and the control thread
 * sends that as soon as there is room.
 */
final class FabricSender implements NoticeSender, MulticastJoins.Listener {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final int DEPTH = 64;

  private final ResourceScope scope;
  private final SharedDomain domain;
  private final long incarnation;
  private final int serviceLevel;
  private final int trafficClass;
  private final int largestNotice;
  private final MemoryRegion memory;
  private final CompletionQueue completions;
  private final SendRequests requests;
  private final int signalEvery;
  private final MulticastJoins joins;
  private final Map<Integer, Group> groups = new ConcurrentHashMap<>();
  private boolean sendOnlyRefused;
  private final PendingHeads<Series> heads = new PendingHeads<>(this::sendOrArm);
  private int next;
  private int room;
  private volatile boolean ended;

  /** A group's address handle, and the one before it, which sends in flight may still use. */
  private static final class Group {
    volatile GroupAddress address;
    @Nullable GroupAddress replaced;

    Group(GroupAddress address) {
      this.address = address;
    }

    void replace(GroupAddress next) {
      Quietly.close(replaced);
      replaced = address;
      address = next;
    }

    void close() {
      Quietly.close(replaced);
      address.close();
    }
  }

  FabricSender(ResourceScope scope, InetAddress address, Settings settings, long incarnation)
      throws IOException {
    this.scope = scope;
    CmId id = scope.newDatagramId(address);
    if (id.isIwarp()) {
      throw new IOException("iWARP has no multicast");
    }
    domain = scope.own(SharedDomain.on(id));
    this.incarnation = incarnation;
    serviceLevel = settings.get(NodeSettings.NOTICE_SERVICE_LEVEL).intValue();
    trafficClass = settings.get(NodeSettings.NOTICE_TRAFFIC_CLASS).intValue();
    largestNotice = Math.min(Notice.LARGEST, PortState.of(id).mtu());
    memory = domain.allocate(scope, DEPTH * Notice.LARGEST, Need.OPTIONAL);
    scope.onFree(() -> groups.values().forEach(Group::close));
    completions = domain.newCompletions(scope, domain.rareEvents(), DEPTH, heads::flush);
    QueuePair pair =
        domain.newPair(scope, id, completions, completions.entries(), 1, Need.OPTIONAL);
    signalEvery = pair.sendDepth() / 2;
    room = 2 * signalEvery;
    requests = new SendRequests(pair, room, 0);
    // Joining by an id without a queue pair means that even a full member receives nothing.
    joins = new MulticastJoins(scope, scope.newDatagramId(address), this);
    scope.onFree(() -> ended = true);
  }

  @Override
  public ResourceScope scope() {
    return scope;
  }

  @Override
  public Announcer announcerOf(long series, int group) throws IOException {
    Group joined = groups.get(group);
    if (joined == null) {
      joined = new Group(addressOf(join(group).answer()));
      groups.put(group, joined);
    }
    return new Series(series, joined);
  }

  private GroupAddress addressOf(CmEvent joined) throws IOException {
    joined.reclassify(serviceLevel, trafficClass);
    return domain.addressOf(joined);
  }

  /**
   * Joins a group as a send-only member, or else as a full member. Once a send-only join has been
   * refused it is not tried again, because a refusal can take a whole time-out.
   */
  private MulticastJoins.Membership join(int group) throws IOException {
    if (!sendOnlyRefused) {
      try {
        return joins.join(group, true);
      } catch (IOException e) {
        LOG.log(Level.DEBUG, "A send-only join was refused: {0}", e.getMessage());
      }
    }
    MulticastJoins.Membership joined = joins.join(group, false);
    sendOnlyRefused = true;
    ProcessMetric.FULL_JOINS.add(1);
    return joined;
  }

  @Override
  public void onRejoined(int group, CmEvent joined) {
    Group known = groups.get(group);
    try {
      if (known != null) {
        known.replace(addressOf(joined));
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  @Override
  public void onLossOfDevice() {
    fail(new IOException("their address has left it"));
  }

  @Override
  public boolean hasEnded() {
    return ended;
  }

  private void sendOrArm() {
    try {
      if (!ended && !sendWaiting()) {
        completions.arm();
        sendWaiting();
      }
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  private void fail(Exception cause) {
    LOG.log(
        ended ? Level.DEBUG : Level.WARNING,
        "Notices can no longer be multicast on {0}: {1}",
        domain.device().name(),
        cause.getMessage());
    ended = true;
  }

  /** Sends as many pending heads as there is room for, and returns whether that was all of them. */
  private boolean sendWaiting() throws IOException {
    int waiting = heads.count();
    if (room < waiting) {
      for (int i = completions.poll() - 1; i >= 0; i--) {
        CompletionQueue.check(completions.status(i));
        room += signalEvery;
      }
    }
    int count = Math.min(room, waiting);
    for (int i = 0; i < count; i++) {
      add(heads.take());
    }
    room -= count;
    requests.post();
    ProcessMetric.NOTICES_SENT.add(count);
    return count == waiting;
  }

  private void add(Series series) {
    int at = next * Notice.LARGEST;
    long head = series.head();
    int length = Notice.SIZE;
    Notice.write(memory.buffer(), at, incarnation, series.id, head, ++series.sent);
    SealedRecords records = series.records;
    if (records != null && records.head() == head) {
      memory.buffer().put(at + Notice.SIZE, records.bytes());
      length += records.bytes().length;
    }
    requests.setDestination(next, series.group.address);
    requests.addSend(next, memory, at, length, (next + 1) % signalEvery == 0);
    next = (next + 1) % (2 * signalEvery);
  }

  private final class Series extends PendingHeads.Entry<Series> implements Announcer {
    final long id;
    final Group group;
    long sent;

    /** The latest records, which go with every notice of their own head. */
    volatile @Nullable SealedRecords records;

    Series(long id, Group group) {
      this.id = id;
      this.group = group;
    }

    @Override
    public void announce(long newHead) {
      if (!ended && !heads.put(this, newHead)) {
        ProcessMetric.NOTICES_MERGED.add(1);
      }
    }

    @Override
    public void announce(SealedRecords newest) {
      records = newest;
      announce(newest.head());
    }

    @Override
    public int room() {
      return largestNotice - Notice.SIZE;
    }

    @Override
    public boolean isLossy() {
      return true;
    }
  }
}
