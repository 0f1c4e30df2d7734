package io.weft.bench.provider;

import io.weft.bench.measure.Probe;
import io.weft.bench.workload.Workload;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Logger;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;

/**
 * An Artemis broker on a free port of loopback, with no discovery or clustering, and tuned for one
 * workload. Pre-acknowledgement stays off, since it loses messages that a dead consumer had
 * fetched.
 */
public final class ArtemisServer {
  static final String HOST = "tcp://" + Ports.LOOPBACK + ":";

  private static final String ACCEPTOR = "bench";
  private static final String IN_VM = "vm://0";
  private static final long QUEUE_BYTES = 64 << 20;
  private static final int JOURNAL_FILES = 10;
  private static final Logger LOG = Logger.getLogger("org.apache.activemq.artemis.core.server");

  /** The options of the acceptor and of the clients' URL, and the journal if there is one. */
  record Tuning(String acceptor, String client, @Nullable Journal journal) {
    String acceptorAt(String address) {
      return address + "?protocols=CORE;" + acceptor;
    }

    String urlOf(String address) {
      return address + "?" + client;
    }
  }

  /** It syncs every send before it answers. NIO measured faster than libaio or a mapped file. */
  record Journal(JournalType type, int bufferTimeoutNanos) {}

  private ArtemisServer() {}

  static Tuning tuning(Workload workload) {
    return switch (workload) {
      case STREAM, COMPETING, TOPIC ->
          new Tuning(
              "directDeliver=false;batchDelay=50",
              "batchDelay=50&consumerWindowSize=-1&producerWindowSize=1048576",
              null);
      case LARGE ->
          new Tuning(
              "directDeliver=true",
              "minLargeMessageSize=2097152&consumerWindowSize=16777216&producerWindowSize=8388608",
              null);
      case PERSISTENT ->
          new Tuning(
              "directDeliver=false",
              "consumerWindowSize=-1&producerWindowSize=1048576",
              new Journal(JournalType.NIO, 20_000));
      default -> new Tuning("directDeliver=true", "consumerWindowSize=-1", null);
    };
  }

  /** Takes the name of a workload and a folder, and serves until the process is ended. */
  public static void main(String[] arguments) throws Exception {
    Tuning tuning = tuning(Workload.valueOf(arguments[0]));
    String acceptor = tuning.acceptorAt(HOST + 0);
    ActiveMQServer server = start(configure(acceptor, tuning.journal(), Path.of(arguments[1])));
    int port = server.getRemotingService().getAcceptor(ACCEPTOR).getActualPort();
    System.out.println(Probe.READY + tuning.urlOf(HOST + port));
    new CountDownLatch(1).await();
  }

  /** Returns the URL of a broker in this process. */
  static String startInVm(Workload workload, Path folder) throws Exception {
    start(configure(IN_VM, null, folder));
    return IN_VM + "?" + tuning(workload).client().replace("batchDelay=50&", "");
  }

  static ConnectionFactory factory(String url) {
    return new ActiveMQConnectionFactory(url + "&cacheDestinations=true");
  }

  static Configuration configure(String acceptor, @Nullable Journal journal, Path folder)
      throws Exception {
    // As on a Weft node, a full queue makes its producer wait.
    AddressSettings everyQueue =
        new AddressSettings()
            .setAddressFullMessagePolicy(AddressFullMessagePolicy.BLOCK)
            .setMaxSizeBytes(QUEUE_BYTES)
            .setDeadLetterAddress(SimpleString.of("DLQ"))
            .setExpiryAddress(SimpleString.of("ExpiryQueue"));
    Configuration configuration =
        new ConfigurationImpl()
            .setPersistenceEnabled(journal != null)
            .setSecurityEnabled(false)
            .setJMXManagementEnabled(false)
            .setMaxDiskUsage(-1)
            .addAddressSetting("#", everyQueue)
            .addAcceptorConfiguration(ACCEPTOR, acceptor);
    configuration.setBrokerInstance(folder.toFile());
    if (journal != null) {
      configuration
          .setJournalType(journal.type())
          .setJournalBufferTimeout_NIO(journal.bufferTimeoutNanos())
          .setJournalMinFiles(JOURNAL_FILES)
          .setJournalPoolFiles(4 * JOURNAL_FILES)
          .setJournalCompactMinFiles(2 * JOURNAL_FILES);
    }
    return configuration;
  }

  static ActiveMQServer start(Configuration configuration) throws Exception {
    ActiveMQServer server = ActiveMQServers.newActiveMQServer(configuration);
    server.start();
    // It would warn each time that a full queue blocks, which is the steady state here.
    LOG.setFilter(log -> !String.valueOf(log.getMessage()).startsWith("AMQ222183"));
    return server;
  }
}
