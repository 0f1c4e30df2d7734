package io.weft.it.migration.differential;

import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.activemq.store.kahadb.scheduler.JobSchedulerStoreImpl;

/** ActiveMQ Classic, with KahaDB and the scheduler. */
final class ClassicBroker implements Broker {
  private static final int JOURNAL_FILE_SIZE = 1 << 20;

  private final Consumer<BrokerService> configuration;
  private BrokerService service;

  ClassicBroker(Consumer<BrokerService> configuration) {
    this.configuration = configuration;
  }

  @Override
  public void start(Path folder) throws Exception {
    KahaDBPersistenceAdapter messages = new KahaDBPersistenceAdapter();
    messages.setDirectory(folder.resolve("messages").toFile());
    messages.setJournalMaxFileLength(JOURNAL_FILE_SIZE);
    messages.setJournalDiskSyncStrategy("never");
    JobSchedulerStoreImpl jobs = new JobSchedulerStoreImpl();
    jobs.setDirectory(folder.resolve("jobs").toFile());
    jobs.setJournalMaxFileLength(JOURNAL_FILE_SIZE);

    service = new BrokerService();
    service.setBrokerName("differential");
    service.setUseJmx(false);
    service.setUseShutdownHook(false);
    service.setDataDirectoryFile(folder.toFile());
    service.setPersistenceAdapter(messages);
    service.setSchedulerSupport(true);
    service.setJobSchedulerStore(jobs);
    configuration.accept(service);
    service.start();
  }

  /** Without {@code create=false}, a connection could start a second broker, which has JMX. */
  @Override
  public ConnectionFactory factory(String options) {
    return new ActiveMQConnectionFactory(
        "vm://differential?create=false" + (options.isEmpty() ? "" : "&" + options));
  }

  @Override
  public void stop() throws Exception {
    service.stop();
    service.waitUntilStopped();
  }
}
