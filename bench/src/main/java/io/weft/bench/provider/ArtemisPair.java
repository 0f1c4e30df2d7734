package io.weft.bench.provider;

import io.weft.bench.measure.JvmFlags;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.provider.ArtemisServer.Tuning;
import io.weft.bench.workload.Workload;
import io.weft.cli.process.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.ha.ReplicaPolicyConfiguration;
import org.apache.activemq.artemis.core.config.ha.ReplicatedPolicyConfiguration;
import org.apache.activemq.artemis.core.replication.ReplicationManager;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.cluster.impl.MessageLoadBalancingType;

/**
 * An Artemis primary and its replicating backup, each in a process of its own and tuned as the
 * single broker is. They find each other by static connectors on loopback, with no discovery.
 */
public final class ArtemisPair {
  public static final String SETTINGS =
      "HA policy replication, and " + ArtemisServer.tuning(Workload.PERSISTENT);

  private static final String PRIMARY = "primary";
  private static final String BACKUP = "backup";

  /** The file whose making asks the primary whether it has had its backup all along. */
  private static final String QUESTION = "question";

  private static final String ANSWER = "in sync throughout: ";
  private static final long LOOK_MILLIS = 100;

  private ArtemisPair() {}

  /** A primary that loses its backup goes on alone, and faster. Then the figures do not count. */
  public static Outcome measure(Undo undo, Schedule schedule, Path folder)
      throws IOException, InterruptedException {
    List<Integer> ports = Ports.free(2);
    String first = ArtemisServer.HOST + ports.get(0);
    String second = ArtemisServer.HOST + ports.get(1);
    String[] arguments = {PRIMARY, first, second, folder.toString()};
    ChildJvm primary =
        undo.add(ChildJvm.start(PRIMARY, JvmFlags.HEAP, ArtemisPair.class, arguments));
    Probe servers = new Probe(undo, schedule, JvmFlags.HEAP);
    String url =
        servers.serve(ArtemisPair.class, BACKUP, second, first, folder.toString()).address();
    Probe probe = new Probe(undo, schedule);
    Outcome outcome =
        Clients.measure(probe, new Server(MeasuredProvider.ARTEMIS, url), Workload.REPLICATED, 0);
    Files.createFile(folder.resolve(QUESTION));
    if (!Boolean.parseBoolean(primary.awaitLine(ANSWER))) {
      throw new IOException("Artemis's backup did not stay in sync");
    }
    return outcome;
  }

  /** Takes its role, its own address, the other's and the pair's folder. */
  public static void main(String[] arguments) throws Exception {
    String role = arguments[0];
    Path folder = Path.of(arguments[3]);
    Tuning tuning = ArtemisServer.tuning(Workload.PERSISTENT);
    Configuration configuration =
        ArtemisServer.configure(
            tuning.acceptorAt(arguments[1]), tuning.journal(), folder.resolve(role));
    pair(configuration, role, arguments[1], arguments[2]);
    ActiveMQServer server = ArtemisServer.start(configuration);
    while (!server.isReplicaSync()) {
      Thread.sleep(LOOK_MILLIS);
    }
    if (role.equals(PRIMARY)) {
      answer(server, folder.resolve(QUESTION));
    } else {
      System.out.println(Probe.READY + tuning.urlOf(arguments[2]));
    }
    new CountDownLatch(1).await();
  }

  private static void pair(Configuration configuration, String role, String own, String other)
      throws Exception {
    configuration
        .setHAPolicyConfiguration(
            role.equals(PRIMARY)
                ? new ReplicatedPolicyConfiguration()
                : new ReplicaPolicyConfiguration())
        // It guards nothing without security, but the default one draws a warning.
        .setClusterPassword("bench")
        .addConnectorConfiguration("own", own)
        .addConnectorConfiguration("other", other)
        .addClusterConfiguration(
            new ClusterConnectionConfiguration()
                .setName("pair")
                .setConnectorName("own")
                .setStaticConnectors(List.of("other"))
                .setMessageLoadBalancingType(MessageLoadBalancingType.OFF));
  }

  /** A backup that left and came back would have a new manager. */
  @SuppressWarnings("ReferenceEquality")
  private static void answer(ActiveMQServer primary, Path question) throws InterruptedException {
    ReplicationManager first = primary.getReplicationManager();
    while (!Files.exists(question)) {
      Thread.sleep(LOOK_MILLIS);
    }
    boolean inSync = primary.isReplicaSync() && primary.getReplicationManager() == first;
    // It would warn of the backup's end, which comes next.
    Logger.getLogger("").setLevel(Level.OFF);
    System.out.println(ANSWER + inSync);
  }
}
