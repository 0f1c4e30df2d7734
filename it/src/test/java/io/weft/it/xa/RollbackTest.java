package io.weft.it.xa;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.MessageConsumer;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What consumers get after an outcome, from a queue and from each kind of subscription. */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"queue", "durable", "plain"})
class RollbackTest extends XaFixture {
  @Parameter String kind;
  private MessageConsumer consumer;

  @BeforeEach
  void fill() throws Exception {
    consumer =
        switch (kind) {
          case "queue" -> party.session.createConsumer(IN);
          case "durable" -> party.session.createSharedDurableConsumer(TOPIC, "audit");
          default -> party.session.createConsumer(TOPIC);
        };
    onlooker.send(kind.equals("queue") ? IN : TOPIC, "a", "b", "c");
  }

  private void consume(Xid xid, String... expected) throws Exception {
    party.start(xid);
    for (String delivery : expected) {
      assertThat(Party.receive(consumer)).isEqualTo(delivery);
    }
  }

  @Test
  void messagesComeBackInOrderAndCounted() throws Exception {
    consume(XID, "a#1", "b#1");
    party.end(XID);
    party.xa.rollback(XID);
    consume(XID, "a#2");
    party.xa.end(XID, XAResource.TMFAIL);
    party.xa.rollback(XID);

    assertThat(Party.drain(consumer)).containsExactly("a#3", "b#2", "c#1");
  }

  @Test
  void theyDoSoWhenAnotherConnectionRollsBack() throws Exception {
    consume(XID, "a#1");
    party.endAndPrepare(XID);

    onlooker.xa.rollback(XID);

    // An answer on the party's own link follows the news.
    assertThat(party.inDoubt()).isEmpty();
    assertThat(Party.drain(consumer)).containsExactly("a#2", "b#1", "c#1");
  }

  @Test
  void anotherConnectionCommitsWhatThisOnePrepared() throws Exception {
    consume(XID, "a#1");
    party.endAndPrepare(XID);

    onlooker.xa.commit(XID, false);

    assertThat(Party.drain(consumer)).containsExactly("b#1", "c#1");
  }

  @Test
  void eachMessageSharesTheOutcomeOfItsOwnTransaction() throws Exception {
    consume(XID, "a#1");
    party.end(XID);
    consume(OTHER, "b#1");
    party.end(OTHER);

    party.xa.commit(XID, true);
    party.xa.rollback(OTHER);

    assertThat(Party.drain(consumer)).containsExactly("b#2", "c#1");
  }
}
