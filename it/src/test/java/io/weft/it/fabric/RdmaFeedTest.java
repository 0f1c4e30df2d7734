package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Sleeper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("rdma")
class RdmaFeedTest {
  private static final int CAPACITY = 1 << 18;

  private final Rig rig = new Rig();
  private final InProcess.Pair pair = rig.pair();
  private final ClientLink client = pair.client();
  private final Ring ring = rig.ring(CAPACITY);
  private final RingShare share = rig.own(pair.node().share(ring));
  private final RingView view = rig.own(client.view(share.descriptor()));

  RdmaFeedTest() throws IOException {}

  /** The previous test's tear-down must not run into this one's counts. */
  @AfterEach
  void closeAndAwaitTearDown() {
    rig.close();
    Kernel.awaitIdle();
  }

  @Test
  void subscribersShareOneRegistrationOneAnnouncerAndOneReceiver() throws Exception {
    InProcess.Pair other = rig.pair();
    Map<String, Integer> before = Kernel.resourceCounts();
    RingShare second = rig.own(other.node().share(ring));
    RingView secondView = rig.own(other.client().view(second.descriptor()));

    assertThat(second.announcer()).isNotNull().isSameAs(share.announcer());
    before.merge("mr", 1, Integer::sum); // The second view's window.
    assertThat(Kernel.resourceCounts()).isEqualTo(before);
    announceUntilHeard(99);
    Rig.until(() -> secondView.head() == 99);

    view.close();
    share.close();
    assertThat(Rig.read(other.client(), secondView, 5, 50)).isEqualTo(Rig.bytes(5, 50));
  }

  @Test
  void aViewHearsOnlyItsOwnRingThoughGroupsAreShared() throws Exception {
    for (int i = 0; i < 70; i++) {
      rig.own(pair.node().share(rig.ring(4096))).announcer().announce(1_000_000);
    }

    announceUntilHeard(7);
  }

  @Test
  void aNoticeWakesOnlyItsOwnLinkAndTheOthersCanStillBeWoken() throws Exception {
    Sleeper sleeper = rig.own(new Sleeper());
    List<Integer> woken = new ArrayList<>();
    List<Announcer> announcers = new ArrayList<>();
    for (int number : List.of(0, 1)) {
      InProcess.Pair ends = rig.pairWithControlSocket();
      RingShare own = rig.own(ends.node().share(rig.ring(4096)));
      ends.client().attach(sleeper.newBell(() -> woken.add(number)));
      ends.client().arm(false);
      rig.own(ends.client().view(own.descriptor()));
      announcers.add(own.announcer());
    }

    for (int number : List.of(0, 1)) {
      Rig.until(
          () -> {
            announcers.get(number).announce(1);
            return sleeper.sleep(100) > 0;
          });
      assertThat(woken).containsExactly(number);
      woken.clear();
    }
  }

  @Test
  void aBurstOfNoticesNeverBlocksAndAForgottenHeadIsHeardAgain() throws Exception {
    for (int head = 1; head <= 2000; head++) {
      share.announcer().announce(head);
    }
    announceUntilHeard(2001);

    Rig.until(
        () -> {
          view.forgetHead();
          share.announcer().announce(5);
          Rig.tend(client);
          return view.head() == 5;
        });
  }

  @Test
  void aReadLongerThanTheWindowAndAcrossTheWrapComesInParts() throws Exception {
    byte[] expected = new byte[CAPACITY];
    ring.read(5L * CAPACITY - 1000, expected, 0, CAPACITY);

    assertThat(Rig.read(client, view, 5L * CAPACITY - 1000, CAPACITY)).isEqualTo(expected);
  }

  @Test
  void askingForAnotherPositionAbandonsTheBytesOnTheirWay() throws Exception {
    assertThat(view.read(0, ByteBuffer.allocate(5000))).isZero();

    assertThat(Rig.read(client, view, 17, 100)).isEqualTo(Rig.bytes(17, 100));
  }

  @Test
  void moreViewsThanTheSendQueueHasRoomForTakeTurns() throws Exception {
    RingShare small = rig.own(pair.node().share(rig.ring(4096)));
    List<RingView> views = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      views.add(rig.own(client.view(small.descriptor())));
      views.get(i).read(i, ByteBuffer.allocate(4096));
    }

    for (int i = 0; i < views.size(); i++) {
      assertThat(Rig.read(client, views.get(i), i, 64)).isEqualTo(Rig.bytes(i, 64));
    }
  }

  @Test
  void aRingCanBeWithdrawnOnceTheWordOfItsClosedViewArrives() throws Exception {
    view.read(0, ByteBuffer.allocate(CAPACITY));
    view.close();
    assertThat(client.offer(ByteBuffer.allocate(1))).as("sent ahead of the Read's end").isZero();
    Rig.assertCarries(client, pair.node());

    share.close();

    Rig.assertCarries(client, pair.node());
  }

  @Test
  void readingAWithdrawnRingEndsThatLinkAlone() throws Exception {
    InProcess.Pair other = rig.pair();
    share.close();

    assertThatThrownBy(() -> Rig.read(client, view, 0, 64)).isInstanceOf(IOException.class);

    Rig.assertCarries(other.client(), other.node());
  }

  @Test
  void sendingAnnouncingAndReadingAllocateNothing() throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    ByteBuffer bytes = ByteBuffer.allocate(128);
    int rounds = 500;
    long allocated = 0;
    for (int round = -50; round < rounds; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      client.offer(bytes.clear());
      share.announcer().announce(100L + round);
      while (pair.node().poll(bytes.clear()) == 0) {
        Thread.yield();
      }
      while (client.poll(bytes.clear()) + view.read(0, bytes) == 0) {
        Thread.yield();
      }
      allocated += round < 0 ? 0 : threads.getCurrentThreadAllocatedBytes() - before;
    }

    assertThat(allocated / rounds).as("bytes a round, where an object takes 16").isLessThan(8);
  }

  private void announceUntilHeard(long head) throws IOException {
    assertThat(view.hearsNotices()).isTrue();
    Rig.until(
        () -> {
          share.announcer().announce(head);
          Rig.tend(client);
          return view.head() >= head;
        });
    assertThat(view.head()).isEqualTo(head);
  }
}
