package io.weft.cli;

import io.weft.core.control.Lag;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.jms.client.Client;
import jakarta.jms.JMSException;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Shows congestion from the node's end. */
@Command(
    name = "stat",
    description = "Prints each plain subscriber's lag, worst first, and the node's metrics.")
final class StatCommand implements Callable<Integer> {
  private static final String ROW = "%10s %10s %12s %8s %12s  %-9s  %s%n";

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The node's URL; by default ${DEFAULT-VALUE}.")
  private String url = "weft://localhost:" + Endpoint.DEFAULT_PORT;

  @Override
  public Integer call() throws JMSException {
    Reply.Stat stat = ask();
    System.out.printf(
        ROW, "subscriber", "messages", "bytes", "millis", "spilled", "transport", "topic");
    for (Lag lag : stat.subscribers()) {
      String client = lag.clientId().isEmpty() ? "" : " for " + Printable.quote(lag.clientId());
      System.out.printf(
          ROW,
          lag.subscriber(),
          lag.messages(),
          lag.bytes(),
          lag.millis(),
          lag.spilled(),
          lag.transport(),
          Printable.quote(lag.topic().name()) + client);
    }
    System.out.println();
    for (Reply.Stat.Figure figure : stat.metrics()) {
      System.out.printf("%-26s %d%n", figure.name().toLowerCase(Locale.ROOT), figure.value());
    }
    return 0;
  }

  private Reply.Stat ask() throws JMSException {
    Client client = Client.connect(ConnectionUrl.parse(url));
    client.lock();
    try {
      return (Reply.Stat) client.await(client.engine().call(new Request.Stat()));
    } finally {
      client.unlock();
      client.close();
    }
  }
}
