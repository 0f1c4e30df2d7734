package io.weft.bench;

import io.weft.bench.workload.Workload;
import io.weft.cli.NodeProcess;
import io.weft.cli.process.Child;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** What is compared: how to start each one's server, and how to reach it. */
enum Provider {
  WEFT_SHM,
  WEFT_TCP,
  ARTEMIS;

  boolean isPeer() {
    return this == ARTEMIS;
  }

  /** A peer has much more code for the JIT compiler to get through. */
  Duration warmUp() {
    return Duration.ofSeconds(isPeer() ? 30 : 10);
  }

  String scheme() {
    return this == WEFT_SHM ? "shm" : "tcp";
  }

  Child startServer(List<String> jvmFlags, Workload workload) throws IOException {
    return switch (this) {
      case WEFT_SHM, WEFT_TCP -> NodeProcess.start(jvmFlags);
      case ARTEMIS -> Child.start("broker", jvmFlags, ArtemisServer.class, workload.name());
    };
  }

  String awaitUrl(Child server) throws IOException {
    return switch (this) {
      case WEFT_SHM, WEFT_TCP -> NodeProcess.awaitUrl(server, scheme());
      case ARTEMIS -> server.awaitLine(ArtemisServer.READY);
    };
  }

  ConnectionFactory factory(String url) {
    return switch (this) {
      case WEFT_SHM, WEFT_TCP -> new WeftConnectionFactory(url);
      case ARTEMIS -> new ActiveMQConnectionFactory(url);
    };
  }

  /** As it is written on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
