package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.ClientException;
import io.weft.client.engine.ClientMemory;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.Inboxes;
import io.weft.client.engine.SendStream;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.it.simulation.Lockstep.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Consumers on several connections of a process whose heap is 4 MiB. */
class ClientMemoryTest {
  private static final int HEAP = 4 << 20;
  private static final int LARGE = 400_000;

  private final Lockstep node = new Lockstep();
  private final ClientMemory memory = new ClientMemory(HEAP);
  private Connection sender;

  @BeforeEach
  void start() throws Exception {
    node.start(false);
    sender = node.connect();
    node.memory = memory;
  }

  private Inbox open(Address from) throws ClientException {
    Engine engine = node.connect().engine;
    Inbox inbox =
        from.isTopic()
            ? engine.inboxes().subscribe(from, null, false)
            : engine.inboxes().consume(from, "", ConsumeMode.AT_LEAST_ONCE);
    node.settle();
    return inbox;
  }

  private static Address numbered(boolean topic, int number) {
    return new Address(topic ? Address.Kind.TOPIC : Address.Kind.QUEUE, "d" + number);
  }

  /** Looks twice a second, as a thread that waits does. */
  private Delivery await(Inbox inbox, int seconds) {
    for (int i = 0; i < seconds && node.peek(inbox) == null; i++) {
      node.pass(1);
    }
    return node.peek(inbox);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void consumersThatNobodyReadsGiveWayAndLoseNothing(boolean topic) throws Exception {
    List<Inbox> unread = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      Inbox inbox = open(numbered(topic, i));
      unread.add(inbox);
      sender.send(numbered(topic, i), LARGE, 10);
      for (int looks = 0; looks < 2; looks++) {
        inbox.peek();
        node.settle();
      }
      assertThat(memory.reserved()).isLessThan(HEAP / 2);
    }

    Inbox busy = open(numbered(topic, 99));
    sender.send(numbered(topic, 99), LARGE);
    assertThat(await(busy, 5)).isNotNull();
    assertThat(node.drain(busy)).containsExactly(1L);
    for (Inbox inbox : unread) {
      assertThat(await(inbox, 5).count()).isEqualTo(1);
      assertThat(node.drain(inbox)).containsExactly(1L, 2L);
      inbox.close();
    }
    busy.close();
    node.settle();
    assertThat(memory.reserved()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void listenersThatWaitForAReplyDoNotKeepItOut(boolean topic) throws Exception {
    int inside = 0;
    List<Inbox> waiting = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      Inbox inbox = open(numbered(topic, i));
      inbox.setListening(true);
      sender.send(numbered(topic, i), LARGE);
      Delivery request = await(inbox, 3);
      if (request == null) {
        waiting.add(inbox);
      } else {
        inbox.retain(request);
        inbox.take(request, null);
        inside++;
      }
    }
    assertThat(inside).isBetween(2, 4);

    Inbox replies = open(QUEUE);
    sender.send(QUEUE, LARGE);
    for (int i = 0; i < 3 && node.peek(replies) == null; i++) {
      waiting.forEach(node::peek);
      node.pass(1);
    }
    assertThat(node.drain(replies)).containsExactly(1L);
  }

  /** Hands the next message to a listener, which keeps it until the test releases it. */
  private Delivery handToListener(Inbox inbox, int seconds) {
    inbox.setListening(true);
    Delivery delivery = await(inbox, seconds);
    assertThat(delivery).isNotNull();
    inbox.retain(delivery);
    inbox.take(delivery, null);
    return delivery;
  }

  /** Does what {@code receive} does with a message that is here or on its way. */
  private boolean receiveAtOnce(Inbox inbox) {
    inbox.beginReceive();
    Delivery delivery = node.peek(inbox);
    if (delivery != null) {
      inbox.onReturning(delivery);
      inbox.take(delivery, null).acknowledge();
    }
    return delivery != null;
  }

  @Test
  void threadsThatTakeTurnsAtOneConsumerDoNotWaitForEachOther() throws Exception {
    Inbox inbox = open(QUEUE);
    List<ExecutorService> threads =
        Stream.generate(Executors::newSingleThreadExecutor).limit(8).toList();
    try {
      for (ExecutorService thread : threads) {
        sender.send(QUEUE, LARGE);
        assertThat(thread.submit(() -> receiveAtOnce(inbox)).get()).isTrue();
      }
    } finally {
      threads.forEach(ExecutorService::shutdown);
    }
  }

  @Test
  void aReplyThatAListenerReceivedCountsOnlyUntilTheListenerReturns() throws Exception {
    Inbox requests = open(numbered(false, 1));
    Inbox replies = open(QUEUE);
    sender.send(numbered(false, 1), 10);
    sender.send(QUEUE, LARGE);
    Delivery request = handToListener(requests, 3);
    assertThat(receiveAtOnce(replies)).isTrue();
    assertThat(memory.reserved()).isGreaterThan(LARGE / 2);

    requests.release(request);

    assertThat(memory.reserved()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMessageThatTakesWholeRegionsOfTheHeapCountsForThem(boolean topic) throws Exception {
    ClientMemory regions = ClientMemory.withRegions(64 << 20);
    node.memory = regions;
    Inboxes inboxes = node.connect().engine.inboxes();
    Address from = numbered(topic, 1);
    Inbox inbox =
        topic
            ? inboxes.subscribe(from, null, false)
            : inboxes.consume(from, "", ConsumeMode.AT_LEAST_ONCE);
    node.settle();
    sender.send(from, 1 << 20);

    Delivery inUse = handToListener(inbox, 3);
    assertThat(regions.reserved()).isGreaterThan((2 << 20) - 10_000);

    inbox.release(inUse);
    inbox.close();
    assertThat(regions.reserved()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLargeMessageIsHeldOnceAndNotCopied(boolean topic) throws Exception {
    Inbox inbox = open(numbered(topic, 1));
    sender.send(numbered(topic, 1), HEAP / 2);

    assertThat(await(inbox, 3)).isNotNull();
    assertThat(memory.reserved()).isBetween(HEAP / 2 - 10_000L, HEAP / 2 + HEAP / 16L);
  }

  /** Each consumer hears late that another has the message, as on a slow link. */
  @ParameterizedTest
  @ValueSource(ints = {HEAP / 6, HEAP / 2})
  void consumersThatReserveForOneMessageDoNotPassItRoundForEver(int size) throws Exception {
    Inbox busy = open(numbered(false, 1));
    sender.send(numbered(false, 1), size);
    Delivery inUse = handToListener(busy, 3);
    List<Connection> connections = Stream.generate(node::connect).limit(4).toList();
    List<Inbox> inboxes = new ArrayList<>();
    for (Connection connection : connections) {
      inboxes.add(connection.engine.inboxes().consume(QUEUE, "", ConsumeMode.AT_LEAST_ONCE));
    }
    node.settle();
    inboxes.forEach(node::peek);
    sender.send(QUEUE, size);
    busy.release(inUse);

    Delivery arrived = null;
    for (int turn = 0; turn < 40 && arrived == null; turn++) {
      arrived = inboxes.get(turn % 4).peek();
      connections.get(turn % 4).deaf = true;
      node.settle();
      connections.get(turn % 4).deaf = false;
      node.settle();
    }
    assertThat(arrived).isNotNull();
  }

  @Test
  void aLargeMessageThatMustWaitHoldsUpNoSmallerOnes() throws Exception {
    Inbox slow = open(numbered(false, 1));
    Inbox starved = open(numbered(false, 2));
    sender.send(numbered(false, 1), HEAP / 3);
    sender.send(numbered(false, 2), HEAP / 3);
    Delivery inUse = handToListener(slow, 3);
    starved.setListening(true);
    assertThat(await(starved, 1)).isNull();

    Inbox busy = open(QUEUE);
    for (int i = 0; i < 100; i++) {
      sender.send(QUEUE, 20_000);
    }
    assertThat(node.drain(busy)).hasSize(100);

    assertThat(node.peek(starved)).isNull();
    slow.release(inUse);
    assertThat(node.drain(starved)).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aConnectionConsumerDoesNotWaitForWhatItsOwnListenerHasReleased(boolean topic)
      throws Exception {
    Address from = numbered(topic, 1);
    Inbox inbox = open(from);
    sender.send(from, HEAP * 3 / 10, HEAP * 3 / 10);
    Delivery first = handToListener(inbox, 3);
    assertThat(await(inbox, 1)).isNull();

    inbox.release(first);
    assertThat(node.peek(inbox)).isNotNull();
  }

  @Test
  void aListenerGetsTheRequestThatAnotherListenerWaitsOn() throws Exception {
    Inbox front = open(numbered(false, 1));
    Inbox responder = open(numbered(false, 2));
    sender.send(numbered(false, 1), HEAP * 9 / 40);
    sender.send(numbered(false, 2), HEAP * 9 / 40);
    handToListener(front, 3);

    handToListener(responder, 15);
    assertThat(memory.reserved()).isLessThanOrEqualTo(HEAP / 2);
  }

  @Test
  void aSubscriberKeepsTheWindowThatItWaitsForThoughEachFetchTakesLongerThanATick()
      throws Exception {
    node.memory = new ClientMemory(256 << 10);
    Connection slow = node.connect();
    Inbox subscriber = slow.engine.inboxes().subscribe(TOPIC, null, false);
    node.settle();
    sender.send(TOPIC, IntStream.generate(() -> 1000).limit(200).toArray());

    int taken = 0;
    for (int fetch = 0; fetch < 60 && taken < 200; fetch++) {
      for (int looks = 0; looks < 20; looks++) {
        Delivery next = subscriber.peek();
        if (next != null) {
          subscriber.take(next, null).acknowledge();
          taken++;
        }
      }
      slow.deaf = true;
      for (int second = 0; second < 2; second++) {
        subscriber.peek();
        node.pass(1);
      }
      slow.deaf = false;
      node.settle();
    }
    assertThat(taken).isEqualTo(200);
  }

  @Test
  void aMessageThatIsTooLargeStaysInItsQueueForAnotherConsumer() throws Exception {
    sender.send(QUEUE, 10, HEAP, 10);

    assertThat(node.drain(open(QUEUE))).containsExactly(1L, 3L);
    Inbox roomy = sender.engine.inboxes().consume(QUEUE, "", ConsumeMode.AT_LEAST_ONCE);
    assertThat(node.peek(roomy).count()).isEqualTo(1);
    assertThat(node.drain(roomy)).containsExactly(2L);
  }

  @Test
  void aSubscriberIsToldOfAMessageThatIsTooLarge() throws Exception {
    Inbox subscriber = open(TOPIC);
    sender.send(TOPIC, HEAP, 10);

    assertThat(node.peek(subscriber).missed()).isEqualTo(1);
    assertThat(node.drain(subscriber)).containsExactly(2L);
  }

  @Test
  void aLargeSendWaitsForAnotherConnectionsToBeConfirmed() throws Exception {
    Connection first = node.connect();
    SendStream holding = first.session(QUEUE);
    SendStream waiting = node.connect().session(QUEUE);
    first.pack(holding, QUEUE, false, 0, LARGE);

    assertThat(waiting.reserveEncoding(LARGE)).isFalse();
    node.settle();
    assertThat(waiting.reserveEncoding(LARGE)).isTrue();
    waiting.endEncoding();
    assertThat(memory.reserved()).isZero();
  }
}
