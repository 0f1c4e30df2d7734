package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import org.junit.jupiter.api.Test;

/** What a migrating application reads in its log. */
class AdviceTest {
  @Test
  void anUnchangedTcpUrlWorksAndIsToldOnceThatWeftWouldBeFaster() throws Exception {
    try (TestNode node = TestNode.start("tcp");
        HelloLog log = new HelloLog("io.weft.settings")) {
      // A name that no other test has used with this port.
      String url = node.url().replace("127.0.0.1", "LocalHost");
      for (int i = 0; i < 3; i++) {
        new WeftConnectionFactory(url).createConnection().close();
      }

      assertThat(log.lines())
          .singleElement()
          .asString()
          .containsPattern("weft://LocalHost:\\d+ would be faster.*shared memory");
    }
  }

  @Test
  void anIgnoredOptionIsWarnedOfOnce() {
    try (HelloLog log = new HelloLog("io.weft.settings")) {
      for (int i = 0; i < 3; i++) {
        new WeftConnectionFactory("tcp://a?onlyThisTestsOption=1&password=hunter2").setUser("ann");
      }

      assertThat(log.lines())
          .containsExactly(
              "WARNING The option \"onlyThisTestsOption\" means nothing to Weft, and is ignored.");
    }
  }
}
