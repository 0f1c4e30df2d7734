package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.cli.WeftProcess;
import io.weft.it.TestNode;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code send}, {@code receive} and {@code browse}. */
class MessageCommandsTest extends CommandFixture {
  private static final Queue QUEUE = TestNode.queue("q");

  /** Fails whoever deserializes it. */
  private static final class Trap implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) {
      throw new AssertionError("The command ran a message's code");
    }
  }

  @Test
  void sendGivesAMessageItsHeadersAndTypedProperties() throws Exception {
    String flags =
        " --priority 7 --ttl 1h --correlation-id c --type t --reply-to r --non-persistent --json"
            + " --property a=b=c --property n:int=3 --property ok:boolean=true";

    String said = run(("send q héllo" + flags).split(" ")).success();

    Message message = take("q");
    assertThat(said).isEqualTo("{\"id\":\"" + message.getJMSMessageID() + "\"}\n");
    assertThat(message.getBody(String.class)).isEqualTo("héllo");
    assertThat(message.getJMSPriority()).isEqualTo(7);
    assertThat(message.getJMSExpiration() - message.getJMSTimestamp()).isEqualTo(3_600_000);
    assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(
            List.of(message.getJMSCorrelationID(), message.getJMSType(), message.getJMSReplyTo()))
        .containsExactly("c", "t", TestNode.queue("r"));
    assertThat(
            List.of(
                message.getObjectProperty("a"),
                message.getObjectProperty("n"),
                message.getObjectProperty("ok")))
        .containsExactly("b=c", 3, true);
  }

  @Test
  void eachLineOfTheInputCanBeAMessage() {
    byte[] input = ("a\r\n\n" + "b\n".repeat(1500) + "c").getBytes(StandardCharsets.UTF_8);

    assertThat(weft().reading(input).run("send", "q", "--lines").success())
        .isEqualTo("Sent 1503 messages.\n");

    assertThat(waiting("q")).hasSize(1503).startsWith("a", "", "b").endsWith("c");
  }

  @Test
  void aByteOrderMarkIsNoPartOfTextButIsOfBytes() throws Exception {
    byte[] input = "\uFEFFa\r\n\uFEFFb\n\uFEFF".getBytes(StandardCharsets.UTF_8);

    assertThat(weft().reading(input).run("send", "lines", "--lines").success()).contains("Sent 2 ");
    weft().reading(input).run("send", "whole").success();
    weft().reading(input).run("send", "bytes", "--bytes").success();

    assertThat(take("lines").getBody(String.class)).isEqualTo("a");
    assertThat(take("lines").getBody(String.class)).isEqualTo("b");
    assertThat(take("whole").getBody(String.class)).isEqualTo("a\r\n\uFEFFb\n\uFEFF");
    assertThat(take("bytes").getBody(byte[].class)).isEqualTo(input);
  }

  @Test
  void aFileComesBackByteForByteAndIsNeverMangledIntoText() throws Exception {
    byte[] bytes = {0, -1, '\n', -128};
    String file = Files.write(folder.resolve("body"), bytes).toString();
    ByteArrayOutputStream received = new ByteArrayOutputStream();

    assertThat(run("send", "q", "--file", file).failure(1)).contains("not UTF-8", "--bytes");
    run("send", "q", "--file", file, "--bytes").success();
    weft().writingThrough(out -> received).run("receive", "q", "--raw").success();

    assertThat(received.toByteArray()).isEqualTo(bytes);
    assertThat(run("send", "q", "--file", file + "x").failure(1)).contains("bodyx");
  }

  @Test
  void aSendThatFailsPartwaySaysHowManyTheNodeHas() {
    byte[] input = ("a\n".repeat(1200) + "é\nb\n").getBytes(StandardCharsets.ISO_8859_1);

    assertThat(weft().reading(input).run("send", "q", "--lines").failure(1))
        .contains("Sent 1000 messages.", "Line 1201");
    assertThat(waiting("q")).hasSize(1000);
  }

  @Test
  void aTopicIsSentToAndReceivedFrom() {
    var received =
        CompletableFuture.supplyAsync(() -> run("receive", "--topic", "news.#", "--timeout", "1m"));

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> run("send", "--topic", "news.a", "x").status() != 0 || received.isDone());

    assertThat(received.join().success()).isEqualTo("x\n");
  }

  @Test
  void receiveTakesWhatItIsAskedForAndGives3WhenTooFewCome() {
    send("q", "a", "b", "c", "d", "e");

    assertThat(run("receive", "q").success()).isEqualTo("a\n");
    assertThat(run("receive", "q", "--selector", "n = 3").success()).isEqualTo("d\n");
    assertThat(run("receive", "q", "--count", "2", "--json").success())
        .hasLineCount(2)
        .doesNotContain("\"redelivered\":true");
    Weft.Outcome few = run("receive", "q", "--count", "2", "--timeout", "0");
    assertThat(few.failure(3)).contains("Only 1 message came");
    assertThat(few.out()).isEqualTo("e\n");
    assertThat(run("receive", "q", "--all", "--timeout", "1ms").failure(3)).contains("No message");
    send("q", "f", "g");
    assertThat(run("receive", "q", "--all", "--timeout", "0").success()).isEqualTo("f\ng\n");
  }

  @Test
  void aMessageThatCannotBeWrittenStaysInItsQueue() throws Exception {
    restartWith();
    send("q", "a", "b", "c");
    UnaryOperator<OutputStream> closedAfterOne =
        out ->
            new FilterOutputStream(out) {
              private int writes;

              @Override
              public void write(byte[] bytes) throws IOException {
                if (writes++ > 0) {
                  throw new IOException("Broken pipe");
                }
                super.write(bytes);
              }
            };

    Weft.Outcome outcome = weft().writingThrough(closedAfterOne).run("receive", "q", "--all");

    assertThat(outcome.failure(1)).contains("standard output", "Broken pipe");
    assertThat(outcome.out()).isEqualTo("a\n");
    assertThat(waiting("q")).containsExactly("b", "c");
  }

  @Test
  void aRealProcessWhosePipeIsClosedLosesNothing() throws Exception {
    restartWith();
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                WeftProcess.TEST_CLASS_PATH,
                "io.weft.cli.Main",
                "receive",
                "q",
                "--timeout",
                "2m",
                "--url",
                node.url())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    process.getInputStream().close();

    send("q", "a");

    assertThat(process.waitFor()).isOne();
    assertThat(waiting("q")).containsExactly("a");
  }

  @Test
  void everyKindOfBodyIsShownAndNoObjectIsDeserialized() throws Exception {
    MapMessage map = context.createMapMessage();
    map.setInt("a", 1);
    map.setBytes("b", new byte[] {1});
    StreamMessage stream = context.createStreamMessage();
    stream.writeChar('c');
    stream.writeObject(null);
    stream.writeDouble(Double.NaN);
    context
        .createProducer()
        .send(QUEUE, "x\ny")
        .send(QUEUE, new byte[] {1, 2, 3})
        .send(QUEUE, map)
        .send(QUEUE, stream)
        .send(QUEUE, context.createMessage())
        .send(QUEUE, context.createBytesMessage())
        .send(QUEUE, new Trap());

    String json = run("browse", "q", "--json").success().replace('"', '\'');

    assertThat(json.lines().map(line -> line.replaceFirst(".*'bodyType':(.{0,21}'rO0|.*).*", "$1")))
        .containsExactly(
            "'text','body':'x\\ny'}",
            "'bytes','body':'AQID'}",
            "'map','body':{'a':1,'b':'AQ=='}}",
            "'stream','body':['c',null,'NaN']}",
            "'none','body':null}",
            "'bytes','body':''}",
            "'object','body':'rO0");
    assertThat(json).contains("'destination':{'kind':'queue','name':'q'}", "'JMSXDeliveryCount':1");
    assertThat(run("receive", "q", "--count", "7").success()).startsWith("x\ny\nAQID\n{\"a\":1,");
  }

  @Test
  void bodiesAndNamesCannotDriveATerminal() {
    String hostile = "a\033[2J\n";
    send(hostile, hostile + "\"b\"");

    assertThat(weft().onTerminal().run("browse", hostile, "--raw").success())
        .isEqualTo("a\\u001b[2J\\n\"b\"\n");
    assertThat(run("browse", hostile, "--json").success()).hasLineCount(1).doesNotContain("\033");
    assertThat(run("purge", hostile).success()).hasLineCount(1).doesNotContain("\033");
    assertThat(run("purge", hostile + "x").failure(1)).doesNotContain("\033");
  }

  @Test
  void browseChoosesAndTakesNothingAndMakesNoQueue() {
    send("q", "a", "b", "c");

    assertThat(run("browse", "q", "--selector", "n > 0", "--count", "1").success())
        .isEqualTo("b\n");
    assertThat(waiting("q")).containsExactly("a", "b", "c");
    assertThat(run("browse", "qq").failure(1)).contains("no queue \"qq\"", "empty and unused");
    assertThat(run("browse", "qq").status()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "send, NAME",
    "send q a --file b, not both",
    "send q a --priority 10, from 0 to 9",
    "send q a --property n:int=x, is no int",
    "send q a --property n:boolean=yes, is no boolean",
    "send q a --property =x, NAME=TEXT",
    "send q a --ttl 5, with its unit",
    "send q \uFFFD, locale",
    "receive q --count 0, from 1",
    "receive q --all --count 2, not both",
    "browse q --json --raw, not both",
    "browse q --selector n=, --selector",
    "purge q --selector=, it is empty",
    "purge q --client-id c, needs --subscription",
    "move q --create, needs a TARGET",
    "delete q --selector n=1, --selector"
  })
  void misuseGives2(String arguments, String complaint) {
    assertThat(run(arguments.split(" ")).failure(2)).contains(complaint, "--help");
  }
}
