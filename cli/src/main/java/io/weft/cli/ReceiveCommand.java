package io.weft.cli;

import io.weft.cli.message.MessagePrinter;
import io.weft.core.settings.ClientSettings;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Takes messages, and acknowledges each only after it has been written. */
@Command(
    name = "receive",
    description = {
      "Takes a message from a queue or a topic, and writes it to standard output.",
      "The exit status is 3 if the wait ended with nothing, or with fewer than --count."
    })
final class ReceiveCommand implements Callable<Integer> {
  private static final int TOO_FEW = 3;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      paramLabel = "NAME",
      converter = Converters.Name.class,
      description = "The queue or topic.")
  private String name = "";

  @Option(names = "--topic", description = "NAME is a topic, or a wildcard over topics.")
  private boolean topic;

  @Mixin private MessageFilterOptions filter = new MessageFilterOptions();

  @Option(names = "--all", description = "Goes on until the wait for a message ends with nothing.")
  private boolean all;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Converters.Millis.class,
      description = "How long to wait for each message; 0 takes only what is there. Default: 5s.")
  private long timeout = 5000;

  @Mixin private OutputOptions output = new OutputOptions();
  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  public Integer call() throws IOException, JMSException {
    if (all && filter.count != null) {
      throw new ParameterException(spec.commandLine(), "Give --all or --count, not both");
    }
    MessagePrinter printer = output.printer(spec);
    long received;
    try (WeftConnectionFactory factory = node.factory()) {
      // Wait for each acknowledgement to be durable, or a crash of the node could redeliver a
      // message after this command has exited with status 0.
      factory.setOption(ClientSettings.BLOCK_ON_ACKNOWLEDGE.name(), "true");
      try (Connection connection = factory.createConnection()) {
        received = receive(connection, printer);
      }
    }
    if (received < filter.countOr(1)) {
      String came = received == 0 ? "No message" : "Only " + QueueOperation.messages(received);
      Main.console(spec).err().println(spec.qualifiedName() + ": " + came + " came");
      return TOO_FEW;
    }
    return 0;
  }

  private long receive(Connection connection, MessagePrinter printer)
      throws IOException, JMSException {
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer =
        session.createConsumer(
            topic ? session.createTopic(name) : session.createQueue(name), filter.selector);
    connection.start();
    long received = 0;
    for (; all || received < filter.countOr(1); received++) {
      Message message = timeout == 0 ? consumer.receiveNoWait() : consumer.receive(timeout);
      if (message == null) {
        break;
      }
      printer.print(message);
      message.acknowledge();
    }
    return received;
  }
}
