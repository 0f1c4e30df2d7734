package io.weft.rdma.cm;

import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The multicast groups that one id has joined, each with a count of its users. Its state belongs to
 * the control thread; other threads may join and leave while they hold its scope.
 */
public final class MulticastJoins {
  /** How many groups there are. They are 239.192.118.0 and up, in the organisation-local scope. */
  public static final int GROUPS = 64;

  private static final long JOIN_MILLIS = 5_000;

  /** A test hook that simulates a fabric that refuses joins, which Soft-RoCE never does. */
  public interface JoinHook {
    void admit(boolean sendOnly) throws IOException;
  }

  private static volatile JoinHook warden = sendOnly -> {};

  private static final class Membership {
    final CompletableFuture<CmEvent> joined = new CompletableFuture<>();
    int users;
  }

  private final Executor control;
  private final CmId id;
  private final Map<Integer, Membership> groups = new HashMap<>();

  /**
   * Must be created after the id's queue pair, so that tear-down leaves the groups before it
   * destroys the queue pair.
   */
  public MulticastJoins(ResourceScope owner, CmId id) {
    this.id = id;
    control = owner.fabric().control();
    id.onEvent(this::onEvent);
    owner.onFree(() -> groups.keySet().forEach(this::quit));
  }

  /** Only for tests. */
  public static void setJoinHook(JoinHook newWarden) {
    warden = newWarden;
  }

  /** Joins a group, or counts one more user of it, and returns the fabric's answer. May block. */
  public CmEvent join(int group, boolean sendOnly) throws IOException {
    CompletableFuture<CmEvent> answer =
        CompletableFuture.completedFuture(group)
            .thenComposeAsync(number -> enter(number, sendOnly), control);
    try {
      return ControlThreadWait.await(
          answer, Deadline.afterMillis(JOIN_MILLIS), "joining a multicast group");
    } catch (IOException e) {
      leave(group);
      throw e;
    }
  }

  private CompletableFuture<CmEvent> enter(int group, boolean sendOnly) {
    Membership membership = groups.computeIfAbsent(group, unused -> new Membership());
    if (membership.users++ == 0) {
      try {
        warden.admit(sendOnly);
        id.join(addressOf(group), sendOnly, group);
      } catch (IOException e) {
        membership.joined.completeExceptionally(e);
      }
    }
    return membership.joined;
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
    Quietly.close(() -> id.leave(addressOf(group)));
  }

  private void onEvent(CmEvent event) {
    Membership membership = groups.get(event.joinTag());
    if (membership != null && event.type() == CmEvent.Type.MULTICAST_JOIN) {
      membership.joined.complete(event);
    } else if (membership != null && event.type() == CmEvent.Type.MULTICAST_ERROR) {
      membership.joined.completeExceptionally(new IOException(event.toString()));
    }
  }

  public static InetAddress addressOf(int group) throws IOException {
    return InetAddress.getByAddress(new byte[] {(byte) 239, (byte) 192, 118, (byte) group});
  }
}
