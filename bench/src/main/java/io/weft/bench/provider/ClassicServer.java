package io.weft.bench.provider;

import io.weft.bench.measure.Probe;
import io.weft.bench.workload.Workload;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.broker.region.policy.VMPendingQueueMessageStoragePolicy;
import org.apache.activemq.broker.region.policy.VMPendingSubscriberMessageStoragePolicy;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/**
 * An ActiveMQ Classic broker on a free port of loopback, with no discovery, JMX or advisories, and
 * tuned for one workload.
 */
public final class ClassicServer {
  private static final String HOST = "tcp://127.0.0.1:";

  /**
   * Must hold more than a prefetch, or a full queue waits for acknowledgements that are held back.
   */
  private static final long QUEUE_BYTES = 64 << 20;

  private static final String EVERY_CLIENT =
      "jms.copyMessageOnSend=false&jms.alwaysSessionAsync=false&jms.watchTopicAdvisories=false"
          + "&jms.checkForDuplicates=false";

  /** Only without persistence, where Weft too sends without waiting and packs acknowledgements. */
  private static final String UNCONFIRMED = "jms.useAsyncSend=true&jms.optimizeAcknowledge=true";

  /** The options of both ends of a socket and of the clients, and how queues dispatch. */
  record Tuning(String transport, String client, boolean optimizedDispatch) {}

  private ClassicServer() {}

  static Tuning tuning(Workload workload) {
    String loose = "wireFormat.tightEncodingEnabled=false";
    return switch (workload) {
      case STREAM, COMPETING, TOPIC ->
          new Tuning(
              loose
                  + "&wireFormat.tcpNoDelayEnabled=false&socketBufferSize=1048576&ioBufferSize=65536",
              UNCONFIRMED + "&jms.dispatchAsync=false&jms.prefetchPolicy.all=32766",
              true);
      case LARGE ->
          new Tuning(
              loose + "&socketBufferSize=4194304&ioBufferSize=65536",
              UNCONFIRMED + "&jms.dispatchAsync=false&jms.prefetchPolicy.all=16",
              true);
      case PERSISTENT -> new Tuning(loose, "jms.dispatchAsync=false", true);
      default -> new Tuning(loose, UNCONFIRMED + "&jms.dispatchAsync=false", true);
    };
  }

  /** Takes the name of a workload and a folder, and serves until the process is ended. */
  public static void main(String[] arguments) throws Exception {
    Workload workload = Workload.valueOf(arguments[0]);
    Tuning tuning = tuning(workload);
    BrokerService broker = new BrokerService();
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    broker.setUseShutdownHook(false);
    broker.setDataDirectory(arguments[1]);
    broker.setDestinationPolicy(policies(tuning));
    broker.getSystemUsage().getMemoryUsage().setLimit(8 * QUEUE_BYTES);
    broker.getSystemUsage().getStoreUsage().setLimit(64 * QUEUE_BYTES);
    broker.getSystemUsage().getTempUsage().setLimit(QUEUE_BYTES);
    broker.setPersistent(workload == Workload.PERSISTENT);
    if (broker.isPersistent()) {
      broker.setPersistenceAdapter(store(Path.of(arguments[1], "kahadb")));
    }
    String options = tuning.transport().replaceAll("(^|&)(\\w+=)", "$1transport.$2");
    TransportConnector connector = broker.addConnector(HOST + "0?" + options);
    broker.start();
    int port = connector.getServer().getSocketAddress().getPort();
    System.out.println(
        Probe.READY + HOST + port + "?" + tuning.transport() + "&" + tuning.client());
    new CountDownLatch(1).await();
  }

  static ConnectionFactory factory(String url) {
    return new ActiveMQConnectionFactory(url + "&" + EVERY_CLIENT);
  }

  /** As on a Weft node, a full destination makes its producer wait, and nothing is dropped. */
  private static PolicyMap policies(Tuning tuning) {
    PolicyEntry every = new PolicyEntry();
    every.setProducerFlowControl(true);
    every.setMemoryLimit(QUEUE_BYTES);
    every.setOptimizedDispatch(tuning.optimizedDispatch());
    every.setPendingQueuePolicy(new VMPendingQueueMessageStoragePolicy());
    every.setPendingSubscriberPolicy(new VMPendingSubscriberMessageStoragePolicy());
    every.setEnableAudit(false);
    every.setExpireMessagesPeriod(0);
    every.setBlockedProducerWarningInterval(0);
    PolicyMap policies = new PolicyMap();
    policies.setDefaultEntry(every);
    return policies;
  }

  /** It syncs before a send returns, as it does by default, but only data, to zeroed files. */
  private static KahaDBPersistenceAdapter store(Path folder) {
    System.setProperty("org.apache.activemq.kahaDB.files.skipMetadataUpdate", "true");
    KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
    store.setDirectory(folder.toFile());
    store.setPreallocationStrategy("zeros");
    store.setConcurrentStoreAndDispatchQueues(true);
    return store;
  }
}
