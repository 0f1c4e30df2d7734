package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.access.UserAccount;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.InProcess;
import io.weft.core.transport.PendingLink;
import io.weft.core.wait.Deadline;
import io.weft.it.Schemes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("rdma")
class RdmaLinkTest {
  @AutoClose private final Rig rig = new Rig();

  RdmaLinkTest() throws IOException {}

  @ParameterizedTest
  @ValueSource(ints = {1, 300, 20_000})
  void aStalledReaderCausesNoReceiverNotReadyAndLosesNothing(int size) throws Exception {
    InProcess.Pair pair = rig.pair();
    long before = Kernel.receiverNotReady();
    long sent = 0;
    long read = 0;

    for (int stall = 0; stall < 5; stall++) {
      // Traffic the other way makes the blocked sender spend its reserve on bare updates.
      for (int i = 0; i < 40; i++) {
        sent += pair.client().offer(ByteBuffer.wrap(Rig.bytes(sent, size)));
        Rig.assertCarries(pair.node(), pair.client());
      }
      assertThat(pair.client().offer(ByteBuffer.allocate(1))).isZero();

      ByteBuffer backlog = ByteBuffer.allocate((int) (sent - read));
      Rig.until(() -> pair.node().poll(backlog) >= 0 && !backlog.hasRemaining());
      assertThat(backlog.array()).isNotEmpty().isEqualTo(Rig.bytes(read, backlog.capacity()));
      read = sent;
    }

    assertThat(Kernel.receiverNotReady()).isEqualTo(before);
  }

  @Test
  void aConnectWithAWrongTokenIsRefusedAndSpoilsNoInvitation() throws Exception {
    PendingLink pendingLink = rig.prepareLink();
    byte[] forged = pendingLink.offer();
    forged[0] ^= 1;

    assertRefused(forged);

    Rig.assertCarries(rig.connect(pendingLink.offer()), rig.own(pendingLink.complete()));
  }

  @Test
  void aTokenWorksOnlyOnce() throws Exception {
    PendingLink pendingLink = rig.prepareLink();
    ClientLink first = rig.connect(pendingLink.offer());

    assertRefused(pendingLink.offer());

    Rig.assertCarries(rig.own(pendingLink.complete()), first);
  }

  @Test
  void anInvitationThatWasNotTakenUpCannotBeCompletedOrUsedLater() throws Exception {
    PendingLink pendingLink = rig.prepareLink();

    assertThatThrownBy(pendingLink::complete).hasMessageContaining("has not connected");

    assertRefused(pendingLink.offer());
  }

  @Test
  void cancellingEndsAConnectionAndLeavesTheSocketOpen() throws Exception {
    SocketChannel socket = rig.own(SocketChannel.open());
    PendingLink pendingLink = rig.acceptor.prepareLink(socket, UserAccount.TRUSTED);
    ClientLink client = rig.connect(pendingLink.offer());

    pendingLink.cancel();

    assertThatThrownBy(() -> Rig.until(() -> client.poll(ByteBuffer.allocate(1)) > 0))
        .isInstanceOf(EOFException.class);
    assertThat(socket.isOpen()).isTrue();
  }

  @Test
  void aConnectToANodeThatHasGoneSaysWhereItTried() throws Exception {
    byte[] offer = rig.prepareLink().offer();
    rig.acceptor.close();

    assertThatThrownBy(() -> rig.connect(offer))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(Schemes.host(), "weft doctor");
  }

  @Test
  void connectsThatRunOutOfTimeAtAnyStepLeaveTheAcceptorServing() throws Exception {
    // Even with no time at all, each step's answer can be there before it is looked for.
    Rig.until(() -> connectTimesOut(0));
    for (int millis = 1; millis < 40; millis += 3) {
      connectTimesOut(millis);
    }

    InProcess.Pair pair = rig.pair();
    Rig.assertCarries(pair.client(), pair.node());
  }

  private boolean connectTimesOut(int millis) throws IOException {
    PendingLink pendingLink = rig.prepareLink();
    try (SocketChannel socket = SocketChannel.open()) {
      rig.transport.connect(pendingLink.offer(), socket, Deadline.afterMillis(millis)).close();
      return false;
    } catch (IOException e) {
      assertThat(e).hasMessageContaining("timed out");
      return true;
    } finally {
      pendingLink.cancel();
    }
  }

  @Test
  void aLinkOutlivesItsAcceptor() throws Exception {
    InProcess.Pair pair = rig.pair();

    rig.acceptor.close();

    Rig.assertCarries(pair.client(), pair.node());
  }

  @Test
  void closingALinkWhileAnotherThreadUsesItGivesThatThreadAnException() throws Exception {
    for (int round = 0; round < 5; round++) {
      InProcess.Pair pair = rig.pair();
      CountDownLatch busy = new CountDownLatch(20);
      FutureTask<Object> user =
          new FutureTask<>(
              () -> {
                while (true) {
                  Rig.assertCarries(pair.client(), pair.node());
                  busy.countDown();
                }
              });
      new Thread(user).start();
      busy.await();

      pair.client().close();

      assertThatThrownBy(user::get).hasCauseInstanceOf(IOException.class);
    }
  }

  private void assertRefused(byte[] offer) {
    assertThatThrownBy(() -> rig.connect(offer))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("the token is unknown");
  }
}
