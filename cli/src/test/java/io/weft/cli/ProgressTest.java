package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private long nanos;

  /** What is shown of work that reports its time every 100 ms. */
  private String shown(boolean onTerminal, long millis) {
    StringWriter err = new StringWriter();
    try (Progress progress = new Progress(new PrintWriter(err), onTerminal, () -> nanos)) {
      for (long done = 100; done <= millis; done += 100) {
        nanos += 100_000_000;
        progress.update("at " + done);
      }
    }
    return err.toString();
  }

  @Test
  void shortWorkShowsNothing() {
    assertThat(shown(true, 900)).isEmpty();
    assertThat(shown(false, 9900)).isEmpty();
  }

  @Test
  void aTerminalGetsOneLineThatIsRedrawnAndErased() {
    assertThat(shown(true, 1300)).isEqualTo("\r\033[Kat 1000\r\033[Kat 1200\r\033[K");
  }

  @Test
  void aLogGetsAPlainLineEveryTenSeconds() {
    assertThat(shown(false, 25_000).lines()).containsExactly("at 10000", "at 20000");
  }
}
