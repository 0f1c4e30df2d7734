package io.weft.rdma.cm;

import io.weft.core.settings.GroupRange;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * The multicast groups that one id has joined, each with a count of its users. A group is its IPv4
 * address as a number. The state belongs to the control thread; other threads may join and leave
 * while they hold its scope.
 *
 * <p>InfiniBand drops every membership when its subnet manager restarts or a port changes. Such a
 * group is joined again, with back-off.
 */
public final class MulticastJoins {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final long JOIN_MILLIS = 5_000;
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final int MOST_DOUBLINGS = 6;

  /** A test hook that simulates a fabric that refuses joins, which Soft-RoCE never does. */
  public interface JoinHook {
    void admit(boolean sendOnly) throws IOException;
  }

  /** Hears, on the control thread, of what happens after a join. */
  public interface Listener {
    /** A group that was lost has been joined again, perhaps at another address. */
    default void onRejoined(int group, CmEvent joined) {}

    /** The id's address has left its device, so no group will work again. */
    void onLossOfDevice();
  }

  private static volatile JoinHook warden = sendOnly -> {};

  /** The membership of one group. Any thread may call. */
  public static final class Membership {
    private final CompletableFuture<CmEvent> first = new CompletableFuture<>();
    private final int group;
    private final boolean sendOnly;
    private volatile boolean isJoined;
    private int users;
    private int failures;

    private Membership(int group, boolean sendOnly) {
      this.group = group;
      this.sendOnly = sendOnly;
    }

    /** The fabric's answer to the first join. */
    public CmEvent answer() {
      return first.join();
    }

    /** False while the group is being joined again. */
    public boolean isJoined() {
      return isJoined;
    }
  }

  private final Executor control;
  private final CmId id;
  private final Listener listener;
  private final Map<Integer, Membership> groups = new HashMap<>();

  /**
   * Must be created after the id's queue pair, so that tear-down leaves the groups before it
   * destroys the queue pair.
   */
  public MulticastJoins(ResourceScope owner, CmId id, Listener listener) {
    this.id = id;
    this.listener = listener;
    control = owner.fabric().control();
    id.onEvent(this::onEvent);
    owner.onFree(
        () -> {
          groups.keySet().forEach(this::quit);
          groups.clear();
        });
  }

  /** Only for tests. */
  public static void setJoinHook(JoinHook newWarden) {
    warden = newWarden;
  }

  /** Joins a group, or counts one more user of it. May block. */
  public Membership join(int group, boolean sendOnly) throws IOException {
    CompletableFuture<Membership> joined =
        CompletableFuture.supplyAsync(() -> enter(group, sendOnly), control)
            .thenCompose(membership -> membership.first.thenApply(answer -> membership));
    try {
      return ControlThreadWait.await(
          joined, Deadline.afterMillis(JOIN_MILLIS), "joining a multicast group");
    } catch (IOException e) {
      leave(group);
      throw e;
    }
  }

  private Membership enter(int group, boolean sendOnly) {
    Membership membership =
        groups.computeIfAbsent(group, unused -> new Membership(group, sendOnly));
    if (membership.users++ == 0) {
      ask(membership);
    }
    return membership;
  }

  private void ask(Membership membership) {
    try {
      warden.admit(membership.sendOnly);
      id.join(GroupRange.addressOf(membership.group), membership.sendOnly, membership.group);
    } catch (IOException e) {
      onFailure(membership, e);
    }
  }

  private void onFailure(Membership membership, IOException cause) {
    membership.first.completeExceptionally(cause);
    if (membership.first.isCompletedExceptionally()) {
      return;
    }
    membership.isJoined = false;
    LOG.log(Level.DEBUG, "A multicast group is to be joined again: {0}", cause.getMessage());
    // Every process of the subnet has lost its groups at the same moment.
    long pause = FIRST_PAUSE_MILLIS << Math.min(membership.failures++, MOST_DOUBLINGS);
    CompletableFuture.delayedExecutor(
            ThreadLocalRandom.current().nextLong(pause / 2, pause), TimeUnit.MILLISECONDS, control)
        .execute(() -> rejoin(membership));
  }

  private void rejoin(Membership membership) {
    if (membership.equals(groups.get(membership.group))) {
      quit(membership.group);
      ask(membership);
    }
  }

  /** Undoes one join. Never blocks. */
  public void leave(int group) {
    control.execute(
        () -> {
          Membership membership = groups.get(group);
          if (membership != null && --membership.users == 0) {
            groups.remove(group);
            quit(group);
          }
        });
  }

  private void quit(int group) {
    Quietly.close(() -> id.leave(GroupRange.addressOf(group)));
  }

  private void onEvent(CmEvent event) {
    Membership membership = groups.get(event.joinTag());
    if (event.isLossOfDevice()) {
      listener.onLossOfDevice();
    } else if (membership != null && event.type() == CmEvent.Type.MULTICAST_JOIN) {
      membership.isJoined = true;
      membership.failures = 0;
      if (!membership.first.complete(event)) {
        listener.onRejoined(membership.group, event);
      }
    } else if (membership != null && event.type() == CmEvent.Type.MULTICAST_ERROR) {
      onFailure(membership, new IOException(event.toString()));
    }
  }
}
