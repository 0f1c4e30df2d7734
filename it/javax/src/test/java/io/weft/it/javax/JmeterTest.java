package io.weft.it.javax;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.jmeter.config.Arguments;
import org.apache.jmeter.protocol.jms.control.gui.JMSPublisherGui;
import org.apache.jmeter.protocol.jms.sampler.BaseJMSSampler;
import org.apache.jmeter.protocol.jms.sampler.JMSSampler;
import org.apache.jmeter.protocol.jms.sampler.PublisherSampler;
import org.apache.jmeter.protocol.jms.sampler.SubscriberSampler;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.util.JMeterUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JMeter's own samplers, with the fields that a test plan for ActiveMQ Classic has. */
class JmeterTest {
  private static final String CONTEXT_FACTORY = "io.weft.jms.jndi.WeftInitialContextFactory";
  private static final String URL = "vm://jmeter";

  @BeforeAll
  static void loadJmeter(@TempDir Path home) throws IOException {
    JMeterUtils.loadJMeterProperties(Files.createFile(home.resolve("properties")).toString());
    JMeterUtils.setLocale(Locale.ENGLISH);
  }

  private static <T extends BaseJMSSampler> T pointAt(String destination, T sampler) {
    sampler.setJNDIIntialContextFactory(CONTEXT_FACTORY);
    sampler.setProviderUrl(URL);
    sampler.setConnectionFactory("ConnectionFactory");
    sampler.setDestination(destination);
    sampler.setDestinationStatic(true);
    sampler.setIterations("1");
    return sampler;
  }

  private static void assertSucceeded(SampleResult result) {
    assertThat(result.isSuccessful()).as(result::getResponseMessage).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "dynamicQueues/orders, jms_subscriber_receive",
    "dynamicQueues/orders, jms_subscriber_on_message",
    "dynamicTopics/news, jms_subscriber_receive"
  })
  void theSubscriberGetsWhatThePublisherSends(String destination, String way) {
    SubscriberSampler subscriber = pointAt(destination, new SubscriberSampler());
    subscriber.setClientChoice(way);
    subscriber.setReadResponse("true");
    subscriber.setTimeout("60000");
    PublisherSampler publisher = pointAt(destination, new PublisherSampler());
    publisher.setConfigChoice(JMSPublisherGui.USE_TEXT_RSC);
    publisher.setMessageChoice(JMSPublisherGui.TEXT_MSG_RSC);
    publisher.setTextMessage("one loom");

    subscriber.threadStarted();
    try {
      assertSucceeded(publisher.sample());
      SampleResult received = subscriber.sample();

      assertSucceeded(received);
      assertThat(received.getResponseDataAsString()).contains("one loom");
    } finally {
      subscriber.threadFinished();
      publisher.testEnded();
    }
  }

  @Test
  void thePointToPointSamplerMatchesItsReply() {
    JMSSampler sampler = new JMSSampler();
    sampler.setInitialContextFactory(CONTEXT_FACTORY);
    sampler.setContextProvider(URL);
    sampler.setJNDIProperties(new Arguments());
    sampler.setQueueConnectionFactory("ConnectionFactory");
    sampler.setSendQueue("dynamicQueues/echo");
    sampler.setReceiveQueue("dynamicQueues/echo");
    sampler.setCommunicationstyle(JMSSampler.COMMUNICATION_STYLE.REQUEST_REPLY.getValue());
    sampler.setUseReqMsgIdAsCorrelId(true);
    sampler.setUseResMsgIdAsCorrelId(true);
    sampler.setTimeout("60000");
    sampler.setContent("one loom");

    sampler.threadStarted();
    try {
      SampleResult reply = sampler.sample(null);

      assertSucceeded(reply);
      assertThat(reply.getResponseDataAsString()).contains("one loom");
    } finally {
      sampler.threadFinished();
    }
  }
}
