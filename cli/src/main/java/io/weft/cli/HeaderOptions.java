package io.weft.cli;

import io.weft.cli.message.TypedProperty;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The flags that give a message its headers and properties. */
final class HeaderOptions {
  @Option(
      names = "--property",
      paramLabel = "NAME[:TYPE]=VALUE",
      converter = PropertyConverter.class,
      description = "TYPE is string (the default), boolean, int, long or double. May be repeated.")
  private List<TypedProperty> properties = new ArrayList<>();

  @Option(names = "--non-persistent", description = "The message ends with the node.")
  private boolean nonPersistent;

  @Option(names = "--priority", paramLabel = "N", description = "From 0 to 9. Default: 4.")
  private int priority = Message.DEFAULT_PRIORITY;

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      converter = Converters.Millis.class,
      description = "When it expires, as in 30s or 2h.")
  private long timeToLive;

  @Option(
      names = "--delay",
      paramLabel = "TIME",
      converter = Converters.Millis.class,
      description = "How long it waits to be delivered.")
  private long delay;

  @Option(names = "--correlation-id", paramLabel = "TEXT", description = "Its JMSCorrelationID.")
  private @Nullable String correlationId;

  @Option(names = "--type", paramLabel = "TEXT", description = "Its JMSType.")
  private @Nullable String type;

  @Option(
      names = "--reply-to",
      paramLabel = "QUEUE",
      converter = Converters.Name.class,
      description = "Its JMSReplyTo.")
  private @Nullable String replyTo;

  static final class PropertyConverter
      implements picocli.CommandLine.ITypeConverter<TypedProperty> {
    @Override
    public TypedProperty convert(String text) {
      return TypedProperty.parse(text);
    }
  }

  void check(CommandSpec command) {
    if (priority < 0 || priority > 9) {
      throw new ParameterException(command.commandLine(), "--priority must be from 0 to 9");
    }
  }

  void applyTo(MessageProducer producer) throws JMSException {
    producer.setDeliveryMode(nonPersistent ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT);
    producer.setPriority(priority);
    producer.setTimeToLive(timeToLive);
    producer.setDeliveryDelay(delay);
  }

  void applyTo(Message message, Session session) throws JMSException {
    message.setJMSCorrelationID(correlationId);
    message.setJMSType(type);
    message.setJMSReplyTo(replyTo == null ? null : session.createQueue(replyTo));
    for (TypedProperty property : properties) {
      message.setObjectProperty(property.name(), property.value());
    }
  }
}
