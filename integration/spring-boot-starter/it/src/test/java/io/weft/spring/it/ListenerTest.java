package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

class ListenerTest {
  private static final int THREADS = 4;

  static class Workers {
    final CountDownLatch allBusy = new CountDownLatch(THREADS);
    final List<Integer> done = new CopyOnWriteArrayList<>();

    @Bean
    static DefaultJmsListenerContainerFactory atLevel(
        ConnectionFactory factory, @Value("${level}") String level) {
      DefaultJmsListenerContainerFactory containers = new DefaultJmsListenerContainerFactory();
      containers.setConnectionFactory(factory);
      containers.setCacheLevelName(level);
      containers.setSessionTransacted(true);
      containers.setReceiveTimeout(50L);
      containers.setErrorHandler(expected -> {});
      return containers;
    }

    /** Every tenth job fails the first time. */
    @JmsListener(
        destination = "jobs",
        containerFactory = "atLevel",
        concurrency = THREADS + "-" + THREADS)
    void work(Integer job, Message message) throws Exception {
      allBusy.countDown();
      allBusy.await(App.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      if (job % 10 == 9 && !message.getJMSRedelivered()) {
        throw new IllegalStateException("Not yet");
      }
      done.add(job);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "CACHE_NONE, spring.jms.cache.enabled=false",
    "CACHE_NONE, weft.pool.enabled=true",
    "CACHE_CONNECTION, spring.jms.cache.enabled=false",
    "CACHE_SESSION, spring.jms.cache.enabled=false",
    "CACHE_CONSUMER, spring.jms.cache.enabled=false",
    "CACHE_AUTO, spring.jms.cache.enabled=true"
  })
  void concurrentListenersDoEachJobOnceAtEachCacheLevel(String level, String factory) {
    try (App app = App.start(List.of(Workers.class), "level=" + level, factory)) {
      Workers workers = app.bean(Workers.class);
      List<Integer> jobs = new ArrayList<>();

      await()
          .atMost(App.PATIENCE)
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                app.jms().convertAndSend("jobs", jobs.size());
                jobs.add(jobs.size());
                return workers.allBusy.getCount() == 0 && jobs.size() >= 50;
              });

      await().atMost(App.PATIENCE).until(() -> workers.done.containsAll(jobs));
      app.bean(JmsListenerEndpointRegistry.class).destroy();
      assertThat(workers.done).containsExactlyInAnyOrderElementsOf(jobs);
      app.assertEmpty("jobs");
    }
  }

  static class Subscriber {
    final BlockingQueue<String> news = new LinkedBlockingQueue<>();

    @JmsListener(destination = "news", subscription = "reader")
    void read(String item) {
      news.add(item);
    }
  }

  @Test
  void aDurableListenerGetsWhatWasPublishedWhileItsApplicationWasDown(@TempDir Path data)
      throws Exception {
    try (RemoteNode node = new RemoteNode(data);
        WeftConnectionFactory publisher = new WeftConnectionFactory(node.url("tcp"));
        JMSContext context = publisher.createContext()) {
      String[] properties = {
        "weft.url=" + node.url("weft"),
        "weft.client-id=shop",
        "spring.jms.pub-sub-domain=true",
        "spring.jms.subscription-durable=true"
      };
      try (App app = App.start(List.of(Subscriber.class), properties)) {
        var container =
            (DefaultMessageListenerContainer)
                app.bean(JmsListenerEndpointRegistry.class)
                    .getListenerContainers()
                    .iterator()
                    .next();
        await().atMost(App.PATIENCE).until(container::isRegisteredWithDestination);
      }

      context.createProducer().send(context.createTopic("news"), "missed");

      try (App app = App.start(List.of(Subscriber.class), properties)) {
        app.jms().convertAndSend("news", "own");
        await()
            .atMost(App.PATIENCE)
            .untilAsserted(
                () -> assertThat(app.bean(Subscriber.class).news).containsExactly("missed", "own"));
      }
    }
  }
}
