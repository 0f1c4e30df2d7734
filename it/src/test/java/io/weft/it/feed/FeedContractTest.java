package io.weft.it.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.Request;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a subscriber may rely on, whichever transport carries its feed. */
@Tag("everyScheme")
@ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#all")
class FeedContractTest {
  private final Random random = new Random(7);
  private final List<FaultyView> views = new ArrayList<>();
  private final String scheme;
  private long sequence;

  FeedContractTest(String scheme) {
    this.scheme = scheme;
  }

  @Test
  void recordsArriveOnceAndInOrderAcrossTheWrapForEverySubscriber() throws IOException {
    try (Stage stage = new Stage(scheme, Settings.DEFAULTS)) {
      RawClient publisher = stage.connect();
      List<RawClient> subscribers = List.of(subscriber(stage), subscriber(stage));
      for (int round = 0; round < 30; round++) {
        List<byte[]> sent = messages(3, 300);
        publisher.publish(sent);
        for (RawClient subscriber : subscribers) {
          expect(subscriber, sent);
        }
      }
      for (RawClient subscriber : subscribers) {
        assertThat(subscriber.isAtHead()).isTrue();
      }
    }
  }

  @Test
  void aRecordLargerThanTheRingArrivesBetweenItsNeighbours() throws IOException {
    try (Stage stage = new Stage(scheme, Settings.DEFAULTS)) {
      RawClient subscriber = subscriber(stage);
      List<byte[]> sent = List.of(message(10), message(10 * Stage.RING + 1), message(10));
      stage.connect().publish(sent);
      expect(subscriber, sent);
      assertThat(subscriber.isAtHead()).isTrue();
    }
  }

  @Test
  void aLappedReaderCatchesUpFromMemory() throws IOException {
    lapTwice(Settings.DEFAULTS);
  }

  @Test
  void aLappedReaderCatchesUpFromDisk() throws IOException {
    // The overflow's share of this is less than one page.
    lapTwice(Settings.DEFAULTS.with(NodeSettings.MEMORY_LIMIT, "1KiB"));
  }

  private void lapTwice(Settings settings) throws IOException {
    try (Stage stage = new Stage(scheme, settings)) {
      RawClient publisher = stage.connect();
      RawClient subscriber = subscriber(stage);
      for (int lap = 0; lap < 2; lap++) {
        List<byte[]> sent = messages(150, 400);
        publisher.publish(sent);
        expect(subscriber, sent);
        assertThat(subscriber.isAtHead()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyRecordArrivesIntactThroughAViewThatMisleads(FaultyView.Fault fault) throws IOException {
    try (Stage stage = new Stage(scheme, Settings.DEFAULTS)) {
      RawClient publisher = stage.connect();
      RawClient subscriber = stage.connect();
      subscriber.readsEveryByte = fault != FaultyView.Fault.DEAF;
      boolean viewed =
          subscriber.subscribe(
              real -> {
                views.add(new FaultyView(real, fault));
                return views.get(0);
              });
      for (int round = 0; round < 30; round++) {
        List<byte[]> sent = messages(4, 300);
        publisher.publish(sent);
        if (fault == FaultyView.Fault.DROPS_NOTICES) {
          assertThat(subscriber.isAtHead()).isFalse();
        }
        expect(subscriber, sent);
      }
      assertThat(subscriber.isAtHead()).isTrue();
      assertThat(viewed).isEqualTo(!scheme.equals("tcp"));
      assertThat(views).allSatisfy(view -> assertThat(view.faults()).isPositive());
    }
  }

  @Test
  void theLastOfABurstWakesASubscriberThatIsAlreadyWaiting() throws Exception {
    try (Stage stage = new Stage(scheme, Settings.DEFAULTS)) {
      RawClient publisher = stage.connect();
      RawClient subscriber = subscriber(stage);
      for (int burst = 0; burst < 10; burst++) {
        List<byte[]> sent = messages(1 + 3 * burst, 50);
        FutureTask<Boolean> publishing =
            new FutureTask<>(
                () -> {
                  publisher.publish(sent);
                  return true;
                });
        new Thread(publishing).start();
        try {
          expect(subscriber, sent);
        } finally {
          publishing.get();
        }
      }
    }
  }

  @Test
  void aMalformedFrameClosesThatConnectionAlone() throws IOException {
    survive(1, client -> Frames.truncatedCall(client.writer));
  }

  @Test
  void aHugeDeclaredLengthClosesThatConnectionAlone() throws IOException {
    survive(1, client -> client.sendRaw(Frames.hugeLength()));
  }

  @Test
  void aStreamOfRandomFramesAndCallsClosesThatConnectionAlone() throws IOException {
    survive(
        Integer.getInteger("weft.noiseRounds", 12),
        client -> {
          client.call(Frames.subscribe());
          for (Request request : Frames.prepareForNoise()) {
            client.call(request);
          }
          for (int i = 0; i < 60; i++) {
            if (random.nextInt(40) == 0) {
              Frames.randomBytes(client.writer, random);
            } else {
              Frames.noise(client.writer, random);
            }
          }
          Frames.truncatedCall(client.writer);
        });
  }

  private interface Mischief {
    void doTo(RawClient client) throws IOException;
  }

  private void survive(int rounds, Mischief mischief) throws IOException {
    try (Stage stage = new Stage(scheme, Settings.DEFAULTS)) {
      RawClient bystander = subscriber(stage);
      for (int round = 0; round < rounds; round++) {
        try (RawClient culprit = stage.connect()) {
          mischief.doTo(culprit);
          assertThatThrownBy(culprit::runUntilClosed).isInstanceOf(IOException.class);
        }
        List<byte[]> sent = messages(2, 100);
        bystander.publish(sent);
        expect(bystander, sent);
      }
    }
  }

  private static RawClient subscriber(Stage stage) throws IOException {
    RawClient client = stage.connect();
    client.subscribe(view -> view);
    return client;
  }

  private static void expect(RawClient subscriber, List<byte[]> sent) throws IOException {
    for (byte[] message : sent) {
      assertThat(subscriber.receive()).isEqualTo(message);
    }
  }

  private List<byte[]> messages(int count, int largestBody) {
    return Stream.generate(() -> message(random.nextInt(largestBody))).limit(count).toList();
  }

  private byte[] message(int bodyLength) {
    byte[] body = new byte[bodyLength];
    random.nextBytes(body);
    return Frames.message(++sequence, body);
  }
}
