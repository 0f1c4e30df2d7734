package io.weft.node.hello;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TlsHandshakePoolTest {
  private final TlsHandshakePool handshakes = new TlsHandshakePool();
  private final List<SelectionKey> resumed = new ArrayList<>();
  private Selector selector;

  @BeforeEach
  void open() throws IOException {
    selector = Selector.open();
  }

  @AfterEach
  void close() throws IOException {
    handshakes.close();
    selector.keys().forEach(key -> Quietly.close(key.channel()));
    selector.close();
  }

  private SelectionKey enter(int host) throws IOException {
    SelectionKey key = SocketChannel.open().configureBlocking(false).register(selector, 0);
    handshakes.enter(key, InetAddress.getByAddress(new byte[] {127, 0, 0, (byte) host}));
    return key;
  }

  private void tend() {
    handshakes.tend(resumed::add, handshakes::leave);
  }

  @Test
  void anErrorInOneHandshakeStaysOutOfTheProcessesHandlerAndStopsNoOther() throws Exception {
    CompletableFuture<Thread.UncaughtExceptionHandler> handler = new CompletableFuture<>();
    CompletableFuture<Boolean> next = new CompletableFuture<>();

    handshakes.offload(
        enter(1),
        () -> {
          handler.complete(Thread.currentThread().getUncaughtExceptionHandler());
          throw new StackOverflowError();
        });
    handshakes.offload(enter(2), () -> next.complete(true));

    assertThat(handler.get()).isNotInstanceOf(ThreadGroup.class);
    assertThat(next.get()).isTrue();
  }

  @Test
  void aCrowdFromOneAddressTakesOnlySoManyPlacesAndGivesWayToAnother() throws IOException {
    for (int i = 0; i < TlsHandshakePool.SLOTS; i++) {
      enter(1);
    }
    tend();
    SelectionKey other = enter(2);
    SelectionKey older = enter(1);
    SelectionKey newer = enter(1);

    handshakes.leave(resumed.get(0));
    handshakes.leave(resumed.get(1));
    tend();

    assertThat(resumed.subList(TlsHandshakePool.SLOTS, resumed.size())).startsWith(other, newer);
    assertThat(resumed.indexOf(older)).isIn(-1, TlsHandshakePool.SLOTS + 2);
  }

  @Test
  void workIsDoneOnAnotherThreadAndItsConnectionIsThenResumed() throws Exception {
    SelectionKey key = enter(1);
    tend();
    CompletableFuture<Thread> worker = new CompletableFuture<>();

    handshakes.offload(key, () -> worker.complete(Thread.currentThread()));
    selector.select();
    tend();

    assertThat(worker.get()).isNotEqualTo(Thread.currentThread());
    assertThat(resumed).containsExactly(key, key);
  }
}
