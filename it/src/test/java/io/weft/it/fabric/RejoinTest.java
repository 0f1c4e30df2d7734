package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.transport.Announcer;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.rdma.cm.MulticastJoins;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.SubnetManager;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

@Tag("rdma")
class RejoinTest {
  @AfterEach
  void admitJoins() {
    MulticastJoins.setJoinHook(sendOnly -> {});
  }

  @Test
  void groupsThatTheSubnetManagerHasDroppedAreJoinedAgainThoughItRefusesAtFirst() throws Exception {
    try (Rig rig = new Rig()) {
      InProcess.Pair pair = rig.pair();
      RingShare share = rig.own(pair.node().share(rig.ring(4096)));
      RingView view = rig.own(pair.client().view(share.descriptor()));
      Object address = BrokenLinkTest.follow(share.announcer(), "group", "address");
      AtomicBoolean isUp = new AtomicBoolean();
      AtomicInteger refusals = new AtomicInteger();
      MulticastJoins.setJoinHook(
          sendOnly -> {
            if (!isUp.get()) {
              refusals.incrementAndGet();
              throw new IOException("the subnet manager is starting");
            }
          });

      dropGroups(BrokenLinkTest.follow(senderOf(share.announcer()), "joins"));
      dropGroups(BrokenLinkTest.follow(pair.client(), "wire", "reader", "notices", "joins"));
      Rig.until(() -> refusals.get() >= 2);
      assertThat(view.hearsNotices()).isFalse();
      isUp.set(true);

      await()
          .atMost(Rig.PATIENCE)
          .until(
              () ->
                  view.hearsNotices()
                      && !address.equals(
                          BrokenLinkTest.follow(share.announcer(), "group", "address")));
      Rig.until(
          () -> {
            share.announcer().announce(7);
            Rig.tend(pair.client());
            return view.head() == 7;
          });
    }
  }

  private static void dropGroups(Object joins) throws Exception {
    FutureTask<Boolean> drop =
        new FutureTask<>(
            () -> {
              for (Object group : ((Map<?, ?>) BrokenLinkTest.follow(joins, "groups")).keySet()) {
                SubnetManager.drop((CmId) BrokenLinkTest.follow(joins, "id"), (Integer) group);
              }
              return true;
            });
    ((Executor) BrokenLinkTest.follow(joins, "control")).execute(drop);
    drop.get();
  }

  private static Object senderOf(Announcer series) throws ReflectiveOperationException {
    return ReflectionSupport.tryToReadFieldValue(
            series.getClass().getDeclaredField("this$0"), series)
        .getOrThrow(IllegalStateException::new);
  }
}
