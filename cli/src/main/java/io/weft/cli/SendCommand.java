package io.weft.cli;

import io.weft.cli.message.BodyReader;
import io.weft.core.settings.Printable;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.metric.Json;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Sends messages, in transactions, so that what it reports as sent is what the node has. */
@Command(
    name = "send",
    description = {
      "Sends text, a file or standard input to a queue or a topic.",
      "The exit status is 0 only if the node has taken every message."
    })
final class SendCommand implements Callable<Integer> {
  private static final int BATCH = 1000;
  private static final int BATCH_BYTES = 256 * 1024;

  /**
   * The replacement character, which the JVM substitutes for bytes of an argument that its locale
   * cannot decode.
   */
  private static final int UNDECODED = 0xFFFD;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Parameters(
      index = "0",
      paramLabel = "NAME",
      converter = Converters.Name.class,
      description = "The queue or topic, which is made if need be.")
  private String name = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TEXT",
      description = "The body. Default: --file, or standard input.")
  private @Nullable String text;

  @Option(names = "--topic", description = "NAME is a topic.")
  private boolean topic;

  @Option(names = "--file", paramLabel = "FILE", description = "Reads the body from a file.")
  private @Nullable File file;

  @Option(names = "--lines", description = "Sends each line as a message.")
  private boolean lines;

  @Option(names = "--bytes", description = "Sends a BytesMessage, not a TextMessage.")
  private boolean bytes;

  @Mixin private HeaderOptions headers = new HeaderOptions();

  @Option(names = "--json", description = "Writes a line of JSON with each message's id.")
  private boolean json;

  @Mixin private NodeOptions node = new NodeOptions();

  private final List<String> uncommitted = new ArrayList<>();
  private long sent;

  @Override
  public Integer call() throws IOException, JMSException {
    check();
    try (InputStream in = input();
        WeftConnectionFactory factory = node.factory();
        Connection connection = factory.createConnection()) {
      sendAll(
          new BodyReader(in, lines, !bytes), connection.createSession(Session.SESSION_TRANSACTED));
    } catch (IOException | JMSException e) {
      throw new IOException((sent == 0 ? "" : summary() + " ") + Printable.reason(e), e);
    }
    if (!json) {
      Main.console(spec).println(summary());
    }
    return 0;
  }

  private String summary() {
    return "Sent " + QueueOperation.messages(sent) + ".";
  }

  private void check() {
    headers.check(spec);
    if (text != null && file != null) {
      throw new ParameterException(spec.commandLine(), "Give TEXT or --file, not both");
    }
    if (text != null && text.indexOf(UNDECODED) >= 0) {
      throw new ParameterException(
          spec.commandLine(), "TEXT has letters that this locale lacks. Use standard input");
    }
  }

  private InputStream input() throws IOException {
    if (text != null) {
      return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }
    return file == null ? Main.console(spec).in() : new FileInputStream(file);
  }

  private void sendAll(BodyReader bodies, Session session) throws IOException, JMSException {
    MessageProducer producer =
        session.createProducer(topic ? session.createTopic(name) : session.createQueue(name));
    headers.applyTo(producer);
    long size = 0;
    for (byte[] body = bodies.next(); body != null; body = bodies.next()) {
      Message message = create(body, session);
      headers.applyTo(message, session);
      producer.send(message);
      uncommitted.add(message.getJMSMessageID());
      size += body.length;
      if (uncommitted.size() == BATCH || size >= BATCH_BYTES || bodies.isIdle()) {
        commit(session);
        size = 0;
      }
    }
    commit(session);
  }

  private Message create(byte[] body, Session session) throws IOException, JMSException {
    if (bytes) {
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(body);
      return message;
    }
    try {
      return session.createTextMessage(
          StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString());
    } catch (CharacterCodingException e) {
      String what = lines ? "Line " + (sent + uncommitted.size() + 1) : "The body";
      throw new IOException(what + " is not UTF-8. Convert it, or give --bytes", e);
    }
  }

  private void commit(Session session) throws IOException, JMSException {
    if (uncommitted.isEmpty()) {
      return;
    }
    session.commit();
    sent += uncommitted.size();
    if (json) {
      for (String id : uncommitted) {
        Main.console(spec).println(Json.line(Map.of("id", id)));
      }
    }
    uncommitted.clear();
  }
}
