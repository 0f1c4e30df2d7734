package io.weft.it.simulation;

import static io.weft.it.simulation.Lockstep.QUEUE;
import static io.weft.it.simulation.Lockstep.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.client.engine.Delivery;
import io.weft.client.engine.Inbox;
import io.weft.core.access.Grant;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.MessageView;
import io.weft.core.message.MessageWriter;
import io.weft.core.message.PropertyNames;
import io.weft.core.path.Mark;
import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Request;
import io.weft.it.simulation.Lockstep.Connection;
import io.weft.node.access.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ann sends on direct paths, and says in every message that she is root. */
@Tag("computing")
class DirectUserIdTest extends DirectFixture {
  private Connection client;
  private Inbox inbox;

  private static Caller user(String name, Capabilities capabilities) {
    UserAccount account = new UserAccount(name, null, Grant.everywhere(Right.values()));
    return new Caller(account, "", false, capabilities);
  }

  private void connect(Address to, boolean isLinked, Caller consumer) throws Exception {
    start();
    if (isLinked) {
      node.linkClients();
    }
    claimedUser = "root";
    node.nextCaller = consumer;
    client = node.connect();
    inbox = consume(client, to);
    node.nextCaller = user("ann", Capabilities.OWN);
  }

  /** Takes up to so many messages, and returns each one's number and sender. */
  private List<String> take(Inbox from, int most) {
    List<String> all = new ArrayList<>();
    while (all.size() < most && node.peek(from) != null) {
      Delivery next = node.peek(from);
      byte[] bytes = next.message();
      Object user = new MessageView().wrap(bytes, 0, bytes.length).property(PropertyNames.USER_ID);
      all.add(Sent.numberOf(bytes) + " " + user);
      from.take(next, null).acknowledge();
    }
    return all;
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void theReceiverStampsWhatComesDirectAndTheNodeWhatItTakesOver(boolean isLinked, boolean toTopic)
      throws Exception {
    Address to = toTopic ? TOPIC : QUEUE;
    connect(to, isLinked, user("bob", Capabilities.OWN));
    Sender sender = goDirect(to, inbox);
    sender.send(3);
    assertThat(take(inbox, 1)).containsExactly("1 ann");
    assertThat(paths(to).open()).isEqualTo(1);

    node.nextCaller = user("cy", Capabilities.OWN);
    new Sender(to).send(1);

    assertThat(take(inbox, 9)).containsExactlyInAnyOrder("2 ann", "3 ann", "4 cy");
    assertThat(paths(to).open()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKilledProducersMessagesKeepItForTheNextConsumer(boolean isLinked) throws Exception {
    connect(QUEUE, isLinked, user("bob", Capabilities.OWN));
    Sender sender = goDirect(QUEUE, inbox);
    sender.send(3);
    assertThat(take(inbox, 1)).containsExactly("1 ann");

    sender.client.kill();
    node.pass(4);
    client.kill();

    assertThat(take(consume(QUEUE), 9)).containsExactly("2 ann", "3 ann");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ann", "bob"})
  void onlyTheProducersOwnUserCanGiveBackAnUnsignedMessageInItsName(String consumer)
      throws Exception {
    connect(QUEUE, true, user(consumer, Capabilities.OWN));
    Sender sender = goDirect(QUEUE, inbox);
    sender.client.frozen = true;
    client.deaf = true;
    long mark = Mark.after(0, (int) paths(QUEUE).messages(), 0);
    byte[] made =
        new MessageWriter(new Encoder(0), BodyType.BYTES, QUEUE).body().putInt(666).toArray();
    byte[] record =
        new Encoder(0).putInt(made.length).putLong(0).putRaw(made, 0, made.length).toArray();
    PathSpan span = new PathSpan(mark, Mark.after(mark, 1, record.length));

    client.engine.call(new Request.ConsumerRest(0, 0, 0, record));
    client.engine.call(new Request.ConsumerLeft(0, 0, List.of(), false, "", List.of(span)));
    node.settle();
    client.kill();
    sender.client.kill();

    assertThat(take(consume(QUEUE), 9))
        .isEqualTo(consumer.equals("ann") ? List.of("666 ann") : List.of());
  }

  @Test
  void aConsumerOfAnEarlierReleaseGetsItFromTheNode() throws Exception {
    connect(QUEUE, false, user("bob", new Capabilities(Set.of(Capabilities.IDIOMS))));
    Sender sender = new Sender(QUEUE);
    stream(4, List.of(sender), inbox);

    sent = 0;
    sender.send(1);

    assertThat(paths(QUEUE).whyNone()).contains("earlier release");
    assertThat(take(inbox, 9)).containsExactly("1 ann");
  }
}
