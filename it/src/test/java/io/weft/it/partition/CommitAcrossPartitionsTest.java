package io.weft.it.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.Request;
import io.weft.it.partition.PartitionProxy.Moment;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A local transaction that takes from partition 1, and sends to partitions 0 and 2. */
class CommitAcrossPartitionsTest extends ProxiedPartitions {
  private Session session;

  @BeforeEach
  void openSession() throws Exception {
    session = connect().createSession(Session.SESSION_TRANSACTED);
  }

  private MessageConsumer work() throws JMSException {
    send(onlooker, ONE, "in");
    MessageConsumer consumer = session.createConsumer(ONE);
    assertThat(receive(consumer)).isEqualTo("in");
    send(session, ZERO, "a");
    send(session, TWO, "b");
    return consumer;
  }

  private void assertCommitted() throws JMSException {
    assertComes(ZERO, "a");
    assertComes(TWO, "b");
    session.close();
    assertComes(ONE);
  }

  /** Also shows that nothing of the transaction is left for the session's next one. */
  private void assertRolledBack(MessageConsumer consumer) throws JMSException {
    assertThat(receive(consumer)).isEqualTo("in");
    send(session, ZERO, "next");
    send(session, TWO, "next");
    session.commit();
    assertComes(ZERO, "next");
    assertComes(TWO, "next");
  }

  @Test
  void allOfItShowsAsSoonAsTheCommitReturns() throws Exception {
    work();
    assertThat(drain(TWO)).isEmpty();

    session.commit();

    assertThat(drain(ZERO)).containsExactly("a");
    assertThat(drain(TWO)).containsExactly("b");
    assertThat(proxy.count(Request.PreparePart.class)).isEqualTo(2);
    session.close();
    assertThat(drain(ONE)).isEmpty();
  }

  @Test
  void workInOnePartitionTakesOneCall() throws Exception {
    session.createConsumer(ONE);
    send(session, TWO, "a");

    session.commit();

    assertThat(proxy.count(Request.Transacting.class)).isOne();
    assertThat(drain(TWO)).containsExactly("a");
  }

  @Test
  void aRollbackReachesEveryPartition() throws Exception {
    MessageConsumer consumer = work();

    session.rollback();

    assertRolledBack(consumer);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void losingAnyLinkBeforeTheCommitRollsAllBack(int partition) throws Exception {
    MessageConsumer consumer = work();
    proxy.cut(partition);

    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);

    assertRolledBack(consumer);
  }

  @ParameterizedTest
  @EnumSource
  void losingALinkAsItPreparesRollsAllBack(Moment moment) throws Exception {
    MessageConsumer consumer = work();
    proxy.cutAt(Request.PreparePart.class, moment);

    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);

    assertRolledBack(consumer);
  }

  @Test
  void aCommitThatNeverReachesTheCoordinatorRollsAllBack() throws Exception {
    MessageConsumer consumer = work();
    proxy.cutAt(Request.CommitAcross.class, Moment.BEFORE_THE_NODE_HAS_IT);

    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);

    assertRolledBack(consumer);
  }

  @Test
  void aCommitWhoseAnswerIsLostIsFoundToHaveHappened() throws Exception {
    work();
    proxy.cutAt(Request.CommitAcross.class, Moment.BEFORE_ITS_ANSWER);

    session.commit();

    assertThat(proxy.hasCut()).isTrue();
    assertCommitted();
  }

  @ParameterizedTest
  @EnumSource
  void aPartThatCannotBeToldIsCommittedAllTheSame(Moment moment) throws Exception {
    work();
    proxy.unplugAt(Request.FinishPart.class, moment);

    session.commit();

    assertThat(proxy.hasCut()).isTrue();
    assertCommitted();
  }

  @Test
  void aLaterTransactionDoesNotOvertakeAPartThatLostItsLink() throws Exception {
    send(session, ONE, "a");
    send(session, TWO, "a");
    proxy.cutAt(Request.FinishPart.class, Moment.BEFORE_THE_NODE_HAS_IT);
    session.commit();

    for (Queue queue : List.of(ONE, TWO)) {
      send(session, queue, "b");
      session.commit();
      assertThat(drain(queue)).containsExactly("a", "b");
    }
  }
}
