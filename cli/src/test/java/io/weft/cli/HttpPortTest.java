package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Quietly;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HttpPortTest {
  @Test
  void silentConnectionsToTheHttpPortCannotTakeAllOfANodesDescriptors() throws Exception {
    List<Socket> silent = new ArrayList<>();
    try (WeftProcess node =
        WeftProcess.weft("node", "--in-memory", "--port", "0", "--http-port", "0")) {
      node.url();
      int port =
          Integer.parseInt(
              node.err().replaceFirst("(?s).*status page is at http://127.0.0.1:(\\d+)/.*", "$1"));
      while (silent.size() <= 4096) {
        silent.add(new Socket("127.0.0.1", port));
      }

      // The JDK closes any silent connection after 30 seconds.
      silent.get(4096).setSoTimeout(20_000);
      assertThat(silent.get(4096).getInputStream().read()).isEqualTo(-1);
    } finally {
      silent.forEach(Quietly::close);
    }
  }
}
