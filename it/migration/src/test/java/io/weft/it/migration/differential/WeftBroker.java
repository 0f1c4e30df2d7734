package io.weft.it.migration.differential;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An embedded node with a journal. It runs until the last of its factories is closed. */
final class WeftBroker implements Broker {
  private final String policies;
  private final List<WeftConnectionFactory> factories = new ArrayList<>();
  private String url;

  WeftBroker(String policies) {
    this.policies = policies;
  }

  @Override
  public void start(Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("policies.conf"), policies);
    url = "vm://differential?jmx=false&policies=" + file + "&data=" + folder.resolve("data");
    factory("").createConnection().close();
  }

  @Override
  public ConnectionFactory factory(String options) {
    WeftConnectionFactory factory =
        new WeftConnectionFactory(options.isEmpty() ? url : url + "&" + options);
    factories.add(factory);
    return factory;
  }

  @Override
  public void stop() {
    factories.forEach(WeftConnectionFactory::close);
    factories.clear();
  }
}
