package io.weft.bench;

import io.weft.bench.workload.Workload;
import java.util.concurrent.CountDownLatch;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/**
 * An Artemis broker on a free port of loopback, with no discovery or clustering, and tuned for one
 * workload as its manual advises. Pre-acknowledgement stays off, since it loses messages that a
 * dead consumer had fetched.
 */
public final class ArtemisServer {
  /** What the line with the clients' URL starts with. */
  static final String READY = "artemis ready at ";

  private static final String ACCEPTOR = "bench";
  private static final String HOST = "tcp://127.0.0.1:";
  private static final long QUEUE_BYTES = 64 << 20;

  private ArtemisServer() {}

  /** Takes the name of a {@link Workload}, and serves until the process is ended. */
  public static void main(String[] arguments) throws Exception {
    boolean stream = Workload.valueOf(arguments[0]) == Workload.STREAM;
    String acceptorOptions = stream ? "directDeliver=false;batchDelay=50" : "directDeliver=true";
    String clientOptions = stream ? "&batchDelay=50&consumerWindowSize=-1" : "";

    // As on a Weft node, a full queue makes its producer wait.
    AddressSettings everyQueue =
        new AddressSettings()
            .setAddressFullMessagePolicy(AddressFullMessagePolicy.BLOCK)
            .setMaxSizeBytes(QUEUE_BYTES)
            .setDeadLetterAddress(SimpleString.of("DLQ"))
            .setExpiryAddress(SimpleString.of("ExpiryQueue"));
    Configuration configuration =
        new ConfigurationImpl()
            .setPersistenceEnabled(false)
            .setSecurityEnabled(false)
            .setJMXManagementEnabled(false)
            .addAddressSetting("#", everyQueue)
            .addAcceptorConfiguration(ACCEPTOR, HOST + "0?protocols=CORE;" + acceptorOptions);
    ActiveMQServer server = ActiveMQServers.newActiveMQServer(configuration);
    server.start();

    int port = server.getRemotingService().getAcceptor(ACCEPTOR).getActualPort();
    System.out.println(READY + HOST + port + "?cacheDestinations=true" + clientOptions);
    new CountDownLatch(1).await();
  }
}
