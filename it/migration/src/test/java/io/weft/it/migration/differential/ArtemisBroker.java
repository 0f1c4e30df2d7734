package io.weft.it.migration.differential;

import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** Artemis without a journal. As in the broker.xml that it ships, it deletes no idle queue. */
final class ArtemisBroker implements Broker {
  private static final String URL = "vm://0";

  private final List<QueueConfiguration> queues;
  private final List<ActiveMQConnectionFactory> factories = new ArrayList<>();
  private ActiveMQServer server;

  ArtemisBroker(QueueConfiguration... queues) {
    this.queues = List.of(queues);
  }

  @Override
  public void start(Path folder) throws Exception {
    Configuration configuration =
        new ConfigurationImpl()
            .setPersistenceEnabled(false)
            .setSecurityEnabled(false)
            .setJMXManagementEnabled(false)
            .setMaxDiskUsage(-1)
            .addAcceptorConfiguration("in-vm", URL)
            .addAddressSetting(
                "#",
                new AddressSettings().setAutoDeleteQueues(false).setAutoDeleteAddresses(false));
    configuration.setBrokerInstance(folder.toFile());
    queues.forEach(configuration::addQueueConfiguration);
    server = ActiveMQServers.newActiveMQServer(configuration);
    server.start();
  }

  @Override
  public ConnectionFactory factory(String options) {
    ActiveMQConnectionFactory factory =
        new ActiveMQConnectionFactory(options.isEmpty() ? URL : URL + "?" + options);
    factories.add(factory);
    return factory;
  }

  @Override
  public void stop() throws Exception {
    factories.forEach(ActiveMQConnectionFactory::close);
    factories.clear();
    server.stop();
  }
}
