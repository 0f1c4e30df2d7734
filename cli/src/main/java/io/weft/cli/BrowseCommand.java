package io.weft.cli;

import io.weft.cli.message.MessagePrinter;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Request;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.Enumeration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Shows a queue's waiting messages. */
@Command(name = "browse", description = "Writes a queue's waiting messages, and leaves them there.")
final class BrowseCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      paramLabel = "QUEUE",
      converter = Converters.Name.class,
      description = "A queue that exists.")
  private String name = "";

  @Mixin private MessageFilterOptions filter = new MessageFilterOptions();
  @Mixin private OutputOptions output = new OutputOptions();
  @Mixin private NodeOptions node = new NodeOptions();

  @Override
  @SuppressWarnings("JdkObsolete") // The API gives an Enumeration.
  public Integer call() throws IOException, JMSException {
    MessagePrinter printer = output.printer(spec);
    // Check that the queue exists: a browser would create it, and a mistyped name would look like
    // an empty queue.
    try (AdminConnection admin = node.connect()) {
      checkExists(admin);
    }
    try (WeftConnectionFactory factory = node.factory();
        Connection connection = factory.createConnection()) {
      Session session = connection.createSession();
      Enumeration<?> messages =
          session.createBrowser(session.createQueue(name), filter.selector).getEnumeration();
      long left = filter.countOr(Long.MAX_VALUE);
      for (; left > 0 && messages.hasMoreElements(); left--) {
        printer.print((Message) messages.nextElement());
      }
    }
    return 0;
  }

  private void checkExists(AdminConnection admin) throws JMSException {
    Request find = new Request.Find(name);
    if (DestinationName.of(new Address(Address.Kind.QUEUE, name)).isComposite()) {
      // Each partition checks its own parts.
      for (int partition : admin.partitionsOf(new NamedQueue(name, false, ""))) {
        admin.call(partition, find);
      }
    } else {
      admin.callAtQueue(name, find);
    }
  }
}
