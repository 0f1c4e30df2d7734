package io.weft.rdma.feed;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Announcer;
import io.weft.rdma.cm.MulticastJoins;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.GroupAddress;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.SendRequests;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Sends notices on one UD queue pair.
 *
 * <p>When its send queue is full, each series keeps only its newest head, and the completion thread
 * sends that as soon as there is room.
 */
final class FabricSender implements NoticeSender {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final int DEPTH = 128;
  private static final int SIGNAL_EVERY = DEPTH / 2;

  private final ResourceScope scope;
  private final SharedDomain domain;
  private final long incarnation;
  private final int serviceLevel;
  private final int trafficClass;
  private final MemoryRegion memory;
  private final CompletionQueue completions;
  private final SendRequests requests;
  private final MulticastJoins joins;
  private final Map<Integer, GroupAddress> groups = new ConcurrentHashMap<>();
  private boolean sendOnlyRefused;

  private final PendingHeads<Series> heads = new PendingHeads<>(this::sendOrArm);
  private int next;
  private int room = DEPTH;
  private volatile boolean ended;

  FabricSender(ResourceScope scope, InetAddress address, Settings settings, long incarnation)
      throws IOException {
    this.scope = scope;
    CmId id = scope.newDatagramId(address);
    domain = scope.own(SharedDomain.on(id));
    this.incarnation = incarnation;
    serviceLevel = settings.get(NodeSettings.NOTICE_SERVICE_LEVEL).intValue();
    trafficClass = settings.get(NodeSettings.NOTICE_TRAFFIC_CLASS).intValue();
    memory = domain.allocate(scope, DEPTH * Notice.SIZE);
    scope.onFree(() -> groups.values().forEach(GroupAddress::close));
    SharedDomain.Queues queues = domain.newQueues(scope, id, DEPTH, 1, heads::flush);
    completions = queues.completions();
    requests = new SendRequests(queues.pair(), DEPTH, 0);
    // Joining by an id without a queue pair means that even a full member receives nothing.
    joins = new MulticastJoins(scope, scope.newDatagramId(address));
    scope.onFree(() -> ended = true);
  }

  @Override
  public ResourceScope scope() {
    return scope;
  }

  @Override
  public Announcer announcerOf(long series) throws IOException {
    int group = Notice.groupOf(incarnation, series);
    GroupAddress address = groups.get(group);
    if (address == null) {
      CmEvent joined = join(group);
      joined.reclassify(serviceLevel, trafficClass);
      address = domain.addressOf(joined);
      groups.put(group, address);
    }
    return new Series(series, address);
  }

  /**
   * Joins a group as a send-only member, or else as a full member. Once a send-only join has been
   * refused it is not tried again, because a refusal can take a whole time-out.
   */
  private CmEvent join(int group) throws IOException {
    if (!sendOnlyRefused) {
      try {
        return joins.join(group, true);
      } catch (IOException e) {
        LOG.log(Level.DEBUG, "A send-only join was refused: {0}", e.getMessage());
      }
    }
    CmEvent joined = joins.join(group, false);
    sendOnlyRefused = true;
    ProcessMetric.FULL_JOINS.add(1);
    return joined;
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
      LOG.log(
          ended ? Level.DEBUG : Level.WARNING,
          "Notices can no longer be multicast on {0}: {1}",
          domain.device().name(),
          e.getMessage());
      ended = true;
    }
  }

  /** Sends as many pending heads as there is room for, and returns whether that was all of them. */
  private boolean sendWaiting() throws IOException {
    int waiting = heads.count();
    if (room < waiting) {
      for (int i = completions.poll() - 1; i >= 0; i--) {
        completions.check(i);
        room += SIGNAL_EVERY;
      }
    }
    int count = Math.min(room, waiting);
    for (int i = 0; i < count; i++) {
      Series series = heads.take();
      int at = next * Notice.SIZE;
      Notice.write(memory.buffer(), at, incarnation, series.id, series.head(), ++series.sent);
      requests.setDestination(next, series.group);
      requests.addSend(next, memory, at, Notice.SIZE, (next + 1) % SIGNAL_EVERY == 0);
      next = (next + 1) % DEPTH;
    }
    room -= count;
    requests.post();
    ProcessMetric.NOTICES_SENT.add(count);
    return count == waiting;
  }

  private final class Series extends PendingHeads.Entry<Series> implements Announcer {
    final long id;
    final GroupAddress group;
    long sent;

    Series(long id, GroupAddress group) {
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
    public boolean isLossy() {
      return true;
    }
  }
}
