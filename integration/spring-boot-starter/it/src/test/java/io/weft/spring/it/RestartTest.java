package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.JmsException;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.messaging.handler.annotation.SendTo;

/** The node is stopped and started again under listeners that are at work. */
class RestartTest {
  private static final int JOBS = 40;

  /** Holds the job in the middle, so that the node goes while that is uncommitted. */
  static class Worker {
    final CountDownLatch halfway = new CountDownLatch(1);
    final CountDownLatch nodeIsDown = new CountDownLatch(1);

    @JmsListener(destination = "jobs", concurrency = "3-3")
    @SendTo("done")
    Integer work(Integer job) throws InterruptedException {
      if (job >= JOBS / 2) {
        halfway.countDown();
        nodeIsDown.await(App.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      }
      return job;
    }

    /** Spring waits five seconds between attempts, and Boot has no property for that. */
    @Bean
    static BeanPostProcessor quickRecovery() {
      return new BeanPostProcessor() {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
          if (bean instanceof DefaultJmsListenerContainerFactory containers) {
            containers.setRecoveryInterval(100L);
            // Boot gives the containers the caching factory as their exception listener. A commit
            // that fails would then close the template's session, perhaps in the test's next send.
            containers.setExceptionListener(lost -> {});
          }
          return bean;
        }
      };
    }
  }

  @Test
  void anApplicationStopsWhileItsIdleListenersWaitForTheNodeForEver(@TempDir Path data)
      throws Exception {
    try (RemoteNode node = new RemoteNode(data)) {
      App app = App.start(List.of(Shouter.class), "weft.url=failover:(" + node.url("tcp") + ")");
      var container =
          (DefaultMessageListenerContainer)
              app.bean(JmsListenerEndpointRegistry.class).getListenerContainers().iterator().next();
      await().atMost(App.PATIENCE).until(container::isRegisteredWithDestination);

      node.stop();

      assertThat(CompletableFuture.runAsync(app::close)).succeedsWithin(App.PATIENCE);
    }
  }

  @Test
  void anApplicationMayStartBeforeItsNode(@TempDir Path data) throws Exception {
    try (RemoteNode node = new RemoteNode(data)) {
      node.stop();
      try (App app =
          App.start(
              List.of(Worker.class),
              "weft.url=" + node.url("weft"),
              "logging.level.org.springframework.jms=off")) {
        node.start();
        app.jms().convertAndSend("jobs", 1);

        assertThat(app.jms().receiveAndConvert("done")).isEqualTo(1);
      }
    }
  }

  /** With no attempts of Weft's own, it is Spring that recovers. */
  @ParameterizedTest
  @CsvSource({
    "weft, -1, spring.jms.cache.enabled=true",
    "tcp, -1, weft.pool.enabled=true",
    "tcp, 0, spring.jms.cache.enabled=true",
    "tcp, 0, weft.client-id=shop",
    "weft, 0, weft.pool.enabled=true"
  })
  void everyJobIsDoneAndTheListenersGoOn(
      String scheme, int attempts, String factory, @TempDir Path data) throws Exception {
    try (RemoteNode node = new RemoteNode(data);
        App app =
            App.start(
                List.of(Worker.class),
                "weft.url=" + node.url(scheme),
                "weft.reconnect-attempts=" + attempts,
                factory,
                "logging.level.org.springframework.jms=off")) {
      Worker worker = app.bean(Worker.class);
      IntStream.range(0, JOBS).forEach(job -> app.jms().convertAndSend("jobs", job));
      assertThat(worker.halfway.await(App.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();

      node.stop();
      worker.nodeIsDown.countDown();
      node.start();

      await()
          .atMost(App.PATIENCE)
          .ignoreExceptionsInstanceOf(JmsException.class)
          .untilAsserted(() -> app.assertEmpty("probe"));
      app.jms().convertAndSend("jobs", JOBS);
      assertThat(app.receive("done", JOBS + 1))
          .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(0, JOBS).boxed().toList());
      app.assertEmpty("done");
    }
  }
}
