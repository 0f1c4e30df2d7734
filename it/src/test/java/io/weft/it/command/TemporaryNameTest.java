package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import org.junit.jupiter.api.Test;

/** The commands, given the name of a temporary queue. */
class TemporaryNameTest extends CommandFixture {
  @Test
  void theNameThatACommandPrintsReachesIt() throws JMSException {
    TemporaryQueue replies = context.createTemporaryQueue();
    String name = replies.getQueueName();

    run("send", "requests", "question", "--reply-to", name).success();
    assertThat(run("browse", "requests", "--json").success()).contains('"' + name + '"');
    run("send", name, "answer").success();

    assertThat(take("requests").getJMSReplyTo()).isEqualTo(replies);
    assertThat(context.createConsumer(replies).receiveBody(String.class, TestNode.PATIENCE_MILLIS))
        .isEqualTo("answer");
  }

  @Test
  void onceItIsGoneItsNameIsRefused() throws JMSException {
    TemporaryQueue replies = context.createTemporaryQueue();
    String name = replies.getQueueName();
    replies.delete();

    assertThat(run("send", name, "answer").failure(1)).contains("has been deleted");
    assertThat(run("receive", name).failure(1)).contains("has been deleted");
    send("parked", "answer");
    assertThat(run("move", "parked", name, "--create").failure(1)).contains("temporary");
    assertThat(waiting("parked")).containsExactly("answer");
  }
}
