package io.weft.it.monitor;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.JMSContext;
import org.junit.jupiter.api.Test;

class StatusPageTest extends Watched {
  private static final String MARKUP =
      "<img src=http://127.0.0.1:1/x onerror=alert(1)></td><b>&amp;";

  @Test
  void thePageMarksAFrozenSubscriberKeepsNamesAsTextAndSaysWhenTheNodeIsGone() throws Exception {
    Browser browser = keep(new Browser(folder));
    TestNode node = start("httpPort=0", users());
    JMSContext quick = connect(node, as("app"));
    quick.setClientID("quick");
    quick.createConsumer(topic("prices")).setMessageListener(message -> {});
    JMSContext frozen = connect(node, as("app"));
    frozen.setClientID("frozen" + MARKUP);
    frozen.createConsumer(topic("prices"));
    send(frozen, topic("prices"), 7, 1);
    send(frozen, queue(MARKUP + "\u202e"), 1, 1);
    browser.setWidth(1280);
    browser.open("about:blank");
    browser.requests();

    browser.open(
        node.statusPage()
            .replace("//", "//root:" + TestUsers.password("root").replace(" ", "%20") + "@"));

    eventually(
        () -> {
          assertThat(browser.texts("#subscribers tr.bad"))
              .singleElement()
              .asString()
              .startsWith("Behind frozen" + MARKUP + " prices tcp");
          assertThat(browser.texts("#alerts p"))
              .singleElement()
              .asString()
              .contains("frozen" + MARKUP, "7 messages behind");
          assertThat(
                  browser.evaluate("document.querySelector('#lag-chart .bad')?.getAttribute('d')"))
              .contains("L");
        });
    assertThat(browser.texts("#subscribers tr")).anyMatch(row -> row.startsWith("OK quick"));
    assertThat(browser.texts("#destinations td")).contains(MARKUP + "\\u202e");
    assertThat(browser.texts("#connections tr"))
        .anyMatch(row -> row.matches("tcp quick app 127.0.0.1:\\d+ \\d+"));
    assertThat(browser.evaluate("document.querySelectorAll('main img, td b').length"))
        .isEqualTo("0");
    eventually(
        () -> {
          send(frozen, queue("orders"), 10, 1);
          assertThat(browser.texts("#rate-legend li").get(0)).matches("In [1-9].*");
        });
    String host = node.statusPage().substring("http://".length());
    assertThat(browser.requests())
        .isNotEmpty()
        .allMatch(url -> url.replaceFirst("//root:[^/]*@", "//").startsWith("http://" + host));
    assertThat(browser.console()).doesNotContain("SEVERE");

    browser.setWidth(360);
    assertThat(browser.evaluate("document.documentElement.scrollWidth <= 360")).isEqualTo("true");

    node.close();
    eventually(
        () ->
            assertThat(browser.texts("#silence"))
                .singleElement()
                .asString()
                .contains("does not answer"));
  }
}
