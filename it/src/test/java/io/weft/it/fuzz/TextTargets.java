package io.weft.it.fuzz;

import io.weft.core.access.Credential;
import io.weft.core.message.MessageView;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.ConnectionUrl;
import io.weft.node.access.UsersFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The parsers of text, each of which may refuse only with its own kind of exception. */
final class TextTargets {
  /** With a fixed salt and keys, so that each run has the same seeds. */
  private static final String HASH =
      new Credential(4096, new byte[16], new byte[32], new byte[32]).text();

  private TextTargets() {}

  private interface Parser {
    void parse(String text) throws Exception;
  }

  private record Text(Parser parser, Class<? extends Exception> refusal, List<String> samples)
      implements Target {
    @Override
    public List<byte[]> seeds() {
      return samples.stream().map(each -> each.getBytes(StandardCharsets.UTF_8)).toList();
    }

    @Override
    public void run(byte[] input) throws Exception {
      try {
        parser.parse(new String(input, StandardCharsets.UTF_8));
      } catch (Exception e) {
        // Not a subclass, such as a NumberFormatException that has slipped through.
        if (e.getClass() != refusal || e.getMessage() == null) {
          throw e;
        }
      }
    }
  }

  static Target selector() {
    byte[] message = Samples.message(Samples.QUEUE, 1);
    MessageView view = new MessageView().wrap(message, 0, message.length);
    return new Text(
        text -> {
          MessageSelector selector = MessageSelector.compile(text);
          if (selector != null) {
            selector.matches(view, 1);
            selector.keys().forEach(key -> key.tagOf(view));
          }
        },
        SelectorException.class,
        List.of(
            "s = 'v' AND n IN ('1', 'it''s') OR NOT (n BETWEEN -1 AND 0x1FL)",
            "s NOT LIKE '_\\%v%' ESCAPE '\\' AND JMSType IS NOT NULL",
            "(n + 1.5e3f) * 017 / -n <> .5 OR TRUE",
            "JMSPriority >= 4 AND JMSDeliveryMode = 'PERSISTENT' AND JMSMessageID <= JMSTimestamp"));
  }

  static Target url() {
    return new Text(
        text -> Objects.requireNonNull(ConnectionUrl.parse(text).toString()),
        IllegalArgumentException.class,
        List.of(
            "weft://host:7650?sendTimeout=100&consumerWindowSize=1MiB",
            "(rdma://a:1,tcp://[::1]:2?ha=true)?reconnectAttempts=-1;retryIntervalMultiplier=1.5",
            "vm://name?data=%2Ftmp&listen=127.0.0.1:0&topicPolicies=a.%23=drop,b=block",
            "failover:(tcp://a:61616,tcp://b)?jms.prefetchPolicy.all=1&maxReconnectAttempts=3"));
  }

  static Target usersFile() {
    return new Text(
        text -> UsersFile.parse(Path.of("users"), text.lines().toList()),
        IOException.class,
        List.of(
            "# Who may do what\nrole r send, consume topic:a.*.#\n"
                + UsersFile.lineOf("a", List.of("r", "admin"), HASH),
            "ROLE t create temporary:#\nuser b t,messaging certificate"));
  }
}
